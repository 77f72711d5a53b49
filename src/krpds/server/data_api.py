"""The routes that say how the data was read, and those that change it."""

import asyncio
import re
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

from fastapi import APIRouter, Query, Request
from pydantic import BaseModel, Field

from krpds.server.browsing_api import browser_of
from krpds.server.corrections import hidden
from krpds.server.errors import ApiError
from krpds.server.service import Served, Service
from krpds.server.settings import ServerSettings
from krpds.server.source import Source
from krpds.server.uploads import MAX_UPLOAD_BYTES, file_name
from krpds.store import Graph

FileName = Annotated[str, Query(max_length=1000, description="With its ending, such as `prices.xlsx`.")]
_BYTES = {"content": {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}}


class Correction(BaseModel):
    table: str = Field(description="As the schema file calls it.")
    column: str | None = None
    settings: dict[str, Any] = Field(examples=[{"synonyms": ["cost"]}])


class Changed(BaseModel):
    dropped: list[str] = Field(description="The tables and columns whose corrections no longer fit.")


class DataStatus(BaseModel):
    revision: str = Field(description="It changes whenever the data is read again.")
    failure: str | None = Field(description="Why the last reload failed, if it did.")
    writable: bool
    sample: bool


def data_routes(service: Service, settings: ServerSettings) -> APIRouter:
    router, source = APIRouter(tags=["data"]), settings.source

    def changing(request: Request) -> Source:
        _check_own_site(request)
        if not (source and source.writable):
            raise ApiError(403, "read_only", "this server takes no changes; see --uploads")
        return source

    async def changed(request: Request, change: Callable[[], list[str]]) -> Changed:
        return Changed(dropped=await service.changes.run(request, change))

    @router.get("/api/data/status")
    async def data_status() -> DataStatus:
        """Whether the data has changed, may be changed, or failed to reload."""
        return DataStatus(
            revision=service.served.revision,
            failure=source.failure if source else None,
            writable=bool(source and source.writable),
            sample=bool(source and source.is_sample),
        )

    @router.get("/api/data")
    async def describe_data(request: Request) -> dict[str, Any]:
        """The files, what was assumed of each kind, and warnings; with the settings, if they may change."""
        return await service.lookups.run(request, lambda: _described(service.served, source))

    @router.put("/api/files", openapi_extra={"requestBody": _BYTES})
    async def add_file(request: Request, name: FileName) -> Changed:
        """Add the body as a file, or replace the file of that name. One that fails changes nothing."""
        own, name = changing(request), file_name(name)
        assert own.uploads
        _check_size(name, int(request.headers.get("content-length", 0)))
        service.changes.check_room()
        with own.uploads.workspace() as folder:
            await _receive(request, name, folder / "arrived", settings.body_seconds)
            return await changed(request, lambda: own.add(folder / "arrived", name, service.swap))

    @router.delete("/api/files")
    async def remove_file(request: Request, name: FileName) -> Changed:
        """Delete an uploaded file, and the corrections to it."""
        own = changing(request)
        if name not in own.names:
            raise ApiError(404, "unknown_file", "no file of that name was uploaded", "name")
        return await changed(request, lambda: own.remove(name, service.swap))

    @router.post("/api/corrections")
    async def correct(request: Request, body: Correction) -> Changed:
        """Change some settings of a table or column in the schema file. One that fails changes nothing."""
        own, place = changing(request), (body.table, body.column)
        return await changed(request, lambda: own.correct(place, body.settings, service.swap))

    @router.delete("/api/corrections")
    async def undo_corrections(request: Request) -> Changed:
        """Empty the schema file, so that everything is inferred again."""
        own = changing(request)
        return await changed(request, lambda: own.undo_corrections(service.swap))

    return router


def _check_own_site(request: Request) -> None:
    """Not even an origin of `--cors` may change the data. A program sends neither header."""
    site, origin = request.headers.get("sec-fetch-site"), request.headers.get("origin")
    if site:
        own = site == "same-origin"
    else:
        own = origin is None or origin.partition("://")[2].lower() == request.headers.get("host", "").lower()
    if not own:
        raise ApiError(403, "foreign_site", "only the server's own page may change its data")


def _check_size(name: str, size: int) -> None:
    if size > MAX_UPLOAD_BYTES:
        message = f"{name}: uploads are limited to {MAX_UPLOAD_BYTES // 2**20} MiB in all"
        raise ApiError(413, "body_too_large", message, headers={"Connection": "close"})


async def _receive(request: Request, name: str, path: Path, seconds: float) -> None:
    """A large file may take long, but may not stand still for `seconds`."""
    try:
        with path.open("wb") as file:
            async with asyncio.timeout(seconds) as patience:
                async for chunk in request.stream():
                    _check_size(name, file.tell() + len(chunk))
                    file.write(chunk)
                    patience.reschedule(asyncio.get_running_loop().time() + seconds)
    except TimeoutError:
        message = f"{name}: nothing arrived for {seconds:g} seconds"
        raise ApiError(408, "request_timeout", message, headers={"Connection": "close"}) from None


def _described(served: Served, source: Source | None) -> dict[str, Any]:
    graph, uploads = served.bot.graph, source.uploads if source else None
    notes = [note for note in graph.notes if not note.endswith("hidden by the schema file")]
    kinds = {name: _kind(graph, name, notes, served.warnings) for name in graph.store.schema.kinds}
    placed = {line for kind in kinds.values() for line in (*kind["notes"], *kind["warnings"])}
    described = {
        "given": source.given_names if source else [],
        "uploads": [{"name": n, "bytes": uploads.size(n)} for n in uploads.names()] if uploads else [],
        "kinds": kinds,
        "notes": [line for line in (*notes, *served.warnings) if line not in placed],
    }
    if source and uploads and source.writable:
        described["changes"] = {
            "folder": str(uploads.path),
            "max_bytes": MAX_UPLOAD_BYTES,
            "corrected": source.is_corrected,
            "tables": asdict(graph.settings)["tables"],
            "hidden": hidden(graph.settings),
        }
    return described


def _kind(graph: Graph, name: str, notes: list[str], warnings: list[str]) -> dict[str, Any]:
    """A line belongs to the kinds whose files it names."""
    store = graph.store
    origins = re.compile(
        "|".join(f"(?:^|[ (]){re.escape(o)}" for o in browser_of(store).kind_origins(store, name)) or "$^"
    )
    tables = (table for table, own in graph.settings.tables.items() if (own.rename or table) == name)
    return {
        "table": next(tables, None),
        "columns": {r.name: store.stretches[r].read_as for r in store.schema.kinds[name].relations},
        "notes": list(filter(origins.match, notes)),
        "warnings": list(filter(origins.search, warnings)),
    }
