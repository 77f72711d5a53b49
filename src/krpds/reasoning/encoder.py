"""The frozen multilingual sentence encoder, with a cache of what it has encoded."""

import json
import threading
from collections import OrderedDict
from collections.abc import Callable, Iterable, Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple, Protocol

import numpy as np
from huggingface_hub import snapshot_download
from huggingface_hub.errors import HFValidationError, LocalEntryNotFoundError
from numpy.typing import NDArray
from tokenizers import Tokenizer

from krpds.errors import KrpdsError
from krpds.reasoning.onnx_bert import OnnxBert, is_plain_bert

DEFAULT_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
MAX_TOKENS = 64
_FILES = ("config.json", "tokenizer.json", "model.safetensors")
_BATCH_TOKENS = 256

Vector = NDArray[np.float32]
States = NDArray[np.float16]


class Tokens(NamedTuple):
    ids: tuple[int, ...]
    spans: tuple[tuple[int, int], ...]


class Network(Protocol):
    embeddings: Vector  # [vocabulary, width]

    def __call__(self, batches: Sequence[NDArray[np.int64]]) -> list[Vector]: ...


def _fetch(name: str) -> Path:
    """The encoder's folder. The hub is asked only when the files are not on disk."""
    if Path(name).is_dir():
        return Path(name)
    try:
        folder = Path(snapshot_download(name, allow_patterns=list(_FILES), local_files_only=True))
        if all((folder / file).is_file() for file in _FILES):
            return folder
    except LocalEntryNotFoundError:
        pass
    except HFValidationError as error:
        raise KrpdsError(f"the sentence encoder {name!r} is neither a folder nor a hub name") from error
    try:
        return Path(snapshot_download(name, allow_patterns=list(_FILES)))
    except Exception as error:  # the hub's errors and its HTTP client's share no base class
        raise KrpdsError(
            f"could not download the sentence encoder {name} ({type(error).__name__}). With a connection to "
            f"huggingface.co, or HF_ENDPOINT set to a mirror, run `hf download {name} {' '.join(_FILES)}`"
        ) from error


def _network(folder: Path) -> Network:
    config = json.loads((folder / "config.json").read_bytes())
    if is_plain_bert(config):
        return OnnxBert(folder, config)
    from krpds.reasoning.torch_encoder import TorchEncoder  # transformers takes seconds to import

    return TorchEncoder(folder)


class SentenceEncoder:
    """Encodes a text as one state per token; its vector is their mean, as the encoder was trained."""

    def __init__(
        self,
        name: str = DEFAULT_ENCODER,
        cache_size: int | None = 8192,
        network: Callable[[Path], Network] = _network,
    ) -> None:
        folder = _fetch(name)
        try:
            self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
            self._network = network(folder)
        except Exception as error:  # tokenizers raises a bare Exception
            remedy = f"run `hf download {name} {' '.join(_FILES)} --force-download`"
            raise KrpdsError(
                f"{folder}: cannot load the sentence encoder ({error}). If a file is cut short or damaged, "
                + ("copy the folder again" if Path(name).is_dir() else remedy)
            ) from error
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(MAX_TOKENS, direction="left")  # a question comes last
        self._embeddings = self._network.embeddings
        self.width: int = self._embeddings.shape[1]
        self.states_by_text: OrderedDict[str, States] = OrderedDict()
        self._cache_size = cache_size
        # For threads that share the cache: hold it from `encode` to the last read.
        self.lock = threading.Lock()
        self.tokens = lru_cache(cache_size)(self._tokens)
        self.vector = lru_cache(cache_size)(self._vector)
        self.word_vector = lru_cache(cache_size)(self._word_vector)

    def _tokens(self, text: str) -> Tokens:
        encoding = self._tokenizer.encode(text)
        return Tokens(tuple(encoding.ids), tuple(encoding.offsets))

    def encode(self, texts: Iterable[str]) -> None:
        """Fill the cache with these texts, in batches of equal length so that none is padded."""
        by_length: dict[int, list[str]] = {}
        for text in dict.fromkeys(texts):
            if text in self.states_by_text:
                self.states_by_text.move_to_end(text)
            else:
                by_length.setdefault(len(self.tokens(text).ids), []).append(text)
        batches = []
        for length, group in sorted(by_length.items(), reverse=True):
            size = _BATCH_TOKENS // length
            batches += [group[start : start + size] for start in range(0, len(group), size)]
        encoded = self._network([np.array([self.tokens(text).ids for text in batch]) for batch in batches])
        for batch, states in zip(batches, encoded, strict=True):
            self.states_by_text.update(zip(batch, (rows.astype(np.float16) for rows in states), strict=True))
        while self._cache_size is not None and len(self.states_by_text) > self._cache_size:
            self.states_by_text.popitem(last=False)

    def states(self, text: str) -> States:
        if text not in self.states_by_text:
            self.encode([text])
        return self.states_by_text[text]

    def vectors(self, texts: Sequence[str]) -> Vector:
        self.encode(texts)
        return np.stack([self.vector((text,)) for text in texts])

    def embeddings(self, ids: NDArray[np.int64]) -> Vector:
        """The encoder's input embeddings, which know a token's identity but not its context."""
        rows: Vector = self._embeddings[ids]
        return rows

    def _vector(self, texts: tuple[str, ...]) -> Vector:
        """The mean direction of some texts; zero for none."""
        vectors = [_unit(self.states(text).mean(0, dtype=np.float32)) for text in texts]
        return _unit(np.sum(vectors, 0)) if vectors else np.zeros(self.width, np.float32)

    def _word_vector(self, text: str) -> Vector:
        """A name's vector from its input embeddings alone, which takes no encoder pass."""
        ids = self._tokenizer.encode(text[:60], add_special_tokens=False).ids
        return _unit(self._embeddings[ids].sum(0))


@cache
def shared_encoder(name: str) -> SentenceEncoder:
    """One copy for all the bots of a process."""
    return SentenceEncoder(name)


def _unit(vector: Vector) -> Vector:
    unit: Vector = vector / (np.linalg.norm(vector) + np.float32(1e-6))
    return unit
