"""Triples, their names and passages, and the files that they are read from."""

from krpds.store.graph import Graph
from krpds.triple import Triple

__all__ = ["Graph", "Triple"]
