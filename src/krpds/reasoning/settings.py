"""The selector's shape."""

from dataclasses import dataclass

from krpds.reasoning.encoder import DEFAULT_ENCODER
from krpds.reasoning.runtime import Layout

PART = "selector"
_TRANSD = ("entity_vectors", "relation_vectors", "matcher.name_in.transd", "triples.name_in.transd")
_MAX_SIZE = 8192


@dataclass(frozen=True)
class SelectorSettings:
    encoder: str = DEFAULT_ENCODER
    encoder_width: int = 384
    width: int = 96
    option_width: int = 128
    heads: int = 8
    top_k: int = 3  # the entities of e_H that query the earlier triples
    dropout: float = 0.1
    transd_width: int = 0  # above zero only in a model trained for one graph
    reasoning_path: bool = True  # off: the traversal tells the triple predictor nothing
    history: bool = True  # off: the Bi-GRUs are given no earlier facts
    answer_threshold: float = 0.5  # how sure an assistant must be to state a fact
    together_threshold: float = 0.45  # and to state a second fact, for a message of several parts
    extra_threshold: float = 0.7  # or for a message of one
    companion_threshold: float = 0.3  # how sure a companion must be that a fact is due

    def __post_init__(self) -> None:
        sizes = (
            self.encoder_width,
            self.width,
            self.option_width,
            self.heads,
            self.top_k,
            self.transd_width + 1,
        )
        if not all(1 <= size <= _MAX_SIZE for size in sizes):
            raise ValueError(f"the widths, heads and top_k must be 1 to {_MAX_SIZE}")

    @property
    def layout(self) -> Layout:
        sizes = self.encoder_width, self.width, self.option_width, self.heads, self.top_k
        return Layout(PART, ("reach", "predict"), (*sizes, self.reasoning_path, self.history), _TRANSD)
