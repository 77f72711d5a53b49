"""The folder for what is slow to make and can be made again: indexes of large files, the prepared encoder."""

import os
from pathlib import Path

import platformdirs


def cache_location() -> Path:
    """`KRPDS_CACHE` may name a folder with other things in it, so the cache is a folder of its own there."""
    given = os.environ.get("KRPDS_CACHE")
    return Path(given).expanduser() / "krpds-cache" if given else platformdirs.user_cache_path("krpds", False)


def cache_folder() -> Path | None:
    """The cache, which only this user can read; None where it cannot be written or is someone else's."""
    try:
        folder = cache_location().absolute()
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        if os.name == "posix":
            status = folder.stat()
            if status.st_uid != os.geteuid():
                return None
            if status.st_mode & 0o077:
                folder.chmod(status.st_mode & 0o700)
    except (OSError, RuntimeError):  # the second, for a user with no home
        return None
    return folder if os.access(folder, os.W_OK | os.X_OK) else None
