"""The one error that users are meant to see."""

from collections.abc import Iterator
from contextlib import contextmanager

_OF_TRAIN_EXTRA = {"accelerate", "nltk", "onnx", "sqlglot", "torch", "transformers"}


class KrpdsError(ValueError):
    """Bad input or a missing resource. The message is one line that names the place and the cause."""


@contextmanager
def extra_needed(purpose: str) -> Iterator[None]:
    """Name the train extra if the block imports one of its packages, and that is not installed."""
    try:
        yield
    except ModuleNotFoundError as error:
        if (package := str(error.name).partition(".")[0]) not in _OF_TRAIN_EXTRA:
            raise
        raise KrpdsError(f"{purpose} needs {package}: pip install 'krpds[train]'") from error


class Unavailable(KrpdsError):
    """A live database cannot be asked. The same request may succeed later."""
