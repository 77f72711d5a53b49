"""What the benchmarks share: the system under test, a record of each turn, and progress."""

import sys
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol, TypeVar, runtime_checkable

from rich.console import Console
from rich.progress import track

from krpds.messages import READ_AHEAD, Conversation, Turn
from krpds.reply import Candidate, Fact, Reply, Style
from krpds.research.corpora.dialogue import Bare
from krpds.store import Graph

_SECONDS_BETWEEN_LINES = 30
Item = TypeVar("Item")
Message = dict[str, str]


class Replier(Protocol):
    def reply(self, messages: Conversation, /) -> Reply: ...


@runtime_checkable
class _ReadsAhead(Protocol):
    def read_ahead(self, conversations: Iterable[Conversation], /) -> None: ...


MakeBot = Callable[[Graph, Style], Replier]


@dataclass(frozen=True)
class Record:
    """One scored turn, for error analysis."""

    place: str  # such as "kdconv/travel/dev:3:7" (dialogue and turn, from 0) or "opera.jsonl:12"
    context: Sequence[Message]
    reference: str  # what a person said; for a question, the kind of reply and any value or quote expected
    gold: Sequence[Bare]
    reply: Reply
    right: bool | None  # None where the turn has no gold fact
    faults: Sequence[str] = ()
    category: str = ""


Sink = Callable[[Record], None]


def as_messages(turns: Iterable[Turn]) -> list[Message]:
    return [{"role": "user" if turn.by_user else "assistant", "content": turn.text} for turn in turns]


def replies(bot: Replier, contexts: Sequence[Conversation], label: str) -> Iterator[Reply]:
    """A reply to each, with progress, and in batches where the system can."""
    for number, context in enumerate(with_progress(contexts, label)):
        if number % READ_AHEAD == 0 and isinstance(bot, _ReadsAhead):
            bot.read_ahead(contexts[number : number + READ_AHEAD])
        yield bot.reply(context)


def bare(fact: Fact | Candidate) -> Bare:
    return fact.head, fact.relation, fact.tail


def hit(reply: Reply, gold: Sequence[Bare], rank: int = 1) -> bool:
    """Whether a gold triple is among the best candidates, said or not."""
    return any(bare(candidate) in gold for candidate in reply.candidates[:rank])


def signature(labels: Mapping[str, object]) -> str:
    """How a score was made, in one line to quote beside it."""
    return "|".join(f"{name}:{value}" for name, value in labels.items() if value is not None)


def with_progress(items: Sequence[Item], label: str) -> Iterator[Item]:
    """A bar on a terminal; elsewhere, such as in a log file, a plain line now and then."""
    console = Console(stderr=True)
    if console.is_terminal:
        yield from track(items, label.replace("[", r"\["), console=console, transient=True)
        return
    last_line = time.monotonic()
    for done, item in enumerate(items):
        if time.monotonic() - last_line >= _SECONDS_BETWEEN_LINES:
            last_line = time.monotonic()
            print(f"{label}: {done:,} of {len(items):,}", file=sys.stderr, flush=True)
        yield item
