import json
from dataclasses import dataclass

import numpy as np
import pytest

from krpds.errors import KrpdsError
from krpds.storage import load_part, save_part, settings_from


@dataclass(frozen=True)
class Inner:
    rate: float = 0.5


@dataclass(frozen=True)
class Outer:
    size: int
    names: tuple[str, ...] = ()
    inner: Inner = Inner()


@pytest.fixture
def folder(tmp_path):
    save_part(tmp_path, "part", {"名": 1}, {"weight": np.array([0.1, 2.0]), "count": np.array([70001])})
    return tmp_path


def test_floats_come_back_rounded_to_half_and_integers_whole(folder):
    settings, tensors = load_part(folder, "part")
    assert settings == {"名": 1}
    assert tensors["weight"].dtype == np.float32
    assert tensors["weight"].tolist() == np.float16([0.1, 2.0]).tolist()
    assert tensors["count"].tolist() == [70001]
    assert sorted(path.name for path in folder.iterdir()) == ["part.json", "part.safetensors"]


@pytest.mark.parametrize("name", ["part.json", "part.safetensors"])
@pytest.mark.parametrize("content", [None, b"", b"[]", b"\xff\xfe\x00", "half", "deep"])
def test_a_damaged_file_is_named(folder, name, content):
    path = folder / name
    if content is None:
        path.unlink()
    elif content == "deep":
        path.write_text("[" * 100_000)
    else:
        path.write_bytes(path.read_bytes()[:-9] if content == "half" else content)
    with pytest.raises(KrpdsError, match=f"{name}: "):
        load_part(folder, "part")


def test_a_newer_format_is_refused(folder):
    (folder / "part.json").write_text(json.dumps({"version": 2}))
    with pytest.raises(KrpdsError, match="version 2 needs a newer"):
        load_part(folder, "part")


def test_settings_are_built_with_their_nested_ones():
    values = {"size": 3, "names": ["a"], "inner": {"rate": 1}}
    assert settings_from(Outer, values, "f") == Outer(3, ("a",), Inner(1.0))


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"size": 1, "inner": {"pace": 1}}, "f: inner: unknown setting 'pace'"),
        ({"size": "3"}, "f: size must be of type int"),
        ({"size": 1, "inner": {"rate": 10**400}}, "f: inner: rate is too large"),
        ({"size": 1, "inner": {"rate": float("nan")}}, "f: inner: rate .* not a number"),
        ({}, "size"),
        ([], "expected an object"),
    ],
)
def test_bad_settings_are_refused(values, message):
    with pytest.raises(KrpdsError, match=message):
        settings_from(Outer, values, "f")
