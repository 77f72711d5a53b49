"""The shape of the paper's model or of one of its baselines. The defaults are those of its section 4.2."""

from dataclasses import dataclass, fields

PRESETS = {
    "hred": "HRED",
    "bart": "BART",
    "hred-know": "HRED + know",
    "bart-know": "BART + know",
    "bart-passage": "BART + passage",
    "paper": "KRP-DS",
}
# From `paper` to `default`. Each is a setting, and the table has it with those before it.
ADDITIONS = {
    "residual": "a residual round eq. 12",
    "flow": "the walk's flow in the logits, and a loss on the relations",
    "words": "the user's words",
    "copying": "copying",
}
CHINESE_BART = "fnlp/bart-base-chinese"
SCRATCH = "scratch"
PART = "paper"  # of a model folder
GRAPH_FILE = "graph.jsonl"


@dataclass(frozen=True)
class PaperSettings:
    preset: str = "paper"
    backbone: str = CHINESE_BART  # a hub name, a folder or "scratch"
    context_tokens: int = 512
    latest_first: bool = False  # so that the turn to answer always has the same positions in a BART
    passage_tokens: int = 512
    passage_mark: bool = False  # a learned vector tells h_T from h_C
    reply_tokens: int = 150
    beams: int = 5
    # The knowledge module
    transd_width: int = 200
    gru_width: int = 300
    hops: int = 3
    heads: int = 8
    top_k: int = 3
    history: int = 32  # earlier triples that the Bi-GRUs read
    stay: bool = False  # whether a hop may stay where it is
    triple_sum: bool = False  # eq. 13 without its 1 / T_N
    # Additions, which the paper does not have
    residual: bool = False
    flow: bool = False
    words: bool = False
    copying: bool = False
    # HRED, and a BART from scratch
    width: int = 200
    layers: int = 2
    dropout: float = 0.1

    def __post_init__(self) -> None:
        if self.preset not in PRESETS:
            raise ValueError(f"unknown preset {self.preset!r}; the presets are {', '.join(PRESETS)}")
        for field in fields(self):
            least = 3 if field.name in ("context_tokens", "passage_tokens") else 1
            if field.type is int and getattr(self, field.name) < least:
                raise ValueError(f"{field.name} must be at least {least}")
        if self.transd_width % self.heads or self.width % 4:
            raise ValueError("transd_width must be a multiple of heads, and width a multiple of 4")
        if not 0 <= self.dropout < 1:
            raise ValueError("dropout must be from 0 to below 1")
        if self.is_hred and self.backbone != SCRATCH:
            raise ValueError(f"{self.preset} has no backbone")
        if self.additions and self.preset != "paper":
            raise ValueError(f"{self.additions[0]} is a setting of the preset paper, not of {self.preset}")

    @property
    def additions(self) -> list[str]:
        return [name for name in ADDITIONS if getattr(self, name)]

    @property
    def is_hred(self) -> bool:
        return self.preset.startswith("hred")
