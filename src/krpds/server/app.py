"""The HTTP application: the routes, behind the guard."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version
from typing import TYPE_CHECKING

from fastapi import Depends, FastAPI
from fastapi.middleware.cors import CORSMiddleware
from fastapi.security import HTTPBearer

from krpds.server.api import api_routes, status_routes
from krpds.server.browsing_api import browsing_routes
from krpds.server.data_api import data_routes
from krpds.server.errors import ErrorBody, add_error_handlers
from krpds.server.guard import Guard
from krpds.server.openai_api import openai_routes
from krpds.server.pages import add_pages
from krpds.server.service import Service
from krpds.server.settings import ServerSettings

if TYPE_CHECKING:
    from krpds.bot import Bot


def create_app(bot: "Bot", settings: ServerSettings | None = None) -> FastAPI:
    """An ASGI application for `bot`; `app.state.service.swap(other)` replaces the bot while it runs."""
    settings = settings or ServerSettings()
    service = Service(bot, settings)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        yield
        service.close()

    app = FastAPI(
        title="krpds",
        summary="Talk to a knowledge graph. Every fact is copied from it, shows its path, and is checked.",
        version=version("krpds"),
        docs_url=None,
        redoc_url=None,
        lifespan=lifespan,
        responses={"default": {"model": ErrorBody, "description": "An error"}},
    )
    app.state.service = service
    # The guard checks the key. This only tells the documentation to ask for it.
    key = [Depends(HTTPBearer(auto_error=False))] if settings.api_key else []
    app.include_router(api_routes(service), dependencies=key)
    app.include_router(browsing_routes(service), dependencies=key)
    app.include_router(data_routes(service, settings), dependencies=key)
    app.include_router(openai_routes(service), dependencies=key)
    app.include_router(status_routes(service))
    add_pages(app)
    add_error_handlers(app)
    app.add_middleware(Guard, settings=settings)
    if settings.cors_origins:  # outside the guard: a preflight has no key, and a page must see refusals
        app.add_middleware(
            CORSMiddleware,
            allow_origins=settings.cors_origins,
            allow_methods=["GET", "POST"],
            allow_headers=["*"],
            expose_headers=["Retry-After"],
        )
    return app
