"""The frozen multilingual sentence encoder, with a cache of what it has encoded."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Iterable, Sequence
from functools import cache, lru_cache, partial
from pathlib import Path
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from krpds.errors import KrpdsError, extra_needed
from krpds.reasoning.onnx_bert import OnnxBert, has_usual_shape
from krpds.reasoning.pieces import Tokens

DEFAULT_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
_REVISION = "e8f8c211226b894fcb81acc59f3b34ba3efd5f42"  # of the default one, which the model was trained on
_FILES = ("config.json", "tokenizer.json", "model.safetensors")
_BATCH_TOKENS = 256

Vector = NDArray[np.float32]
States = NDArray[np.float16]


class Network(Protocol):
    def tokens(self, text: str) -> Tokens: ...

    def embeddings(self, ids: Sequence[int]) -> Vector: ...

    def __call__(self, batches: Sequence[NDArray[np.int64]]) -> list[Vector]: ...


def _download_command(name: str) -> str:
    return f"hf download {name} {' '.join(_FILES)}" + f" --revision {_REVISION}" * (name == DEFAULT_ENCODER)


def fetch(name: str) -> Path:
    """The encoder's folder. The hub is asked only when the files are not on disk."""
    if Path(name).is_dir():
        return Path(name)
    from huggingface_hub.constants import HF_HUB_CACHE

    revision = _REVISION if name == DEFAULT_ENCODER else None
    if revision:  # by the cache's documented layout, since the hub's client is slow to import
        folder = Path(HF_HUB_CACHE, f"models--{name.replace('/', '--')}", "snapshots", revision)
        if _is_whole(folder):
            return folder
    from huggingface_hub import snapshot_download
    from huggingface_hub.errors import HFValidationError, LocalEntryNotFoundError

    download = partial(snapshot_download, name, revision=revision, allow_patterns=list(_FILES))
    try:
        if _is_whole(folder := Path(download(local_files_only=True))):
            return folder
    except LocalEntryNotFoundError:
        pass
    except HFValidationError as error:
        raise KrpdsError(f"the sentence encoder {name!r} is neither a folder nor a hub name") from error
    try:
        return Path(download())
    except Exception as error:  # the hub's errors and its HTTP client's share no base class
        raise KrpdsError(
            f"could not download the sentence encoder {name} ({type(error).__name__}). With a connection to "
            f"huggingface.co, or HF_ENDPOINT set to a mirror, run `{_download_command(name)}`"
        ) from error


def _is_whole(folder: Path) -> bool:
    return all((folder / file).is_file() for file in _FILES)


def _network(folder: Path) -> Network:
    if has_usual_shape(folder):
        return OnnxBert(folder)
    with extra_needed(f"{folder}: a sentence encoder of another shape"):
        from krpds.research.networks.encoder import TorchEncoder

    return TorchEncoder(folder)


class SentenceEncoder:
    """Encodes a text as one state per token; its vector is their mean, as the encoder was trained."""

    def __init__(
        self,
        name: str = DEFAULT_ENCODER,
        cache_size: int | None = 8192,
        network: Callable[[Path], Network] = _network,
    ) -> None:
        folder = fetch(name)
        try:
            self._network = network(folder)
        except KrpdsError:
            raise
        except Exception as error:  # tokenizers raises a bare Exception
            remedy = f"run `{_download_command(name)} --force-download`"
            raise KrpdsError(
                f"{folder}: cannot load the sentence encoder ({error}). If a file is cut short or damaged, "
                + ("copy the folder again" if Path(name).is_dir() else remedy)
            ) from error
        self.width: int = self._network.embeddings([0]).shape[1]
        self.states_by_text: OrderedDict[str, States] = OrderedDict()
        self._cache_size = cache_size
        # For threads that share the cache: hold it from `encode` to the last read.
        self.lock = threading.Lock()
        self.tokens = lru_cache(cache_size)(self._network.tokens)
        self.vector = lru_cache(cache_size)(self._vector)
        self.word_vector = lru_cache(cache_size)(self._word_vector)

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

    def roughly_like(self, words: Iterable[str], names: Sequence[str]) -> Vector:
        """How near each name is to a message's two nearest words. It takes no encoder pass."""
        said = np.stack([self.word_vector(word) for word in (*dict.fromkeys(words), "", "")])
        cosines = np.stack([self.word_vector(name) for name in names]) @ said.T
        likeness: Vector = np.sort(cosines, 1)[:, -2:].mean(1)
        return likeness

    def embeddings(self, ids: Sequence[int]) -> Vector:
        """The encoder's input embeddings, which know a token's identity but not its context."""
        return self._network.embeddings(ids)

    def _vector(self, texts: tuple[str, ...]) -> Vector:
        """The mean direction of some texts; zero for none."""
        vectors = [_unit(self.states(text).mean(0, dtype=np.float32)) for text in texts]
        return _unit(np.sum(vectors, 0)) if vectors else np.zeros(self.width, np.float32)

    def _word_vector(self, text: str) -> Vector:
        """A name's vector from its input embeddings alone, which takes no encoder pass."""
        return _unit(self.embeddings(self.tokens(text[:60]).ids[1:-1]).sum(0))


@cache
def shared_encoder(name: str) -> SentenceEncoder:
    """One copy for all the bots of a process."""
    return SentenceEncoder(name)


def _unit(vector: Vector) -> Vector:
    unit: Vector = vector / (np.linalg.norm(vector) + np.float32(1e-6))
    return unit
