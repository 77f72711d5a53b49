"""Talk to a knowledge graph. The names exported here are the whole public API."""

from typing import TYPE_CHECKING

from krpds.errors import KrpdsError
from krpds.reply import Claim, Reply, Verdict
from krpds.store import Graph

if TYPE_CHECKING:
    from krpds.bot import Bot

__all__ = ["Bot", "Claim", "Graph", "KrpdsError", "Reply", "Verdict"]


def __getattr__(name: str) -> object:
    """`Bot` brings in torch, which reading a graph or printing help does without."""
    if name == "Bot":
        from krpds.bot import Bot

        return Bot
    raise AttributeError(f"module 'krpds' has no attribute {name!r}")
