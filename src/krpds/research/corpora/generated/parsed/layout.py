"""Choose how a scene is saved this time: its tables, their columns and what all are called."""

import re
from dataclasses import dataclass, replace
from random import Random

from krpds.plan import Language
from krpds.research.corpora.generated.parsed.phrases import phrase, phrases
from krpds.research.corpora.generated.parsed.sources import other_language
from krpds.research.corpora.generated.parsed.words import singular_noun
from krpds.research.corpora.generated.scene import Column, Scene, Sheet
from krpds.text.keys import has_han, key, relation_words

FOREIGN = "foreign_"  # begins the id of a column that has nothing to do with its scene
_STYLES = {"plain": 30, "any": 40, "title": 12, "cryptic": 10, "foreign": 8}
_NUMBER = re.compile(r"[^\w@#]*\[\d+-\d+\][^\[@]*")
_CLUTTER = ("[1-9]", "@@##", "####", "A|B|C", "[100-999]", "[1-9000]", "[1-9000]", "@#@#@#")


@dataclass(frozen=True)
class Layout:
    scene: Scene  # with any columns that were added to it
    tables: dict[str, str]  # the names of the sheets that are saved
    headings: dict[str, dict[str, str]]  # by sheet, of the columns that are saved
    name_headings: dict[str, str]
    as_triples: bool
    written: bool  # as a scene, and not put together from a domain or a pair of directions


def lay_out(scene: Scene, strangers: list[Scene], random: Random) -> Layout:
    """`strangers` may lend columns to a wide table."""
    [style] = random.choices(list(_STYLES), list(_STYLES.values()))
    language = other_language(scene.language) if style == "foreign" else scene.language
    main = next(iter(scene.sheets.values()))
    scene = replace(scene, sheets={**scene.sheets, main.id: _widened(main, scene, strangers, random)})
    sheets = list(scene.sheets.values())[: 1 if random.random() < 0.18 else None]
    kept = random.choice([0.6, 0.75, 0.85, 0.9, 1.0, 1.0])
    tables, headings, name_headings = dict[str, str](), dict[str, dict[str, str]](), dict[str, str]()
    for sheet in sheets:
        noun = sheet.nouns[-1] if style == "foreign" else random.choice([*sheet.nouns[:-1], sheet.nouns[0]])
        if len(sheets) == 1 and random.random() < 0.25:
            tables[sheet.id] = phrase("blank_tables", language, random) + random.choice(["", "", "1", "2"])
        else:
            tables[sheet.id] = noun.title() if style == "title" else noun
        coded = bool(sheet.names) and "#" in sheet.names[0]
        use = "code_headings" if coded else "name_headings_person" if sheet.of_people else "name_headings"
        name_headings[sheet.id] = phrase(use, language, random).replace("%k", singular_noun(noun))
        taken, headings[sheet.id] = {key(name_headings[sheet.id])}, {}
        for place, column in enumerate(sheet.columns.values()):
            heading = _heading(column, style, random)
            needed = place < (1 if sheet.names else 3) or (column.target and random.random() < 0.7)
            if (needed or random.random() < kept) and key(heading) not in taken:
                taken.add(key(heading))
                headings[sheet.id][column.id] = heading
    as_triples = all(sheet.names for sheet in sheets) and random.random() < (0.15 if strangers else 0.5)
    return Layout(scene, tables, headings, name_headings, as_triples, bool(strangers))


def _heading(column: Column, style: str, random: Random) -> str:
    own = column.headings[:-1] or column.headings
    if style == "foreign":
        return column.headings[-1]
    if style == "cryptic":
        return random.choice(own[-2:])
    heading = own[0] if style != "any" and random.random() < 0.75 else random.choice(own)
    return relation_words(heading).title() if style == "title" and not has_han(heading) else heading


def _widened(sheet: Sheet, scene: Scene, strangers: list[Scene], random: Random) -> Sheet:
    near = _near_columns(sheet, scene, random) if random.random() < 0.25 else []
    foreign = _borrowed(scene, strangers, random) if random.random() < 0.12 else []
    for _ in range(random.randint(1, 6) if random.random() < 0.15 else 0):
        heading = phrase("clutter", scene.language, random)
        foreign.append(Column("", (heading, heading), tuple(random.choice(_CLUTTER).split("|"))))
    added = {f"near_{number}": column for number, column in enumerate(near)}
    added |= {f"{FOREIGN}{number}": column for number, column in enumerate(foreign)}
    return replace(sheet, columns={**sheet.columns, **{id_: replace(c, id=id_) for id_, c in added.items()}})


def _near_columns(sheet: Sheet, scene: Scene, random: Random) -> list[Column]:
    """Such as "previous salary" beside "salary", or a column for each year."""
    plain = [c for c in sheet.columns.values() if c.values and not c.prose and c.values != ("<flag>",)]
    found = []
    for column in random.sample(plain, min(len(plain), random.randint(1, 2))):
        numeric = bool(_NUMBER.fullmatch(column.values[0]))
        if re.search(r"\d", column.headings[0]):
            continue
        noun = relation_words(column.headings[0])
        if numeric and random.random() < 0.5:
            found += _yearly_columns(column, noun, scene.language, random)
        else:
            heading = phrase("near_number" if numeric else "near_other", scene.language, random).replace(
                "%h", noun
            )
            found.append(Column("", (heading, heading), column.values, many=column.many))
    return found


def _yearly_columns(column: Column, noun: str, language: Language, random: Random) -> list[Column]:
    forms = [form.replace("%h", noun) for form in phrases(language)["in_year"]]
    form, first = random.choice(forms[:2]), random.randint(2015, 2022)
    return [
        Column(
            "",
            (form.replace("%y", year),) * 2,
            column.values,
            words={"nouns": [said.replace("%y", year) for said in forms]},
        )
        for year in map(str, range(first, first + random.randint(2, 5)))
    ]


def _borrowed(scene: Scene, strangers: list[Scene], random: Random) -> list[Column]:
    """Only those that share no word with the scene, so that they answer none of its questions."""
    own = [heading for s in scene.sheets.values() for c in s.columns.values() for heading in c.headings]
    asked = [line.source for lines in scene.conversations for line in lines]
    text = relation_words(" ".join(own)).lower() + " ".join(asked).lower()
    lent = [
        c
        for s in random.sample(strangers, min(3, len(strangers)))
        for t in s.sheets.values()
        for c in t.columns.values()
    ]
    return [
        column
        for column in lent
        if column.values
        and not any(
            word in text
            for heading in column.headings
            for word in re.findall(r"[a-z]{3,}|[^\x00-\x7f]{2}", relation_words(heading).lower())
        )
    ][: random.randint(4, 20)]
