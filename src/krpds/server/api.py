"""The server's own routes: replies with their reasoning, the verifier, and browsing the graph."""

from typing import Annotated, Any

from fastapi import APIRouter, Query, Request

from krpds.messages import MAX_MESSAGE_LENGTH
from krpds.plan import Language
from krpds.reply import Reply, Verdict
from krpds.server.errors import ApiError
from krpds.server.schemas import (
    Entities,
    GraphSummary,
    NearbyFacts,
    QueryRequest,
    ReplyRequest,
    Status,
    VerifyRequest,
)
from krpds.server.service import Service
from krpds.store.lookup import neighbourhood
from krpds.wording.examples import example_questions

MAX_RESULTS = 1000
_EXAMPLES = 4

Name = Annotated[str, Query(max_length=MAX_MESSAGE_LENGTH)]
Limit = Annotated[int, Query(ge=1, le=MAX_RESULTS)]


def api_routes(service: Service) -> APIRouter:
    router = APIRouter(tags=["krpds"])

    @router.post("/api/reply")
    async def reply(request: Request, body: ReplyRequest) -> Reply:
        """Reply to a conversation. Each fact comes with its place in the text, its source and its path."""
        return await service.reply(request, body.messages)

    @router.post("/api/query")
    async def run_query(request: Request, body: QueryRequest) -> Reply:
        """Run a query, such as an earlier reply's. The reply has its rows as `result`, and says them."""
        return await service.query(request, body.query, body.language)

    @router.post("/api/verify")
    async def verify(request: Request, body: VerifyRequest) -> Verdict:
        """Give each claim of a draft its status, and mend the false ones. One that fails is a 200 too."""
        return await service.verify(request, body.messages, body.draft)

    @router.get("/api/graph")
    async def describe_graph(request: Request, language: Language | None = None) -> GraphSummary:
        """The graph's size, and example questions in `language`, by default the graph's own."""

        def describe() -> GraphSummary:
            served = service.served
            graph = served.bot.graph
            return GraphSummary(
                facts=len(graph),
                entities=len(graph.entities),
                relations=len(graph.relations),
                language=served.language,
                examples=example_questions(graph, language or served.language, _EXAMPLES),
            )

        return await service.look_up(request, describe)

    @router.get("/api/schema")
    async def describe_schema(request: Request) -> dict[str, Any]:
        """The kinds of record, each with its key, name and typed relations."""
        return await service.look_up(request, lambda: service.served.bot.graph.schema())

    @router.get("/api/entities")
    async def search_entities(request: Request, q: Name = "", limit: Limit = 10) -> Entities:
        """Find entities by a name or an alias, whole, partial or slightly misspelt."""
        names = await service.look_up(request, lambda: service.served.index.search(q, limit))
        return Entities(entities=names)

    @router.get("/api/neighbourhood", response_model=NearbyFacts)
    async def list_neighbourhood(request: Request, name: Name, limit: Limit = 50) -> dict[str, Any]:
        """The facts that begin or end in `name`, which is spelt as the graph stores it."""
        found = await service.look_up(request, lambda: neighbourhood(service.served.bot.graph, name, limit))
        if not found.total:
            raise ApiError(404, "unknown_entity", "the graph has no such name; try /api/entities", "name")
        return found.to_dict()

    return router


def status_routes(service: Service) -> APIRouter:
    router = APIRouter(tags=["status"])

    @router.get("/health")
    async def health() -> Status:
        """The process is alive."""
        return Status(status="ok")

    @router.get("/ready")
    async def ready(request: Request) -> Status:
        """A turn would be accepted now; 503 while the queue is full, or a live database is out."""
        service.turns.check_room()
        if service.served.graph.store.is_live:
            await service.look_up(request, lambda: None)
        return Status(status="ready")

    return router
