"""The routes that page through the records, and say where facts came from."""

from types import ModuleType
from typing import Annotated

from fastapi import APIRouter, Query, Request
from pydantic import BaseModel, Field

from krpds.server.api import MAX_RESULTS, Limit, Name
from krpds.server.errors import ApiError
from krpds.server.service import Service
from krpds.store import browsing
from krpds.store.browsing import Match, TablePage, Values
from krpds.store.live import browsing as live_browsing
from krpds.store.records import Store

Offset = Annotated[int, Query(ge=0, le=10**9)]
_DEEPEST_MATCH = 10_000


class RecordPage(BaseModel):
    record: str
    kind: str
    source: str
    relations: list[Values]


class Matches(BaseModel):
    matches: list[Match]
    more: bool


class SourcesRequest(BaseModel):
    facts: list[tuple[str, str, str]] = Field(default_factory=list, max_length=MAX_RESULTS)
    records: list[str] = Field(default_factory=list, max_length=MAX_RESULTS)


class Sources(BaseModel):
    facts: list[str | None]
    records: list[str | None]


def browser_of(store: Store) -> ModuleType:
    return live_browsing if store.is_live else browsing


def browsing_routes(service: Service) -> APIRouter:
    router = APIRouter(tags=["data"])

    @router.get("/api/table")
    async def list_table(
        request: Request,
        kind: Name,
        q: Name = "",
        sort: str | None = None,
        descending: bool = False,
        offset: Offset = 0,
        limit: Annotated[int, Query(ge=1, le=200)] = 25,
    ) -> TablePage:
        """A kind's records that hold each word of `q`. `sort` is a relation, or empty for the name."""

        def read() -> TablePage:
            store = service.served.bot.graph.store
            page: TablePage = browser_of(store).table_page(store, kind, q, sort, descending, offset, limit)
            return page

        return await service.look_up(request, read)

    @router.get("/api/record")
    async def show_record(
        request: Request, name: Name, step: str | None = None, offset: Offset = 0, limit: Limit = 20
    ) -> RecordPage:
        """A record by its label, with a page of each relation's values, or of those along `step`."""

        def read() -> RecordPage:
            store = service.served.bot.graph.store
            if not (record := store.labelled(name)):
                raise ApiError(404, "unknown_entity", "no record has that name; try /api/search", "name")
            relations = browser_of(store).record_values(store, record, step, offset, limit)
            return RecordPage(record=name, kind=record.kind, source=record.source, relations=relations)

        return await service.look_up(request, read)

    @router.get("/api/search")
    async def search_records(
        request: Request,
        q: Name = "",
        offset: Annotated[int, Query(ge=0, le=_DEEPEST_MATCH)] = 0,
        limit: Limit = 20,
    ) -> Matches:
        """Records by a name, whole, partial or misspelt, or by any part of a value."""

        def search() -> Matches:
            served, end = service.served, offset + limit
            named = served.index.search(q, _DEEPEST_MATCH if q.strip() else end + 1)
            found = browser_of(served.graph.store).matches(served.graph.store, q, named, end + 1)
            return Matches(matches=found[offset:end], more=end < len(found) and end <= _DEEPEST_MATCH)

        return await service.look_up(request, search)

    @router.post("/api/sources")
    async def find_sources(request: Request, body: SourcesRequest) -> Sources:
        """The file and line of each fact, such as a path's hops, and of each record; null if it is none."""

        def find() -> Sources:
            graph = service.served.bot.graph
            facts = [
                next((fact.source for fact in graph.between(head, tail) if fact.relation == relation), None)
                for head, relation, tail in body.facts
            ]
            records = map(graph.store.labelled, body.records)
            return Sources(facts=facts, records=[record.source if record else None for record in records])

        return await service.look_up(request, find)

    return router
