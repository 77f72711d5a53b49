"""Download the official KdConv files (Zhou et al., ACL 2020; Apache-2.0), checked by their git blob ids."""

import hashlib
from collections.abc import Callable, Sequence
from http.client import HTTPException
from pathlib import Path
from urllib.error import HTTPError, URLError
from urllib.request import urlopen

from krpds.errors import KrpdsError
from krpds.research.corpora.kdconv import DOMAINS
from krpds.storage import write_atomically

OFFICIAL_URL = (
    "https://raw.githubusercontent.com/thu-coai/KdConv/653db76432de09a004ba708a68f8bbd5500e6bec/data"
)
BLOB_IDS = {
    "film/dev.json": "86ddffa7da07c0e9dcd256a25747e44c0d46580a",
    "film/kb_film.json": "0fc0b2e979b026cacb3c9ba59b5806a1c206df58",
    "film/test.json": "2c7ae53a7506c4555a57bc6a6dbec016b33e7072",
    "film/train.json": "98674bde290888e9bb9246054fe1bf4596f660b0",
    "music/dev.json": "72c2ebd51f38c06d81128b4cffee5f0a39d94b3b",
    "music/kb_music.json": "60168c3fd8a833165daa50c7f461d6f1d59e4938",
    "music/test.json": "ac81a2679a1d902428ef768d0de576a8488f5d64",
    "music/train.json": "6e341552529eb3003746c484ea1f30ca9d4070b3",
    "travel/dev.json": "16cffe673b72c94b3272fcef0a27c81e6dca71b2",
    "travel/kb_travel.json": "d7756fa0d63ee30dac6b4952a28bdf8f67f3236a",
    "travel/test.json": "47b0df6de215abda654d22cafbc89c2dba611d93",
    "travel/train.json": "4ba46df59e88f300d0d6d71664c77a49e8461264",
}
MAX_BYTES = 200_000_000
_TIMEOUT_SECONDS = 30


def blob_id(content: bytes) -> str:
    return hashlib.sha1(b"blob %d\0%b" % (len(content), content), usedforsecurity=False).hexdigest()


def download_kdconv(
    data: Path, domains: Sequence[str], source: str, force: bool, report: Callable[[str], None]
) -> None:
    """Fetch what is missing into `data/kdconv`. A file that differs is kept, and named at the end."""
    for domain in domains:
        if domain not in DOMAINS:
            raise KrpdsError(f"unknown domain {domain!r}; the choices are {', '.join(DOMAINS)}")
    if not source.lower().startswith(("http://", "https://")):
        raise KrpdsError(f"{source}: a mirror's address starts with http:// or https://")
    kept = []
    for name, expected in BLOB_IDS.items():
        if name.partition("/")[0] not in domains:
            continue
        path = data / "kdconv" / name
        present = _stored_id(path)
        if present == expected:
            report(f"{path}: already here")
        elif present and not force:
            kept.append(str(path))
        else:
            report(f"{path}: downloading")
            write_atomically(path, _fetch(f"{source.rstrip('/')}/{name}", expected, path))
    if kept:
        raise KrpdsError(
            f"{', '.join(kept)}: not the official content, and left unchanged; "
            "give --force to replace, or --to for another folder"
        )


def _stored_id(path: Path) -> str | None:
    try:
        return blob_id(path.read_bytes())
    except FileNotFoundError:
        return None
    except OSError as error:
        raise KrpdsError(
            f"{path}: cannot be read ({error.strerror}); give another folder with --to"
        ) from error


def _fetch(url: str, expected: str, path: Path) -> bytes:
    advice = f"run the command again, name a mirror with --from URL, or save the file as {path} yourself"
    try:
        with urlopen(url, timeout=_TIMEOUT_SECONDS) as response:
            content: bytes = response.read(MAX_BYTES + 1)
    except HTTPError as error:
        error.close()
        raise KrpdsError(f"{url}: the server answered {error.code}; {advice}") from error
    except (OSError, HTTPException, ValueError) as error:
        cause = error.reason if isinstance(error, URLError) else error
        raise KrpdsError(f"{url}: could not be downloaded ({cause}); {advice}") from error
    if len(content) > MAX_BYTES:
        raise KrpdsError(f"{url}: past the limit of {MAX_BYTES:,} bytes; {advice}")
    if blob_id(content) != expected:
        raise KrpdsError(f"{url}: cut short or changed, as its check sum is wrong; {advice}")
    return content
