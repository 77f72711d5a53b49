"""Talk to a knowledge graph. The names exported here are the whole public API."""

from importlib import import_module
from typing import TYPE_CHECKING

from krpds.errors import KrpdsError
from krpds.reply import Claim, Reply, Verdict

if TYPE_CHECKING:
    from krpds.bot import Bot
    from krpds.store import Graph

__all__ = ["Bot", "Claim", "Graph", "KrpdsError", "Reply", "Verdict"]
_LATE = {"Bot": "krpds.bot", "Graph": "krpds.store"}


def __getattr__(name: str) -> object:
    """These two bring in the networks and the readers, which printing help does without."""
    if name in _LATE:
        return getattr(import_module(_LATE[name]), name)
    raise AttributeError(f"module 'krpds' has no attribute {name!r}")
