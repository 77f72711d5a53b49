"""Judge a figure: whose is it, of which relation, and does the graph agree?"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from krpds.store import Triple
from krpds.text.polarity import denies
from krpds.verification.agreement import fit
from krpds.verification.backing import Setting, find_backing, is_echo, is_shut, match_of, told_earlier
from krpds.verification.claim import Claim
from krpds.verification.cues import CUED, cue, name_words, other_matter
from krpds.verification.scene import Scene

_MARGIN = 0.12  # by which words must favour one relation over another
_ADDRESSEE = re.compile(r"\b(?:you|your|if|for)\b|[你您]|如果|要是", re.IGNORECASE)
_ANECDOTE = re.compile(
    r"\b(?:I|we|my|our)(?: \w+){0,3} (?:went|visited|saw|been|spent)\b|我.{0,6}[去看听玩][了过]"
)
_OPPOSITES = ({"#birth", "#death"}, {"#birth", "#found"}, {"#in", "#out"}, {"#height", "#weight"})


class _Option(NamedTuple):
    """A relation of an entity that the figure may be giving."""

    entity: str
    relation: str
    fit: float
    said: float  # how strongly the draft names the relation
    asked: float  # how strongly the question, the expected facts or the claim before do
    backing: Triple | None
    passage: bool

    @property
    def score(self) -> float:
        return 2 * self.said + self.asked + self.fit


def judge_figure(scene: Scene, setting: Setting) -> Claim | None:
    figure = setting.figure
    options = [option for entity in setting.subjects for option in _options(scene, setting, entity)]
    if not setting.pinned or not any(option.said >= CUED for option in options):
        taken = {option.relation for option in options}
        own = max((o.score for o in options if o.fit >= 0.9 and not o.passage), default=0.0)
        options += [
            option
            for entity in scene.others(setting.subjects)
            for option in _options(scene, setting, entity)
            if option.relation not in taken and option.score > own and _may_look_back(scene, setting, option)
        ]
    options.sort(key=lambda option: -option.score)
    backed = [option for option in options if option.backing]
    true = {option.relation for option in backed}
    rivals = [option for option in options if option.relation not in true and not option.passage]
    rival = next((option for option in rivals if _fits_well(option)), None)
    absent = _names_absent_relation(scene, setting, options)
    for option in backed:
        if option.backing and _stands(scene, setting, option, rival, absent):
            return Claim(figure.start, figure.end, "backed", option.entity, (option.backing,), figure)
    if not backed and (passage := told_earlier(scene, setting)):
        return Claim(figure.start, figure.end, "backed", passage.head, (passage,), figure)
    best = None if absent else rival if backed else max(rivals, key=lambda o: o.fit >= 0.5, default=None)
    if best and best.fit < 0.9 and max(best.said, best.asked) < CUED:
        best = None
    if not _claims(scene, setting, best, absent):
        return None
    if best is None:
        return Claim(figure.start, figure.end, "missing", next(iter(setting.subjects), ""), (), figure)
    triples = scene.graph.outgoing(best.entity)[best.relation]
    typed = scene.text[figure.start : min(setting.clause.end, figure.end + 20)]
    return Claim(figure.start, figure.end, "wrong", best.entity, scene.likeliest(triples, typed), figure)


def _options(scene: Scene, setting: Setting, entity: str) -> Iterator[_Option]:
    figure = setting.figure
    last = scene.claims[-1] if scene.claims else None
    for relation in scene.graph.outgoing(entity):
        passage = relation in scene.graph.passage_relations
        said = 0.0 if passage else cue(relation, setting.words) + 0.3 * (relation in setting.spelled)
        asked = cue(relation, scene.focus.question) + 0.5 * (relation in setting.hint)
        asked += 0.5 * any(t.head == entity and t.relation == relation for t in scene.focus.expected)
        if last and last.relation == relation and last.subject == entity and last.end > figure.start - 40:
            asked += 0.5
        match = match_of(scene, setting, entity, relation)
        form = match.fit
        if form < 0.9 and not passage and (form or max(said, asked) >= CUED):
            # This entity has "free", "dawn to dusk" or a bare number, where others have such figures.
            usual = scene.sheets.shape(relation).figures
            form = max(form, 0.9 * max((fit(figure, other) for other in usual), default=0.0))
        backing = find_backing(scene, setting, entity, relation, match)
        if (
            form
            or backing
            or (relation in setting.hint and not passage)
            or (said >= 0.9 and not figure.spelt)
        ):
            yield _Option(entity, relation, form, said, asked, backing, passage)


def _may_look_back(scene: Scene, setting: Setting, option: _Option) -> bool:
    """An earlier entity is not meant where the user has just asked this very thing of another."""
    asked_of_another = any(name in scene.focus.named for name in setting.subjects) and (
        cue(option.relation, scene.focus.question) >= CUED
    )
    if asked_of_another or setting.pinned:
        return False
    return max(option.said, option.asked) >= CUED or option.backing is not None or option.fit == 1


def _fits_well(option: _Option) -> bool:
    return option.fit >= 0.5 or (option.fit > 0 and option.said >= 0.9)


def _names_absent_relation(scene: Scene, setting: Setting, options: Sequence[_Option]) -> bool:
    """Whether the words name a relation that the subject lacks better than any that it has."""
    for words, held in (
        (setting.words, max((option.said for option in options), default=0.0)),
        (scene.focus.question, max((max(option.said, option.asked) for option in options), default=0.0)),
    ):
        for relation, strength in scene.sheets.relations_cued(words).items():
            shape = scene.sheets.shape(relation)
            usual = sum(fit(setting.figure, other) >= 0.9 for other in shape.figures)
            if not usual or shape.named or strength < held + 0.3 or held >= CUED:
                continue
            if words is setting.words or _is_bare_answer(scene, setting, relation):
                return True
    return False


def _is_bare_answer(scene: Scene, setting: Setting, relation: str) -> bool:
    return not scene.answered[relation] and not other_matter(setting.around, relation)


def _stands(scene: Scene, setting: Setting, backed: _Option, rival: _Option | None, absent: bool) -> bool:
    """Whether a stored figure is what the draft means, rather than another relation's value."""
    if backed.passage:
        relation = rival.relation if rival else ""
        if rival is None or max(rival.said, rival.asked) < CUED:
            return True
        return other_matter(setting.around, relation) > 0 or _passage_says(scene, setting, backed)
    if rival and rival.said >= CUED and rival.said > backed.said + _MARGIN:
        return rival.fit < backed.fit - 0.3 and backed.said >= CUED
    if backed.said >= CUED:
        return True
    notions = name_words(backed.relation)
    if absent or any(
        pair & notions and pair - notions and (pair - notions) <= setting.words for pair in _OPPOSITES
    ):
        return False
    asked = (
        rival is not None
        and rival.asked >= max(CUED, backed.asked + _MARGIN)
        and rival.fit >= backed.fit - 0.1
    )
    return not (rival and asked and _is_bare_answer(scene, setting, rival.relation))


def _passage_says(scene: Scene, setting: Setting, option: _Option) -> bool:
    match = scene.sheets.match(option.entity, option.relation, setting.unplaced, "")
    return not match.own.isdisjoint(setting.words)


def _claims(scene: Scene, setting: Setting, best: _Option | None, absent: bool) -> bool:
    """Whether a figure that the graph does not back asserts anything."""
    figure = setting.figure
    if figure.kind == "days":
        return best is not None and _days_claim(scene, setting, best)
    if denies(setting.before) or (figure.is_free and setting.before.endswith("不")):
        return False
    form, named = (best.fit, best.said >= CUED) if best else (0.0, False)
    direct = named or (best is not None and best.asked >= CUED)
    bare = best is not None and not other_matter(setting.around, best.relation)
    if is_echo(scene, figure):
        affirmed = form >= (0.5 if direct and figure.kind != "count" else 0.9) and (bare or named)
        return affirmed and not _ADDRESSEE.search(setting.before)
    if figure.is_free:
        return absent or (bare and (direct or form == 1))
    if _ANECDOTE.search(setting.before) and not (named and bare):
        return False
    answers = best is not None and form >= 0.5 and direct and _is_bare_answer(scene, setting, best.relation)
    if not (answers or absent or form >= 0.9) and _is_reckoned(scene, setting):
        return False
    if not figure.spelt or figure.kind == "money":
        return True
    if form < 0.5 or (figure.kind == "count" and form < 0.9 and not named):
        return absent and figure.low != 1
    return (direct and bare) or (figure.low != 1 and (named or (form == 1 and (bare or direct))))


def _is_reckoned(scene: Scene, setting: Setting) -> bool:
    """Whether a figure may be an age or a span of years, worked out from a stored date against today's."""
    figure = setting.figure
    rough = figure.kind == "number" and (figure.about or figure.above or figure.spelt) and figure.low < 110
    if not (rough or figure.kind == "age" or figure.unit == "year"):
        return False
    sheets = (scene.sheets.of(name) for name in (*setting.subjects, *scene.earlier[:3]))
    stored = (item.figure for sheet in sheets for items in sheet.figures.values() for item in items)
    return any(other.kind == "date" or other.is_year for other in stored)


def _days_claim(scene: Scene, setting: Setting, best: _Option) -> bool:
    stored = scene.sheets.of(best.entity).figures.get(best.relation, [])
    shut = is_shut(scene.text, setting.figure)
    if not any(item.figure.kind == "days" for item in stored):
        restricts = shut or (not setting.figure.spelt and len(setting.figure.parts) < 7)
        return restricts and (best.said >= CUED or best.asked >= CUED)
    if is_echo(scene, setting.figure) and _ADDRESSEE.search(setting.before):
        return False
    bare = not other_matter(setting.around, best.relation)
    return shut or not setting.figure.spelt or best.said >= CUED or (best.asked >= CUED and bare)
