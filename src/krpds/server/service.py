"""What the routes share: the bot in use, and the threads that work for it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from secrets import token_hex
from typing import TYPE_CHECKING, TypeVar

from starlette.requests import Request

from krpds.messages import READ_AHEAD, Conversation, checked_text, read_turns
from krpds.plan import Language
from krpds.query.tree import read_query
from krpds.reply import Reply, Verdict
from krpds.server.settings import ServerSettings
from krpds.server.workers import Workers
from krpds.store import Graph
from krpds.store.lookup import EntityIndex
from krpds.store.report import describe
from krpds.text.keys import has_han

if TYPE_CHECKING:
    from krpds.bot import Bot

Found = TypeVar("Found")

_NAMES_SEEN = 1000
_LOOKUP_QUEUE = 64
_CHANGE_QUEUE = 8


@dataclass
class Served:
    """A bot and what is derived from its graph, which a reload replaces together."""

    bot: "Bot"
    graph: Graph
    revision: str = field(default_factory=lambda: token_hex(8))

    @cached_property
    def warnings(self) -> list[str]:
        return [f"{problem.kind}: {problem.message}" for problem in describe(self.graph).warnings]

    @cached_property
    def index(self) -> EntityIndex:
        return EntityIndex(self.graph)

    @cached_property
    def language(self) -> Language:
        """The language of most of the graph's names."""
        graph = self.graph.indexed
        names = [*islice(graph.entities, _NAMES_SEEN), *islice(graph.relations, _NAMES_SEEN)]
        worded = [name for name in names if sum(map(str.isalpha, name)) > sum(map(str.isdigit, name))]
        return "zh" if 2 * sum(map(has_han, worded)) > len(worded) else "en"


class Service:
    """Messages are checked before they queue, so that bad ones are refused at once even under load."""

    def __init__(self, bot: "Bot", settings: ServerSettings) -> None:
        self._served = Served(bot, bot.graph)
        self.turns = Workers(settings.workers, settings.queue)
        self.lookups = Workers(1, _LOOKUP_QUEUE)  # apart, so that browsing does not wait for inference
        self.changes = Workers(1, _CHANGE_QUEUE)
        self._unread: dict[object, Conversation] = {}  # waiting, and not yet read ahead

    @property
    def served(self) -> Served:
        """A live database's graph is replaced when its index is."""
        served = self._served
        if (graph := served.bot.graph) is not served.graph and served is self._served:
            self._served = served = Served(served.bot, graph)
        return served

    async def look_up(self, request: Request, job: Callable[[], Found]) -> Found:
        """Read the data with no model; a live database's in one transaction."""

        def read() -> Found:
            with self.served.graph.store.reading():
                return job()

        return await self.lookups.run(request, read)

    def swap(self, bot: "Bot") -> None:
        """Use another bot from now on. A turn that is running ends on the old one."""
        self._served = Served(bot, bot.graph)

    async def reply(self, request: Request, messages: Conversation) -> Reply:
        read_turns(messages)
        ticket = object()
        self._unread[ticket] = messages
        try:
            return await self.turns.run(request, lambda: self._reply(ticket, messages))
        finally:
            self._unread.pop(ticket, None)

    def _reply(self, ticket: object, messages: Conversation) -> Reply:
        """A turn that was not read ahead is encoded together with those that wait behind it."""
        bot = self.served.bot
        if ticket in self._unread:
            taken = [self._unread.pop(waiting, None) for waiting in list(self._unread)[:READ_AHEAD]]
            bot.read_ahead(filter(None, taken))
        return bot.reply(messages)

    async def query(self, request: Request, given: object, language: Language) -> Reply:
        query = read_query(given)
        return await self.turns.run(request, lambda: self.served.bot.query(query, language))

    async def verify(self, request: Request, messages: Conversation, draft: str) -> Verdict:
        read_turns(messages, may_be_empty=True)
        checked_text(draft, "the draft")
        return await self.turns.run(request, lambda: self.served.bot.verify(messages, draft))

    def close(self) -> None:
        self.turns.close()
        self.lookups.close()
        self.changes.close()
