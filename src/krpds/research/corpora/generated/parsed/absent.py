"""Names and values that a graph lacks."""

from random import Random

from krpds.plan import Language
from krpds.research.corpora.generated.markup import Slot
from krpds.research.corpora.generated.parsed.cells import TODAY
from krpds.research.corpora.generated.parsed.phrases import phrase
from krpds.research.corpora.generated.parsed.sample import Sample, Unfit
from krpds.research.corpora.generated.parsed.typed import typed_number
from krpds.text.keys import has_han
from krpds.values import spoken


def stranger(sample: Sample, table: str, slot: Slot, language: Language, random: Random) -> str:
    """For a slot whose column is there: a name or a value that no row has."""
    steps = sample.scene.follow(table, slot.path)
    route = sample.route(table, slot.path)
    sheet = sample.scene.sheets.get(steps[-1].target if steps else table)
    chance = random.random()
    if not sheet:
        if not route or route[-1].relation.type != "text":
            raise Unfit
        text = sample.inventor.stray_value(steps[-1].column)
        text = phrase("odd_before", language, random) if sample.knows(text) and chance < 0.3 else text
    elif not sheet.names:
        raise Unfit
    elif chance < (0.15 if sheet.of_people else 0.45):
        text = phrase("strangers", language, random)
    elif chance < 0.6 and not sheet.of_people and sheet.id in sample.kinds:
        name = random.choice(sample.rows[sample.kinds[sheet.id]]).name
        text = name + " " * (not has_han(name)) + phrase("variants", sample.scene.language, random)
    else:
        text = sample.inventor.new_name(sheet)
    if sample.knows(text.removeprefix("the ")):
        raise Unfit
    return text


def unsaved_value(sample: Sample, table: str, slot: Slot, language: Language, random: Random) -> str:
    """For a slot whose column was left out."""
    column = sample.scene.follow(table, slot.path)[-1].column
    if (
        column.target
        or slot.rival is not None
        or slot.op in ("open", "closed")
        or slot.form in ("year", "month")
    ):
        raise Unfit
    text = slot.words or sample.inventor.stray_value(column)
    if not slot.words and slot.op not in ("=", "!=") and not spoken.periods(text, TODAY):
        return typed_number(text, slot, language, random).text
    if sample.knows(text) or len(text) > 40:
        raise Unfit
    return text
