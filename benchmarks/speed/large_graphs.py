"""Invented graphs of any size and one shape, with questions whose answers are known.

Of 1,000,000 triples, 500,000 describe 100,000 named clinics; 400,000 describe 200,000 warehouses whose names
differ only in a number; one hub has 100,000 edges out, and another has 100,000 in.
A table of 1,000,000 facts has 100,000 orders with ten columns besides their id.
"""

import csv
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from random import Random
from typing import NamedTuple

HUB_OUT, HUB_IN = "Meridian Health Network", "Northgate Logistics"
_SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]
_KINDS = ("Clinic", "Surgery", "Practice", "Health Centre")
CITIES = "Leeds York Bath Derby Exeter Hull Luton Oxford Perth Truro Wells Ripon".split()
STATUSES = ("shipped", "pending", "cancelled", "returned")
_ASKED = 60  # questions of each kind


class Question(NamedTuple):
    kind: str
    text: str
    fact: tuple[str | None, str, str | None]  # what every fact of the reply must be; None is any


def write_graph(path: Path, triples: int) -> list[Question]:
    random = Random(triples)
    clinics = [f"{word} {random.choice(_KINDS)}" for word in _words(random, triples // 10)]
    warehouses = [f"Warehouse {number}" for number in range(1, triples // 5 + 1)]
    asked = []
    for number in range(_ASKED):
        relation = ("phone", "address", "manager")[number % 3]
        asked += [
            ("named", random.choice(clinics), relation),
            ("numbered", random.choice(warehouses), "phone"),
        ]
    tails = dict.fromkeys((head, relation) for _, head, relation in asked)
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(("head", "relation", "tail"))
        for row in _rows(random, clinics, warehouses):
            writer.writerow(row)
            if row[:2] in tails:
                tails[row[:2]] = row[2]
    return [
        *(Question(k, f"What is the {r} of {head}?", (head, r, tails[head, r])) for k, head, r in asked),
        *_HUB_QUESTIONS * (_ASKED // len(_HUB_QUESTIONS)),
    ]


def write_orders(path: Path, facts: int) -> None:
    random = Random(facts)
    people, products = _words(random, 2000), _words(random, 300)
    with path.open("w", newline="", encoding="utf-8") as file:
        file.write("order_id,customer,product,city,status,channel,quantity,price,weight,date,phone\n")
        for number in range(facts // 10):
            cells = (
                100_001 + number,
                " ".join(random.sample(people, 2)),
                *map(random.choice, (products, CITIES, STATUSES, ("web", "shop", "post"))),
                random.randint(1, 20),
                f"{random.uniform(1, 500):.2f}",
                f"{random.randint(1, 900)} kg",
                f"{random.randint(2015, 2024)}-{random.randint(1, 12):02}-{random.randint(1, 28):02}",
                f"0{random.randint(10_000, 99_999)}-{random.randint(1000, 9999)}",
            )
            file.write(",".join(map(str, cells)) + "\n")


def write_wide(path: Path, columns: int) -> list[Question]:
    """Of 200 machines, with figures in two columns out of three and words in the third."""
    random = Random(columns)
    parts = "motor pump valve fan belt filter tank pipe drum blade door frame wheel cable lamp".split()
    parts += "shaft gear panel hose nozzle brake spring seal chain rotor".split()
    aspects = (
        "weight length colour width height maker price age grade speed power finish depth volume".split()
    )
    aspects += "origin pressure torque coating voltage lifetime".split()
    headings = [" ".join(pair) for pair in product(parts, aspects)][:columns]
    worded = {"colour", "maker", "grade", "finish", "origin", "coating"}
    words = {heading: _words(random, 12) for heading in headings if heading.split()[1] in worded}
    names = [f"{word} Press" for word in _words(random, 200)]
    rows = [
        [n, *(random.choice(words[h]) if h in words else str(random.randint(1, 999)) for h in headings)]
        for n in names
    ]
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([("name", *headings), *rows])
    facts = [
        (names[7], h, rows[7][1 + headings.index(h)]) for h in ("pump weight", "valve colour", "motor price")
    ]
    return [Question("wide", f"What is the {fact[1]} of {fact[0]}?", fact) for fact in facts]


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
    numbers = random.sample(range(10**8, 10**9), len(clinics) + len(warehouses))
    phones = (f"0{number // 10_000}-{number % 10_000:04}" for number in numbers)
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
