"""Who may use the HTTP server, and how much it takes on."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from krpds.server.source import Source

KEY_VARIABLE = "KRPDS_API_KEY"
DEFAULT_FOLDER = Path("krpds-uploads")
MAX_BODY_BYTES = 2 * 1024 * 1024


@dataclass(frozen=True)
class ServerSettings:
    api_key: str | None = field(default=None, repr=False)
    # The names accepted in `Host` besides loopback's own. None accepts any.
    hosts: tuple[str, ...] | None = ()
    cors_origins: tuple[str, ...] = ()
    workers: int = 1
    queue: int = 64
    body_seconds: float = 30.0
    access_log: bool = False
    source: "Source | None" = None  # where the graph came from, and whether the page may change it
