"""The phrase lists of en.toml and zh.toml, and the choices that they hold."""

import re
import tomllib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from random import Random

from krpds.plan import Language

_SIGN = re.compile(r"(?<=[\w.] )[<>](?==?#?(?:\}| \.))|^>")  # compares, and so opens no choice
_HIDDEN = str.maketrans("<>", "‹›")
_SHOWN = str.maketrans("‹›", "<>")
_CHOICE = re.compile(r"<([^<>]*/[^<>]*)>")
_RULE = re.compile(r"<(\w+)>")


@cache
def phrases(language: Language) -> dict[str, list[str]]:
    lists = tomllib.loads((Path(__file__).parent / f"{language}.toml").read_text(encoding="utf-8"))
    return {
        name: [_SIGN.sub(lambda sign: sign[0].translate(_HIDDEN), one) for one in re.split(r"[|\n]", text)]
        for name, text in lists.items()
    }


def expanded(text: str, random: Random, rule: Callable[[str], str]) -> str:
    """With each <a/b> chosen, and each <name> replaced by what `rule` gives for it."""
    text = _RULE.sub(r"⟨\1⟩", text)
    count = 1
    while count:
        text, count = _CHOICE.subn(lambda found: random.choice(found[1].split("/")), text)
    return re.sub(r"⟨(\w+)⟩", lambda found: rule(found[1]), text)


def with_signs(text: str) -> str:
    return text.translate(_SHOWN)


def phrase(name: str, language: Language, random: Random) -> str:
    """One of a list that holds no columns."""
    text = random.choice(phrases(language)[name])
    return expanded(text, random, lambda inner: phrase(inner, language, random))
