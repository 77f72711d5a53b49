"""A live database as a graph, and the renewal of its index."""

import logging
import threading
import time
from collections.abc import Iterator, Sequence
from copy import copy, deepcopy
from itertools import islice

from krpds.errors import KrpdsError
from krpds.store.graph import Graph
from krpds.store.live.address import is_url, read_url
from krpds.store.live.index import Index
from krpds.store.live.indexing import fitted
from krpds.store.live.labels import MOST_TOLD_APART
from krpds.store.live.sampling import Sampler
from krpds.store.live.server import Server, server_at
from krpds.store.live.store import LiveStore
from krpds.store.live.view import GlimpseView, LiveView
from krpds.store.settings import SettingError, Settings
from krpds.triple import Triple

FRESH_SECONDS = 30.0  # for which an index serves
_IDLE = 10  # times as long as it took to make, if that is longer
_WAIT_SECONDS = 5.0  # that a turn waits for the next, unless the last took longer
_MOST_SEEN = 200_000  # names beyond the index's own
_AT_ONCE = 200

_log = logging.getLogger("krpds.server")


class LiveGraph(Graph):
    """Its facts are the database's at the time of asking. Its schema is that of one index."""

    store: LiveStore

    def __init__(self, keeper: "Keeper", index: Index) -> None:
        self._keeper, self._index = keeper, index
        self.store = LiveStore(keeper.server, index)
        self.view = live = LiveView(self.store, index.view)
        self.settings, self.notes, self.warnings = index.settings, index.notes, index.warnings
        self.passage_relations, self.alias_relations = index.passage_relations, index.alias_relations
        self._glimpse = copy(self)
        self._glimpse.view = GlimpseView(self.store, index.view, live)

    @property
    def glimpse(self) -> "LiveGraph":
        return self._glimpse

    @property
    def indexed(self) -> Index:
        return self._index

    def newest(self, wait: bool = False) -> "LiveGraph":
        """Within a transaction it stays the same."""
        if reading := self.store.server.open_reading:
            return reading.kept(self._keeper, lambda: self._keeper.graph)
        return self._keeper.renewed(wait)

    def __iter__(self) -> Iterator[Triple]:
        records = self.store.every()
        while page := list(islice(records, _AT_ONCE)):
            with self.store.reading():
                self.store.called([record.name for record in page], MOST_TOLD_APART + 1)
                own = [self.outgoing(self.store.record(record.id).label) for record in page]
            yield from (triple for edges in own for group in edges.values() for triple in group)

    def as_now(self, sought: str, names: list[str]) -> list[str]:
        store, index = self.store, self._index.store
        with store.reading():
            records = {name: index.labelled(name) for name in names[:_AT_ONCE]}
            store.called([record.name for record in records.values() if record], MOST_TOLD_APART + 1)
            found = [record.label for record in store.named(sought)] if sought else []
            for name, record in records.items():
                if record:
                    found += (r.label for r in store.called([record.name]))
                elif name in self.entities or self.incoming(name):
                    found.append(name)
        return list(dict.fromkeys(found))


class Keeper:
    """Holds the newest graph of one database. Asking for it has the index read again, if that is due."""

    def __init__(self, server: Server, settings: Settings, entity_column: str | None) -> None:
        self.server, self._settings, self._entity_column = server, settings, entity_column
        self._lock = threading.Lock()
        self._thread: threading.Thread | None = None
        self._content: int | None = None
        self._read()

    def renewed(self, wait: bool) -> LiveGraph:
        with self._lock:
            age = time.monotonic() - self._read_at
            due = age > max(FRESH_SECONDS, _IDLE * self._took) or self.server.refusals != self._refusals
            if due and not (self._thread and self._thread.is_alive()):
                self._thread = threading.Thread(target=self._read_again, name="krpds-index", daemon=True)
                self._thread.start()
                self._patient_until = time.monotonic() + _WAIT_SECONDS * (self._took < _WAIT_SECONDS)
        if self._thread and wait:
            self._thread.join(max(0.0, self._patient_until - time.monotonic()))
        return self.graph

    def _read_again(self) -> None:
        try:
            self._read()
        except KrpdsError as error:  # the turn says so too, if the database is out
            _log.info("the index was not renewed: %s", error)
            self._read_at, self._refusals = time.monotonic(), self.server.refusals

    def _read(self) -> None:
        began, refusals = time.monotonic(), self.server.refusals
        with self.server.reading() as reading:
            sampler = Sampler(self.server, reading, self._settings)
            samples = sampler.read()
            content = hash(tuple((repr(source), *sample.items()) for source, sample in samples.items()))
            if content != self._content or self._has_seen_too_much():
                settings = fitted(deepcopy(self._settings), sampler.unread)
                index = Index(self.server, samples, settings, self._entity_column)
                index.notes = (*index.notes, *sampler.notes)
                self.graph, self._content = LiveGraph(self, index), content
        self._read_at, self._took, self._refusals = began, time.monotonic() - began, refusals

    def _has_seen_too_much(self) -> bool:
        store = self.graph.store
        return len(store.layout.kinds_by_name) + len(store.learnt) > len(store.layout.ids) + _MOST_SEEN


def open_database(
    given: Sequence[object], settings: Settings | None, schema: object, entity_column: str | None
) -> LiveGraph:
    addresses = [read_url(str(url)) for url in given if is_url(url)]
    if len(set(map(str, given))) > 1:
        raise KrpdsError(f"{addresses[0]}: a live database cannot be joined with files or with another")
    try:
        return Keeper(server_at(addresses[0]), settings or Settings(), entity_column).graph
    except SettingError as error:
        raise KrpdsError(f"{schema}: {error}") from None
