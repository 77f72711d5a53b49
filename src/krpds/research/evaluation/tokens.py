"""The units that BLEU and Distinct count. Scores over different units cannot be compared."""

import logging
from collections.abc import Callable
from enum import StrEnum

from krpds.errors import KrpdsError

WORDPIECE_MODEL = "google-bert/bert-base-chinese"
Splitter = Callable[[str], list[str]]


class Tokens(StrEnum):
    CHAR = "char"
    WORD = "word"
    JIEBA = "jieba"
    WORDPIECE = "wordpiece"


def splitter(tokens: Tokens) -> Splitter:
    """White space is never a token."""
    if tokens == Tokens.JIEBA:
        return _jieba()
    if tokens == Tokens.WORDPIECE:
        return _wordpieces()
    return str.split if tokens == Tokens.WORD else lambda text: list("".join(text.split()))


def _jieba() -> Splitter:
    try:
        import jieba
    except ImportError as error:
        raise KrpdsError("jieba tokens need the jieba extra: pip install 'krpds[jieba]'") from error
    jieba.setLogLevel(logging.WARNING)
    return lambda text: [word for word in jieba.cut(text) if word.strip()]


def _wordpieces() -> Splitter:
    from tokenizers import Tokenizer

    try:
        tokenizer = Tokenizer.from_pretrained(WORDPIECE_MODEL)
    except Exception as error:  # the hub's errors and its HTTP client's share no base class
        raise KrpdsError(
            f"could not download the tokenizer of {WORDPIECE_MODEL} ({type(error).__name__}); "
            "connect to huggingface.co, or set HF_ENDPOINT to a mirror"
        ) from error
    return lambda text: list(tokenizer.encode(text, add_special_tokens=False).tokens)
