"""From filled sheets to each system's mean scores, and how far the raters agree."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from krpds.errors import KrpdsError
from krpds.readers.reading import listed, quoted
from krpds.research.evaluation.rating.rubric import ASPECTS
from krpds.research.evaluation.rating.sheets import SUFFIXES, Sheet, read_sheet
from krpds.research.evaluation.rating.study import KEY_FILE, Key, read_key
from krpds.research.evaluation.running import signature

_FAULTS_SHOWN = 10  # of each sheet


@dataclass(frozen=True)
class RatingResult:
    means: dict[str, dict[str, float]]  # by system, then by aspect
    kappa: dict[str, float | None]  # by aspect, over the replies of all the systems
    signature: str


def rating_result(folder: Path, paths: Sequence[Path] = (), encoding: str | None = None) -> RatingResult:
    """From the sheets given, or else from those in the folder, where every rater must have one."""
    key = read_key(folder)
    sheets = _one_for_each_rater([read_sheet(path, encoding) for path in paths or _sheet_files(folder)])
    for sheet in sheets.values():
        if sheet.stamp.study != key.study:
            raise KrpdsError(f"{sheet.path}: belongs to another study than {folder / KEY_FILE}")
    if not paths and (absent := [str(n) for n in range(1, key.raters + 1) if n not in sheets]):
        raise KrpdsError(f"{folder}: has no sheet of rater {listed(absent)}; name the sheets to use")
    faults = {sheet.path: list(_faults(sheet, key)) for sheet in sheets.values()}
    if named := [f"{path}: {listed(found, _FAULTS_SHOWN)}" for path, found in faults.items() if found]:
        raise KrpdsError("; ".join(named))
    items = range(1, len(key.items) + 1)
    scores = {  # [item, rater]
        aspect: np.array([[sheet.score(item, aspect) for sheet in sheets.values()] for item in items])
        for aspect in ASPECTS
    }
    systems = np.array([item.system for item in key.items])
    means = {
        name: {aspect: float(given[systems == name].mean()) for aspect, given in scores.items()}
        for name in sorted({item.system for item in key.items})
    }
    labels = {"study": key.study, "contexts": len(items) // len(means), "raters": len(sheets)}
    agreement = {aspect: _kappa(given) for aspect, given in scores.items()}
    return RatingResult(means, agreement, signature(labels | {"seed": key.seed}))


def _sheet_files(folder: Path) -> list[Path]:
    """Excel marks an open workbook with a file whose name starts with "~$"."""
    files = (path for path in folder.iterdir() if path.suffix.lower() in SUFFIXES)
    return sorted(path for path in files if not path.name.startswith(("~$", ".")))


def _one_for_each_rater(sheets: Sequence[Sheet]) -> dict[int, Sheet]:
    """A sheet saved under a new name leaves a copy, which is passed over if the fullest has its scores."""
    chosen: dict[int, Sheet] = {}
    for sheet in sorted(sheets, key=lambda sheet: (sheet.stamp.rater, -len(sheet.typed()))):
        fullest = chosen.setdefault(sheet.stamp.rater, sheet)
        if sheet.stamp != fullest.stamp or not sheet.typed().items() <= fullest.typed().items():
            both = f"{fullest.path} and {sheet.path}"
            raise KrpdsError(
                f"{both} are both rater {sheet.stamp.rater}'s, and differ; name the sheets to use"
            )
    return chosen


def _faults(sheet: Sheet, key: Key) -> Iterator[str]:
    items = range(1, len(key.items) + 1)
    if not sheet.typed():
        yield "nothing is rated yet"
        return
    for item, entry in sheet.entries.items():
        if item not in items:
            yield f"row {entry.row} has item {item} (not in the study)"
        for aspect in ASPECTS:
            if sheet.score(item, aspect) is None:
                text = sheet.text(item, aspect)
                cause = f"{aspect} {quoted(text)} (not 0, 1 or 2)" if text else f"no {aspect}"
                yield f"row {entry.row} has {cause}"
    yield from (f"item {item} has no row" for item in items if item not in sheet.entries)


def _kappa(scores: NDArray[np.int64]) -> float | None:
    """Fleiss' kappa of [item, rater] scores. It is undefined for one rater, and where all are equal."""
    try:
        from statsmodels.stats.inter_rater import aggregate_raters, fleiss_kappa
    except ImportError as error:
        raise KrpdsError("Fleiss' kappa needs the rate extra: pip install 'krpds[rate]'") from error
    if scores.shape[1] < 2 or scores.min() == scores.max():
        return None
    return float(fleiss_kappa(aggregate_raters(scores)[0]))
