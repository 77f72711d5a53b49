"""Records and their facts: the schema, its inference, the database and the index of names."""

from krpds.store.graph import Graph
from krpds.triple import Triple

__all__ = ["Graph", "Triple"]
