"""What it is for a text to hold some words, whether an index or a query asks."""

from functools import lru_cache

from krpds.text.keys import has_han, key
from krpds.text.tokens import RUN, ascii_stems, stem

_BREAK = " · "  # a Chinese phrase does not run over punctuation


@lru_cache(maxsize=100_000)
def _term(run: str) -> str:
    """A word's stem, or the characters of a Chinese run with spaces between them."""
    return " ".join(key(run)) if has_han(run) else stem(key(run))


def cut(text: str) -> str:
    """A text's terms, as the index reads them."""
    if text.isascii():
        return ascii_stems(text)
    return (_BREAK if has_han(text) else " ").join(map(_term, RUN.findall(text)))


@lru_cache(maxsize=1024)
def terms(words: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, map(_term, RUN.findall(words)))))


def holds_words(text: object, words: object) -> bool:
    """Whether each word is in the text, whole, in any case, accent or number; for Chinese, as a substring."""
    if not isinstance(text, str) or not isinstance(words, str) or not (wanted := terms(words)):
        return False
    if text.isascii() and not all(map(text.lower().__contains__, wanted)):
        return False
    held = f" {cut(text)} "
    return all(f" {term} " in held for term in wanted)
