"""How the paper's model and its baselines are trained: at full size, or reduced to fit one CPU core."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from krpds.errors import KrpdsError
from krpds.research.corpora.protocols import PROTOCOLS
from krpds.research.paper.settings import SCRATCH, PaperSettings
from krpds.research.training.settings import FitSettings
from krpds.storage import settings_from

# Section 4.2 gives Adam and its rate. The rest are this project's choices.
_ADAM = FitSettings(epochs=30, learning_rate=5e-5, weight_decay=0.0, patience=3, betas=(0.9, 0.999))
_FROM_SCRATCH = {"backbone": SCRATCH, "learning_rate": 1e-3, "betas": (0.9, 0.98)}
_BART_FROM_SCRATCH = {"span_steps": 600, "passage_mark": True}
_KNOWLEDGE: dict[str, object] = {
    "stay": True,
    "triple_sum": True,
    "transd_start": True,
    "knowledge_epochs": 6,
}
_KNOWLEDGE |= {"output_share": 0.1, "joint_rate": _ADAM.learning_rate}
_REDUCED = {
    **_FROM_SCRATCH,
    "context_tokens": 64,
    "latest_first": True,
    "passage_tokens": 160,
    "transd_width": 64,
    "gru_width": 64,
    "history": 8,
    "width": 128,
    "dropout": 0.0,
    "batch_size": 16,
    "dev_turns": 500,
    "learning_rate": 1.5e-3,
    "epochs": 100,
    "steps": 6000,
    "weigh_passages": True,
    "patience": 0,
}


@dataclass(frozen=True)
class PaperRecipe:
    model: PaperSettings
    fit: FitSettings
    reduced: bool = False
    protocol: str = "gold"  # what the model is given in training
    batch_size: int = 8
    dev_turns: int = 5000  # at most this many give the dev loss
    transd_epochs: int = 30
    transd_start: bool = False  # of W_l
    knowledge_epochs: int = 0  # of the knowledge module alone, before the rest
    knowledge_rate: float = 6e-3
    joint_rate: float = 0.0  # the module's, when it trains with the rest; 0 is the same as theirs
    output_share: float = 1.0  # of the module's rate, for W_l
    span_steps: int = 0  # of copying spans, for a BART from scratch
    weigh_passages: bool = False  # as dev has them

    def __post_init__(self) -> None:
        if self.protocol not in PROTOCOLS:
            raise ValueError(f"protocol must be {' or '.join(PROTOCOLS)}")
        if min(self.batch_size, self.dev_turns, self.transd_epochs, self.fit.epochs) < 1:
            raise ValueError("batch_size, dev_turns, transd_epochs and epochs must be at least 1")
        if not min(self.fit.learning_rate, self.knowledge_rate, self.output_share) > 0:
            raise ValueError("learning_rate, knowledge_rate and output_share must be above 0")
        if not min(self.knowledge_epochs, self.span_steps, self.joint_rate) >= 0:
            raise ValueError("knowledge_epochs, span_steps and joint_rate must be 0 or more")
        if self.span_steps and self.model.backbone != SCRATCH:
            raise ValueError("span_steps is for a BART from scratch")


def paper_recipe(preset: str, reduced: bool = False, changes: Sequence[str] = ()) -> PaperRecipe:
    """A preset's recipe, after `changes` of the form key=value."""
    given = dict(map(_change, changes))
    if reduced and given.get("backbone", SCRATCH) != SCRATCH:
        raise KrpdsError("a reduced model is trained from scratch, so it takes no backbone")
    values: dict[str, Any] = asdict(PaperRecipe(PaperSettings(), _ADAM, reduced))
    values["model"]["preset"] = preset
    groups = {key: group for group in (values["model"], values["fit"], values) for key in group}
    settable = [key for key in groups if key not in ("model", "fit", "reduced", "preset")]
    for key, value in {**_usual(preset, reduced, given), **given}.items():
        if key not in settable:
            raise KrpdsError(f"unknown setting {key!r}; the settings are {', '.join(settable)}")
        groups[key][key] = value
    return settings_from(PaperRecipe, values, "settings")


def _usual(preset: str, reduced: bool, given: Mapping[str, object]) -> dict[str, object]:
    hred = preset.startswith("hred")
    scratch = reduced or hred or given.get("backbone") == SCRATCH
    return {
        **(_REDUCED if reduced else _FROM_SCRATCH if scratch else {}),
        **(_BART_FROM_SCRATCH if scratch and not hred else {}),
        **(_KNOWLEDGE if preset == "paper" else {}),
        **({"steps": 0} if given.get("minutes") else {}),
    }


def _change(text: str) -> tuple[str, object]:
    key, equals, value = (part.strip() for part in text.partition("="))
    if not equals:
        raise KrpdsError(f"--set {text}: expected key=value")
    try:
        return key, value if key == "backbone" else json.loads(value)
    except (ValueError, RecursionError):
        return key, value
