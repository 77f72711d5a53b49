"""A model folder's training curves, drawn as SVG."""

import json
import math
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from krpds.errors import KrpdsError

_VERSION = 1
_LEFT, _RIGHT, _TOP, _BOTTOM = 48, 352, 10, 150  # the plot's edges, in a picture of 360 by 172
Points = Sequence[tuple[float, float]]


class Curve(NamedTuple):
    label: str
    train: Points  # steps and losses
    dev: Points


def read_curves(folder: Path) -> list[Curve]:
    return [_read(path) for path in sorted(folder.glob("curve-*.json"))]


def _read(path: Path) -> Curve:
    try:
        stored = json.loads(path.read_bytes())
        if stored["version"] > _VERSION:
            raise KrpdsError(f"{path}: format version {stored['version']} needs a newer krpds")
        train, dev = ([(float(x), float(y)) for x, y in stored.get(name, ())] for name in ("train", "dev"))
        return Curve(str(stored["label"]), _finite(train), _finite(dev))
    except (OSError, ValueError, KeyError, TypeError, OverflowError, RecursionError) as error:
        raise KrpdsError(f"{path}: not a training curve ({error})") from error


def _finite(points: Points) -> Points:
    return [point for point in points if all(map(math.isfinite, point))]


def svg(curve: Curve) -> str:
    """Loss against steps, for a curve with points. It holds numbers only, so nothing needs escaping."""
    steps, losses = zip(*curve.train, *curve.dev, strict=True)
    last, low, high = max(steps) or 1, min(losses), max(losses)

    def placed(points: Points) -> list[tuple[float, float]]:
        width, height = (_RIGHT - _LEFT) / last, (_BOTTOM - _TOP) / (high - low or 1)
        return [(round(_LEFT + x * width, 1), round(_BOTTOM - (y - low) * height, 1)) for x, y in points]

    parts = [
        f'<path class="axis" d="M{_LEFT} {_TOP}V{_BOTTOM}H{_RIGHT}"/>',
        f'<text x="{_LEFT - 5}" y="{_TOP + 5}">{high:.3g}</text>',
        f'<text x="{_LEFT - 5}" y="{_BOTTOM}">{low:.3g}</text>',
        f'<text x="{_RIGHT}" y="{_BOTTOM + 17}">step {last:,.0f}</text>',
    ]
    for name, points in (("train", placed(curve.train)), ("dev", placed(curve.dev))):
        parts.append(f'<polyline class="{name}" points="{" ".join(f"{x},{y}" for x, y in points)}"/>')
        dots = points if name == "dev" else points[-1:]
        parts += [f'<circle class="{name}" cx="{x}" cy="{y}" r="2"/>' for x, y in dots]
    label = f"Loss between {low:.3g} and {high:.3g} over {last:,.0f} steps"
    return f'<svg viewBox="0 0 360 172" role="img" aria-label="{label}">{"".join(parts)}</svg>'
