"""Any other sentence encoder, on transformers. Axes: B texts, T tokens, W width."""

import math
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from transformers import AutoModel
from transformers.utils import logging

# Tiny matrices are multiplied by other code that rounds otherwise, which would make a text's states,
# and so a reply's scores, depend on what else happened to need encoding.
_MIN_BATCH_TOKENS = 24


class TorchEncoder:
    def __init__(self, folder: Path) -> None:
        logging.disable_progress_bar()
        self._model = AutoModel.from_pretrained(folder, use_safetensors=True, dtype=torch.float32).eval()
        self.embeddings: NDArray[np.float32] = self._model.get_input_embeddings().weight.detach().numpy()

    def __call__(self, batches: Sequence[NDArray[np.int64]]) -> list[NDArray[np.float32]]:
        return list(map(self._states, batches))

    @torch.inference_mode()
    def _states(self, ids: NDArray[np.int64]) -> NDArray[np.float32]:
        """[B, T] ids, with no padding, give [B, T, W]."""
        enough = torch.from_numpy(ids).repeat(math.ceil(_MIN_BATCH_TOKENS / ids.size), 1)
        states: NDArray[np.float32] = self._model(input_ids=enough).last_hidden_state[: len(ids)].numpy()
        return states
