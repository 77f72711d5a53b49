"""Workbooks: every sheet is a grid."""

import io
import struct
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import ParseError
from xml.parsers.expat import ExpatError

from python_calamine import CalamineError
from xlrd import XLRDError
from xlrd.compdoc import CompDocError

from krpds.errors import KrpdsError
from krpds.readers.grid import read_grid
from krpds.readers.grid.rows import Row
from krpds.readers.reading import Origin, Reading, quoted
from krpds.readers.text import read_bytes
from krpds.readers.workbooks.bounds import Budget, check_unpacked_size
from krpds.readers.workbooks.ods import ods_sheets
from krpds.readers.workbooks.sheet import HIDDEN, Sheet
from krpds.readers.workbooks.xls import xls_sheets
from krpds.readers.workbooks.xlsx import xlsx_sheets

_DAMAGE = (
    *(CalamineError, XLRDError, CompDocError, zipfile.BadZipFile, zlib.error, struct.error, ExpatError),
    *(ParseError, ValueError, LookupError, ArithmeticError, OSError, EOFError, RuntimeError, AssertionError),
)
_LOCKED = "EncryptedPackage".encode("utf-16-le")


def read_workbook(path: Path, reading: Reading) -> None:
    for origin, rows in workbook_sheets(path, reading.options.include_hidden):
        if rows is None:
            reading.note(origin, f"left out the sheet ({HIDDEN})")
        elif rows or origin.remarks:
            read_grid(rows, origin, reading)


def workbook_sheets(path: Path, include_hidden: bool) -> list[tuple[Origin, list[Row] | None]]:
    """A sheet that is left out has None for its rows."""
    data = read_bytes(path)
    try:
        return [
            (sheet.origin, None if sheet.hidden and not include_hidden else sheet.rows(include_hidden))
            for sheet in _sheets(data, path)
        ]
    except KrpdsError:
        raise
    except BaseException as error:  # a panic in calamine is no Exception, and its class cannot be imported
        if not isinstance(error, _DAMAGE) and type(error).__name__ != "PanicException":
            raise
        if _LOCKED in data or "encrypted" in str(error):
            raise KrpdsError(f"{path}: the workbook has a password; save a copy without one") from error
        raise KrpdsError(f"{path}: not a workbook, or a damaged one ({quoted(str(error))})") from error


def _sheets(data: bytes, path: Path) -> Iterator[Sheet]:
    """By what the file holds, since a workbook is often given another's ending."""
    if not data.startswith(b"PK"):
        yield from xls_sheets(data, path, Budget())
        return
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        check_unpacked_size(archive, path)
        if "content.xml" in archive.namelist():
            yield from ods_sheets(archive, path, Budget())
        else:
            yield from xlsx_sheets(archive, data, path, Budget())
