"""The options that make a bot, declared once for every command that needs one."""

from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from krpds.cli.options import GraphOptions
from krpds.llm.client import DEFAULT_TIMEOUT, KEY_VARIABLE, LlmSettings

if TYPE_CHECKING:
    from krpds.bot import Bot
    from krpds.store import Graph


class StyleName(StrEnum):
    assistant = "assistant"
    companion = "companion"


ModelOption = Annotated[
    Path | None,
    typer.Option("--model", "-m", metavar="DIR", help="A model folder.", show_default="the shipped model"),
]
StyleOption = Annotated[
    StyleName,
    typer.Option("--style", help="An assistant only answers; a companion also asks and volunteers."),
]
_LLM_PANEL = "Wording by an LLM"
LlmUrlOption = Annotated[
    str | None,
    typer.Option(
        "--llm-url",
        metavar="URL",
        help=f"An OpenAI-compatible server to word the answers. Its key is read from {KEY_VARIABLE}.",
        rich_help_panel=_LLM_PANEL,
    ),
]
LlmModelOption = Annotated[
    str | None,
    typer.Option("--llm-model", metavar="NAME", help="The model to ask it for.", rich_help_panel=_LLM_PANEL),
]
LlmTimeoutOption = Annotated[
    float,
    typer.Option(
        "--llm-timeout",
        metavar="SECONDS",
        help="How long to wait before using the built-in wording.",
        rich_help_panel=_LLM_PANEL,
    ),
]


@dataclass(frozen=True)
class BotOptions(GraphOptions):
    model: ModelOption = None
    style: StyleOption = StyleName.assistant
    llm_url: LlmUrlOption = None
    llm_model: LlmModelOption = None
    llm_timeout: LlmTimeoutOption = DEFAULT_TIMEOUT

    def __post_init__(self) -> None:
        LlmSettings.given(self.llm_url, self.llm_model, self.llm_timeout)  # refused before anything is loaded

    def make_bot(self, graph: "Graph | None" = None) -> "Bot":
        """A bot on the graph that the options name, unless it is given already loaded."""
        graph = self.load_graph() if graph is None else graph
        from krpds.store.collector import collector_paused

        with collector_paused():  # after the graph, so that a bad file is reported at once
            from krpds.bot import Bot

        return Bot(
            graph,
            self.model,
            self.style.value,
            llm_url=self.llm_url,
            llm_model=self.llm_model,
            llm_timeout=self.llm_timeout,
        )
