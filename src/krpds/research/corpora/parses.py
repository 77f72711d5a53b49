"""Conversations whose messages are labelled with frames, which train and measure the parser."""

from typing import NamedTuple

from krpds.query.frame import Frame
from krpds.store import Graph


class Parse(NamedTuple):
    message: str
    frame: Frame


class Parsed(NamedTuple):
    """A graph and the conversations about it. Each turn's frame is whole, with what it carries over."""

    source: str
    graph: Graph
    conversations: list[list[Parse]]
