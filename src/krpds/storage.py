"""A model is a folder of parts. Each part is `NAME.json` (settings) and `NAME.safetensors` (weights)."""

import hashlib
import json
import math
import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import is_dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar, get_args, get_origin, get_type_hints

from krpds.errors import KrpdsError

if TYPE_CHECKING:  # numpy is imported late, since most commands only write files
    from numpy.typing import NDArray

FORMAT_VERSION = 1
Settings = TypeVar("Settings")


class Part(NamedTuple):
    settings: dict[str, Any]
    weights: dict[str, "NDArray[Any]"]


def is_paper_model(folder: str | os.PathLike[str] | None) -> bool:
    """Whether a folder holds the paper's model or a baseline, and not the `default` model."""
    if folder is None:
        return False
    return Path(folder, "paper.json").is_file() and not Path(folder, "selector.json").exists()


def write_atomically(path: Path, content: bytes) -> None:
    """Replace a file so that a reader, or a killed run, sees the old content or the new."""
    with _replacing(path, content):
        pass


@contextmanager
def _replacing(path: Path, content: bytes) -> Iterator[None]:
    """The content is on disk before the block, and takes the file's place after it."""
    temporary = path.with_name(f".{path.name}.partial")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with temporary.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        yield
        temporary.replace(path)
    except OSError as error:
        raise KrpdsError(f"{path}: cannot be written ({error.strerror})") from error
    finally:
        with suppress(OSError):
            temporary.unlink()


def save_part(
    folder: Path, name: str, settings: Mapping[str, Any], arrays: Mapping[str, "NDArray[Any]"]
) -> None:
    """Floats are stored as fp16. The JSON holds the weights' check sum, so two runs' files cannot mix.

    Two files cannot be replaced at once. So the JSON is replaced last, and until then the earlier weights
    are kept under their check sum, where `load_part` finds them.
    """
    import safetensors.numpy

    stored = {key: a.astype("f2" if a.dtype.kind == "f" else a.dtype, "C") for key, a in arrays.items()}
    weights = safetensors.numpy.save(stored)
    record = {"version": FORMAT_VERSION, "sha256": _check_sum(weights), "settings": settings}
    text = json.dumps(record, ensure_ascii=False, indent=1) + "\n"
    path, weights_path = folder / f"{name}.json", folder / f"{name}.safetensors"
    with _replacing(path, text.encode()), _replacing(weights_path, weights):
        if weights_path.exists():
            weights_path.replace(folder / f".{name}.earlier-{_check_sum(_read(weights_path))}")
    for earlier in _earlier_weights(folder, name).values():
        with suppress(OSError):
            earlier.unlink()


def _earlier_weights(folder: Path, name: str) -> dict[str, Path]:
    """What unfinished saves set aside, by check sum."""
    return {path.name.rpartition("-")[2]: path for path in folder.glob(f".{name}.earlier-*")}


def _check_sum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def load_part(folder: Path, name: str) -> Part:
    """A part's settings and its weights, with floats as fp32."""
    import safetensors.numpy

    path, weights_path = folder / f"{name}.json", folder / f"{name}.safetensors"
    content = _read(path)
    try:
        record = json.loads(content)
    except (ValueError, RecursionError) as error:
        raise KrpdsError(f"{path}: not valid JSON ({error})") from error
    if not isinstance(record, dict) or not isinstance(record.get("version"), int):
        raise KrpdsError(f'{path}: not a part of a model, as it has no "version"')
    if record["version"] > FORMAT_VERSION:
        raise KrpdsError(f"{path}: format version {record['version']} needs a newer krpds")
    if not isinstance(record.get("settings"), dict):
        raise KrpdsError(f'{path}: "settings" must be an object')
    weights_path = _earlier_weights(folder, name).get(str(record.get("sha256")), weights_path)
    weights = _read(weights_path)
    if _check_sum(weights) != record.get("sha256"):
        raise KrpdsError(f"{weights_path}: truncated or changed; its check sum is not the one in {path.name}")
    try:
        arrays = safetensors.numpy.load(weights)
    except (safetensors.SafetensorError, KeyError) as error:  # the second, for a type that numpy lacks
        raise KrpdsError(f"{weights_path}: not a safetensors file ({error})") from error
    return Part(
        record["settings"],
        {key: a.astype("f4" if a.dtype.kind == "f" else a.dtype) for key, a in arrays.items()},
    )


def _read(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise KrpdsError(f"{path}: cannot be read ({error.strerror})") from error


def settings_from(kind: type[Settings], values: object, place: str) -> Settings:
    """Build a dataclass, and those nested in it, from JSON. `place` names the file in an error."""
    if not isinstance(values, Mapping):
        raise KrpdsError(f"{place}: expected an object of settings")
    types = get_type_hints(kind)
    for key in values:
        if key not in types:
            raise KrpdsError(f"{place}: unknown setting {key!r}; the settings are {', '.join(types)}")
    checked = {key: _checked(types[key], value, f"{place}: {key}") for key, value in values.items()}
    try:
        return kind(**checked)
    except (TypeError, ValueError) as error:
        raise KrpdsError(f"{place}: {error}") from error


def _checked(kind: Any, value: object, place: str) -> object:
    if isinstance(kind, type) and is_dataclass(kind):
        return settings_from(kind, value, place)
    if get_origin(kind) is tuple:
        if not isinstance(value, list | tuple):
            raise KrpdsError(f"{place} must be a list")
        if get_args(kind)[-1] is not Ellipsis:
            return tuple(value)
        return tuple(_checked(get_args(kind)[0], item, place) for item in value)
    if kind is float and isinstance(value, int | float) and not isinstance(value, bool):
        if (isinstance(value, int) and abs(value) > sys.float_info.max) or math.isnan(value):
            raise KrpdsError(f"{place} is too large, or not a number")
        return float(value)
    if kind in (bool, int, float, str) and type(value) is not kind:
        raise KrpdsError(f"{place} must be of type {kind.__name__}")
    return value
