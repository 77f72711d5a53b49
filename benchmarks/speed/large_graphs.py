"""Invented graphs of any size and one shape, with questions whose answers are known.

Of 1,000,000 triples, 500,000 describe 100,000 named clinics; 400,000 describe 200,000 warehouses whose names
differ only in a number; one hub has 100,000 edges out, and another has 100,000 in.
"""

import csv
from collections.abc import Iterator
from pathlib import Path
from random import Random
from typing import NamedTuple

HUB_OUT, HUB_IN = "Meridian Health Network", "Northgate Logistics"
_SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]
_KINDS = ("Clinic", "Surgery", "Practice", "Health Centre")
_ASKED = 60  # questions of each kind


class Question(NamedTuple):
    kind: str
    text: str
    fact: tuple[str | None, str, str | None]  # what every fact of the reply must be; None is any


def write_graph(path: Path, triples: int) -> list[Question]:
    random = Random(triples)
    clinics = [f"{word} {random.choice(_KINDS)}" for word in _words(random, triples // 10)]
    warehouses = [f"Warehouse {number}" for number in range(1, triples // 5 + 1)]
    rows = list(_rows(random, clinics, warehouses))
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([("head", "relation", "tail"), *rows])

    single = {(head, relation): tail for head, relation, tail in rows}
    questions = []
    for number in range(_ASKED):
        relation = ("phone", "address", "manager")[number % 3]
        for kind, head, asked in (
            ("named", random.choice(clinics), relation),
            ("numbered", random.choice(warehouses), "phone"),
        ):
            questions.append(
                Question(kind, f"What is the {asked} of {head}?", (head, asked, single[head, asked]))
            )
        questions.append(_HUB_QUESTIONS[number % len(_HUB_QUESTIONS)])
    return questions


_HUB_QUESTIONS = (
    Question("hub", f"What is the phone of {HUB_OUT}?", (HUB_OUT, "phone", "555-0100")),
    Question("hub", f"What are the members of {HUB_OUT}?", (HUB_OUT, "member", None)),
    Question("hub", f"What is the phone of {HUB_IN}?", (HUB_IN, "phone", "555-0101")),
    Question("hub", f"Whose operator is {HUB_IN}?", (None, "operator", HUB_IN)),
)


def _words(random: Random, count: int) -> list[str]:
    words: dict[str, None] = {}
    while len(words) < count:
        words["".join(random.choices(_SYLLABLES, k=4)).title()] = None
    return list(words)


def _rows(random: Random, clinics: list[str], warehouses: list[str]) -> Iterator[tuple[str, str, str]]:
    phones = (
        f"0{number // 10_000}-{number % 10_000:04}" for number in random.sample(range(10**8, 10**9), 10**6)
    )
    streets, people = _words(random, 2000), _words(random, 2000)
    yield from ((HUB_OUT, "phone", "555-0100"), (HUB_IN, "phone", "555-0101"))
    for clinic in clinics:
        yield HUB_OUT, "member", clinic
        yield clinic, "phone", next(phones)
        yield clinic, "address", f"{random.randint(1, 999)} {random.choice(streets)} Road"
        yield clinic, "manager", " ".join(random.sample(people, 2))
        yield clinic, "opening hours", f"{random.randint(6, 10)}:00-{random.randint(16, 21)}:00"
        yield clinic, "nearby", random.choice(clinics)
    for number, warehouse in enumerate(warehouses):
        yield warehouse, "phone", next(phones)
        yield (
            (warehouse, "operator", HUB_IN) if number % 2 else (warehouse, "supplies", random.choice(clinics))
        )
