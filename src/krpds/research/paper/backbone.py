"""The BART under the paper's models: a pretrained one by hub name or folder, or a small one from scratch."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from huggingface_hub import snapshot_download
from transformers import AutoConfig, AutoTokenizer, BartConfig, BartModel, MBartConfig, MBartModel
from transformers.utils import logging

from krpds.errors import KrpdsError
from krpds.research.paper.settings import PaperSettings
from krpds.research.paper.tokenising import Specials, Tokeniser

Bart = BartModel | MBartModel
_FILES = ["*.json", "*.txt", "*.safetensors"]


def pretrained_bart(settings: PaperSettings) -> tuple[Bart, Tokeniser]:
    folder = _fetch(settings.backbone)
    if not any(folder.glob("*.safetensors")):
        raise KrpdsError(
            f"{settings.backbone}: has no model.safetensors, and krpds loads no pickles. If you trust its "
            'pytorch_model.bin, convert it with python -c "import sys, transformers as t; '
            "[c.from_pretrained(sys.argv[1]).save_pretrained('converted') for c in (t.BartModel, "
            f't.AutoTokenizer)]" {settings.backbone} and give --backbone converted'
        )
    logging.disable_progress_bar()
    try:
        config = AutoConfig.from_pretrained(folder, trust_remote_code=False)
        if config.model_type != "bart":
            raise ValueError(f"its model type is {config.model_type}")
        own = AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
        bart = BartModel.from_pretrained(folder, use_safetensors=True).float()
    except Exception as error:  # tokenizers and safetensors raise a bare Exception
        raise KrpdsError(f"{settings.backbone}: cannot be loaded as a BART ({error})") from error
    if _positions(settings) > config.max_position_embeddings:
        raise KrpdsError(
            f"{settings.backbone}: reads {config.max_position_embeddings} tokens at most; "
            "lower context_tokens, passage_tokens or reply_tokens"
        )
    ids = (
        own.pad_token_id,
        own.unk_token_id,
        own.cls_token_id,
        own.sep_token_id,
        config.decoder_start_token_id,
    )
    return bart, Tokeniser(own.backend_tokenizer, Specials(*ids))


def _fetch(name: str) -> Path:
    if Path(name).is_dir():
        return Path(name)
    try:
        return Path(snapshot_download(name, allow_patterns=_FILES))
    except Exception as error:  # the hub's errors and its HTTP client's share no base class
        raise KrpdsError(
            f"{name}: not a folder, and could not be downloaded ({type(error).__name__}); connect to "
            "huggingface.co, set HF_ENDPOINT to a mirror, or give --backbone scratch"
        ) from error


def scratch_bart(settings: PaperSettings, tokeniser: Tokeniser) -> Bart:
    """Pre-norm, which is mBART's layout: a post-norm BART this briefly trained ignores its input."""
    each = {"layers": settings.layers, "attention_heads": 4, "ffn_dim": 3 * settings.width}
    sides = {f"{side}_{name}": size for side in ("encoder", "decoder") for name, size in each.items()}
    return bart_from(
        {
            "model_type": "mbart",
            "vocab_size": len(tokeniser),
            "d_model": settings.width,
            "max_position_embeddings": _positions(settings),
            "dropout": settings.dropout,
            "init_std": 0.5 * settings.width**-0.5,
            "pad_token_id": tokeniser.specials.pad,
            **sides,
        }
    )


def bart_from(config: Mapping[str, Any]) -> Bart:
    """An untrained BART of a stored shape."""
    if config["model_type"] == "mbart":
        return MBartModel(MBartConfig.from_dict(dict(config)))
    return BartModel(BartConfig.from_dict(dict(config)))


def _positions(settings: PaperSettings) -> int:
    return max(settings.context_tokens, settings.passage_tokens, settings.reply_tokens + 2)
