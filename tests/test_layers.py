"""Imports run one way."""

import ast
from pathlib import Path

import pytest

import krpds

SOURCE = Path(krpds.__file__).parent
LAYERS = [  # the lowest first
    {"errors", "cache", "progress"},
    {"text", "triple", "messages", "reply", "storage"},
    {"values"},
    {"readers"},
    {"store"},
    {"plan", "linking"},
    {"reasoning"},
    {"query"},
    {"verification"},
    {"wording"},
    {"llm", "model"},
    {"conversation"},
    {"bot"},
    {"server"},
    {"cli", "research"},
    {"__init__", "__main__"},
]
LATE = {("bot.py", "research"), ("encoder.py", "research")}  # the choice of model, inside a function
HEIGHT = {name: height for height, layer in enumerate(LAYERS) for name in layer}


def imported_packages(path):
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.ImportFrom):
            assert node.level == 0, f"{path}: a relative import"
            names = [f"{node.module}.{alias.name}" for alias in node.names]
        else:
            names = [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
        yield from (name.split(".")[1] for name in names if name.startswith("krpds."))


@pytest.mark.parametrize("package", sorted(HEIGHT))
def test_a_package_imports_nothing_above_it(package):
    paths = [*SOURCE.glob(f"{package}.py"), *SOURCE.glob(f"{package}/**/*.py")]
    assert paths
    above = {
        (path.name, name)
        for path in paths
        for name in imported_packages(path)
        if HEIGHT.get(name, len(LAYERS)) > HEIGHT[package]
    }
    assert not above - LATE


def test_every_package_has_a_layer():
    found = {path.relative_to(SOURCE).parts[0].removesuffix(".py") for path in SOURCE.rglob("*.py")}
    assert found == set(HEIGHT)
