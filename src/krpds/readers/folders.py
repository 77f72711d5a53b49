"""The files that a folder stands for."""

import os
import re
from pathlib import Path

from krpds.errors import KrpdsError
from krpds.readers.limits import MAX_FOLDER_FILES

_UNFINISHED = re.compile(r"(?:\.|~|__|_SUCCESS).*|.*(?:~|-wal|-shm|-journal)")
_TOOLS = frozenset(("node_modules", "lancedb", "venv"))


def files_in(folder: Path) -> list[Path]:
    """At any depth, without hidden files, an editor's lock files, or links to folders."""
    files: list[Path] = []

    def refuse(error: OSError) -> None:
        raise KrpdsError(f"{error.filename}: cannot be read ({error.strerror})")

    for parent, folders, names in os.walk(folder, onerror=refuse):
        folders[:] = sorted(
            name for name in folders if not _UNFINISHED.fullmatch(name) and name not in _TOOLS
        )
        files += (Path(parent, name) for name in sorted(names) if not _UNFINISHED.fullmatch(name))
        if len(files) > MAX_FOLDER_FILES:
            raise KrpdsError(f"{folder}: holds more than the limit of {MAX_FOLDER_FILES:,} files")
    return files
