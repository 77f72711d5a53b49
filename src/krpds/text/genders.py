"""The pronoun that a message uses, and the one that a noun for a relative calls for."""

import re

_PRONOUNS = {
    "he": re.compile(r"\b(?:he|him|his)\b|(?<![其吉])他(?![们家])", re.IGNORECASE),
    "she": re.compile(r"\b(?:she|her)\b|她(?!们)", re.IGNORECASE),
    "it": re.compile(r"\b(?:it|its)\b|(?<!其)它", re.IGNORECASE),
}
_NOUNS = {
    "he": re.compile(r"(?:\b(?:husband|father|brother|son)|丈夫|父亲|儿子|哥哥|弟弟)$", re.IGNORECASE),
    "she": re.compile(r"(?:\b(?:wife|mother|sister|daughter)|妻子|母亲|女儿|姐姐|妹妹)$", re.IGNORECASE),
}


def gender_of_pronouns(text: str) -> str:
    """One of "he", "she" and "it"; nothing if there is none, or if two people are meant."""
    found = [gender for gender, pronouns in _PRONOUNS.items() if pronouns.search(text)]
    return found[0] if found and found[:2] != ["he", "she"] else ""


def gender_of_noun(heading: str) -> str:
    return next((gender for gender, nouns in _NOUNS.items() if nouns.search(heading.replace("_", " "))), "")
