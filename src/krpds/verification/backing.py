"""Find the stored value, if any, that backs a figure of the draft."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from krpds.store import Triple
from krpds.text.clauses import Clause
from krpds.values.figure import Figure
from krpds.verification.agreement import agrees, contains
from krpds.verification.cues import Words, other_matter, range_end
from krpds.verification.scene import Scene
from krpds.verification.sheets import Match, Stored

_SHUT = re.compile(r"clos|shut|except|n[o'’]t open|闭|休|不.{0,2}开|除外|关门|停业", re.IGNORECASE)


@dataclass(frozen=True)
class Setting:
    """A figure with the words around it."""

    figure: Figure
    clause: Clause
    subjects: tuple[str, ...]
    pinned: bool  # the clause itself names the subjects
    before: str
    after: str
    words: Words
    label: Words
    spelled: frozenset[str]  # the relations whose names are written out beside it
    hint: frozenset[str]  # the relations of the stored value that the figure is part of

    @property
    def around(self) -> str:
        return f"{self.before} {self.after}"

    @cached_property
    def end(self) -> str:
        """Of a range, if the words give the figure as only one."""
        return range_end(self.before, self.after)

    @cached_property
    def unplaced(self) -> Figure:
        return self.figure.unplaced


def match_of(scene: Scene, setting: Setting, entity: str, relation: str) -> Match:
    end = setting.end
    if not end and setting.figure.kind == "time" and relation not in scene.answered:
        end = scene.focus.end
    return scene.sheets.match(entity, relation, setting.unplaced, end)


def find_backing(scene: Scene, setting: Setting, entity: str, relation: str, match: Match) -> Triple | None:
    figure, sheet = setting.figure, scene.sheets.of(entity)
    stored, (_, agreeing, own, theirs) = sheet.figures.get(relation, []), match
    if relation in sheet.cut and not agreeing:
        whole = scene.graph.between(entity, scene.text[figure.start : figure.end])
        if late := next((triple for triple in whole if triple.relation == relation), None):
            return late
    if figure.kind == "days":
        return _days_backing(scene, setting, stored)
    if figure.kind == "address":
        return scene.sheets.addresses(entity, figure.parts).get(relation)
    if not agreeing:
        return _loose_backing(scene, setting, stored)
    if relation in scene.graph.passage_relations:
        return max(agreeing, key=lambda item: len(item.label & setting.label)).triple
    if setting.label & (theirs - own) - {"#price", "#open"} and not setting.label & (own - theirs):
        return None  # the winter price, given for the summer
    special = all(not item.first and (item.figure.is_free or "#reduced" in item.label) for item in agreeing)
    around = setting.label | scene.focus.question
    if (
        figure.kind == "money"
        and special
        and relation not in scene.answered
        and not around & (own - {"#price"})
    ):
        return None  # "free", where only children go free
    return max(agreeing, key=lambda item: len(item.label & setting.label)).triple


def _loose_backing(scene: Scene, setting: Setting, stored: Sequence[Stored]) -> Triple | None:
    """A piece of a stored figure, such as a house number, or the user's own time within the hours."""
    figure = setting.figure
    if figure.kind not in ("time", "number", "count", "ordinal"):
        return None
    for item in stored:
        other = item.figure
        if (
            figure.kind == "time" == other.kind
            and not figure.is_range
            and other.low < figure.low < other.high
        ):
            if is_echo(scene, figure) and not re.search(r"opens|closes|until|[开关]门", setting.around):
                return item.triple
        elif (
            figure.kind in ("number", "count")
            and other.kind == "number"
            and other.low <= figure.low <= figure.high <= other.high
        ):
            if not figure.is_range and other_matter(setting.around, item.triple.relation):
                return item.triple  # "good with 4 players", of 2-5
        elif other.kind in ("address", "code") and figure.kind != "time":
            digits = re.sub(r"\D", "", scene.text[figure.start : figure.end])
            if any(contains(part, digits) for part in other.parts):
                return item.triple
    return None


def _days_backing(scene: Scene, setting: Setting, stored: Sequence[Stored]) -> Triple | None:
    """Days agree if they are open, or shut, in both texts."""
    days = {True: set[str](), False: set[str]()}
    listed = [item for item in stored if item.figure.kind == "days"]
    for item in listed:
        days[is_shut(item.triple.tail, item.figure)].update(item.figure.parts)
    if not listed:
        return None
    claimed = set(setting.figure.parts)
    if any(item.figure.parts == setting.figure.parts for item in listed) and len(claimed) > 1:
        return listed[0].triple
    # Under a relation such as "closed on", the stored days are the shut ones already.
    if is_shut(scene.text, setting.figure) and not _SHUT.search(listed[0].triple.relation):
        holds = claimed <= days[True] or (bool(days[False]) and not claimed & days[False])
    elif not setting.figure.spelt:  # a range of days stands for the whole of them
        holds = claimed == days[False] or (not days[False] and not claimed & days[True])
    else:
        holds = claimed <= days[False] or (
            not days[False] and (len(claimed) == 7 or not claimed & days[True])
        )
    return listed[0].triple if holds else None


def is_shut(text: str, days: Figure) -> bool:
    before = re.split(r"[;；,，。.(（]|\d", text[max(0, days.start - 24) : days.start])[-1]
    after = re.split(r"[;；,，。.)）]|\d|\b(?:and|but|except)\b", text[days.end : days.end + 24])[0]
    return _SHUT.search(before + after) is not None


def told_earlier(scene: Scene, setting: Setting) -> Triple | None:
    """The passage of an entity lately under discussion, if it has the figure among the same words."""
    for entity in scene.earlier[:6]:
        for relation in scene.sheets.of(entity).figures:
            if relation in scene.graph.passage_relations:
                for item in scene.sheets.match(entity, relation, setting.unplaced, "").agreeing:
                    if len(item.label & setting.label) >= 3:
                        return item.triple
    return None


def is_echo(scene: Scene, figure: Figure) -> bool:
    return any(agrees(figure, echo) or agrees(echo, figure) for echo in scene.focus.echoes)
