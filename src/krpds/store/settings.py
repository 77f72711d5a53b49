"""What a schema file says: a user's corrections to what is inferred, table by table."""

import tomllib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar, Literal

from krpds.errors import KrpdsError
from krpds.readers.reading import quoted

VERSION = 1
MAX_BYTES = 10_000_000


class _Strict:
    __pydantic_config__: ClassVar[dict[str, Any]] = {"extra": "forbid"}


@dataclass
class ColumnSettings(_Strict):
    type: Literal["", "text", "number", "date", "yes-no", "link", "passage"] = ""
    unit: str = ""
    date_order: Literal["", "dmy", "mdy", "ymd"] = ""
    link: str = ""  # a table, or "table.column"
    rename: str = ""
    hide: bool = False
    synonyms: list[str] = field(default_factory=list)
    values: dict[str, str] = field(default_factory=dict)  # a user's word: the stored value


@dataclass
class TableSettings(_Strict):
    key: list[str] = field(default_factory=list)
    name: list[str] = field(default_factory=list)
    rename: str = ""
    hide: bool = False
    synonyms: list[str] = field(default_factory=list)
    columns: dict[str, ColumnSettings] = field(default_factory=dict)


@dataclass
class Settings(_Strict):
    tables: dict[str, TableSettings] = field(default_factory=dict)


class SettingError(KrpdsError):
    """A schema file does not fit the data. Whoever opened the file adds its path."""


def read_settings(path: Path) -> Settings:
    from pydantic import TypeAdapter, ValidationError  # late: most graphs have no schema file

    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
        if len(data) > MAX_BYTES:
            raise KrpdsError(f"{path}: a schema file may have {MAX_BYTES:,} bytes at most")
        content = tomllib.loads(data.decode("utf-8-sig"))
    except OSError as error:
        raise KrpdsError(f"{path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise KrpdsError(f"{path}: a schema file must be saved as UTF-8") from None
    except KrpdsError:
        raise
    except (ValueError, RecursionError) as error:
        raise KrpdsError(f"{path}: not valid TOML: {error}") from None
    if repr(content.pop("version", None)) != str(VERSION):
        raise KrpdsError(f"{path}: this release reads schema files that begin with 'version = {VERSION}'")
    try:
        return TypeAdapter(Settings).validate_python(content)
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(str(part) for part in first["loc"])
        if first["type"] == "unexpected_keyword_argument":
            raise KrpdsError(f"{path}: unknown key {quoted(str(first['loc'][-1]))} at {place!r}") from None
        raise KrpdsError(f"{path}: {place!r}: {first['msg']}") from None
