"""The folder that keeps what the page was given: `files/`, `schema.toml`, and their list, `uploads.json`."""

import json
import re
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from krpds.errors import KrpdsError
from krpds.readers.reading import quoted
from krpds.storage import write_atomically

VERSION = 1
MAX_UPLOAD_BYTES = 256 * 2**20  # of all the files together
MAX_UPLOADS = 200
_MAX_NAME_BYTES = 200
_NO_NAME = re.compile(r"(?is)[. ].*|.*[. ]|.*[/\\].*|(?:con|prn|aux|nul|com\d|lpt\d) *(?:\..*)?|")
_UNPORTABLE = re.compile(r'[<>:"|?*]')


def file_name(given: str) -> str:
    """A name that means one file inside a folder, on every system."""
    name = _UNPORTABLE.sub("_", unicodedata.normalize("NFC", given))
    controlled = any(unicodedata.category(character) in ("Cc", "Cs") for character in name)
    if controlled or _NO_NAME.fullmatch(name) or len(name.encode()) > _MAX_NAME_BYTES:
        raise KrpdsError(f"{quoted(given)} cannot be a file's name; give it a short, plain one")
    return name


class Uploads:
    """The folder is made by the first change. The files are read in the order in which they first came."""

    def __init__(self, path: Path) -> None:
        self.path = path.absolute()
        self.schema = self.path / "schema.toml"
        self._list = self.path / "uploads.json"
        with self._reported():
            if self.path.exists() and not self._list.exists() and any(self.path.glob("[!.]*")):
                raise KrpdsError(f"{path}: holds other things; give --uploads a new or empty folder")
        self.names()

    def names(self) -> list[str]:
        try:
            with self._reported():
                stored = json.loads(self._list.read_bytes()) if self._list.exists() else None
            if stored is None:
                return []
            if stored["version"] == VERSION:
                return list(map(file_name, stored["files"]))
        except (ValueError, TypeError, KeyError, RecursionError) as error:
            raise KrpdsError(f"{self._list}: not a list of uploads ({error})") from None
        raise KrpdsError(f"{self._list}: this release reads version {VERSION}")

    def file(self, name: str) -> Path:
        return self.path / "files" / name

    def size(self, name: str) -> int:
        with suppress(OSError):
            return self.file(name).stat().st_size
        return 0

    @contextmanager
    def workspace(self) -> Iterator[Path]:
        """A folder for a change to be tried in, from which a file can be moved in at one stroke."""
        with self._reported():
            self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
            if not self._list.exists():
                self._write_list([])
            with TemporaryDirectory(prefix=".trial-", dir=self.path, ignore_cleanup_errors=True) as folder:
                yield Path(folder)

    def keep(self, names: Sequence[str], new: Path | None) -> None:
        """These are the files from now on. `new` is one of them, in a workspace."""
        gone = set(self.names()) - set(names)
        if new:
            self.file(new.name).parent.mkdir(exist_ok=True)
            new.replace(self.file(new.name))
        self._write_list(names)
        for name in gone:
            self.file(name).unlink(missing_ok=True)

    def _write_list(self, names: Sequence[str]) -> None:
        text = json.dumps({"version": VERSION, "files": names}, ensure_ascii=False, indent=1)
        write_atomically(self._list, f"{text}\n".encode())

    @contextmanager
    def _reported(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise KrpdsError(f"{self.path}: cannot keep uploads ({error.strerror})") from error
