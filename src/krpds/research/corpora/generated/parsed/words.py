"""What a user calls a table or a column, and which words of a phrase carry its meaning."""

import re
from functools import cache
from random import Random

from krpds.plan import Language
from krpds.research.corpora.generated.parsed.phrases import phrases
from krpds.research.corpora.generated.scene import Column, Sheet
from krpds.store.inference.headings import singular
from krpds.text.keys import has_han, relation_words

_NO_NOUN = re.compile(r"(?:[a-z]{2}ed|\b(?:by|to|at|on|in|of|from|since|id))$|[?#/(]")
_TITLE = re.compile(r"[A-Z][a-z]{2,}(?: \w+)*")


def singular_noun(noun: str) -> str:
    *before, last = relation_words(noun).split() or [noun]
    return " ".join([*before, singular(last)])


def table_word(sheet: Sheet, language: Language, random: Random) -> str:
    nouns = [noun for noun in sheet.nouns if has_han(noun) == (language == "zh")] or list(sheet.nouns)
    return relation_words(random.choice([*nouns, nouns[0]]))


def column_word(column: Column, heading: str, language: Language, random: Random) -> str:
    """The heading that the file has, or another word for the column."""
    others = _nouns(column, language)
    saved = _spoken(heading)
    same_language = bool(heading) and has_han(heading) == (language == "zh")
    if not others or (same_language and random.random() < (0.4 if saved in others else 0.15)):
        return saved or _spoken(column.headings[0])
    return random.choice(others)


def _spoken(heading: str) -> str:
    words = re.sub(r"\s*[(（].*|[\[\]{}<>?#%$]", "", relation_words(heading)).strip()
    return re.sub(r"(?i)^is |(?<=..) id$|^是否", "", words)


def _nouns(column: Column, language: Language) -> list[str]:
    def natural(heading: str) -> bool:
        words = _spoken(heading)
        if language == "zh" or heading in (column.headings[0], column.headings[-1]):
            return True
        whole = _TITLE.fullmatch(heading) or all(len(word) > 3 for word in words.split())
        return bool(whole) and not heading.isupper() and not _NO_NOUN.search(words.lower())

    given = [*column.words.get("nouns", ()), *filter(natural, column.headings)]
    return [word for word in map(_spoken, given) if word and has_han(word) == (language == "zh")]


@cache
def _ends() -> tuple[re.Pattern[str], re.Pattern[str]]:
    english = "|".join(phrases("en")["function_words"])
    chinese = "|".join(sorted(filter(None, phrases("zh")["function_words"]), key=len, reverse=True))
    word = rf"\W|\b(?:{english})\b|{chinese}"
    return re.compile(rf"(?:{word})*+", re.IGNORECASE), re.compile(rf"(?:{word})*+$", re.IGNORECASE)


@cache
def trimmed(text: str) -> tuple[str, str, str]:
    """The function words before a phrase's meaning, the meaning, and those after it."""
    opening, closing = _ends()
    start = found.end() if (found := opening.match(text)) else 0
    end = found.start() if (found := closing.search(text, start)) else len(text)
    return text[:start], text[start:end], text[end:]
