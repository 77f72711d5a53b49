"""Score a study's variants on the same turns, each with its paired difference from the first."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from krpds.linking.linker import Linker
from krpds.plan import Draft, Plan
from krpds.reasoning.decision import Decision
from krpds.reply import Reply
from krpds.research.evaluation.dialogues import VALUE_RELATIONS, has_question_mark
from krpds.research.evaluation.intervals import Interval, Share, bootstrap, share
from krpds.research.evaluation.metrics import TextScores, score_texts
from krpds.research.evaluation.running import Record, as_messages, bare, with_progress
from krpds.research.evaluation.situations import Situation
from krpds.research.evaluation.stated import ValueReader, is_gold_path
from krpds.store import Graph
from krpds.verification.focus import Asked
from krpds.verification.verifier import Verifier
from krpds.wording.decoder.model import Decoder
from krpds.wording.drafts import drafts
from krpds.wording.plainly import plain_verifier

Outcomes = list[tuple[int, bool]]  # each with the number of its dialogue
Measures = dict[str, Outcomes]
STANDINGS = ("last_named", "named_earlier", "by_a_hop", "out_of_reach")


@dataclass(frozen=True)
class Compared:
    share: Share
    difference: float | None  # from the first variant, in points
    difference_interval: Interval | None


@dataclass(frozen=True)
class Wording:
    shares: dict[str, Compared]
    text: TextScores


class _Worded(NamedTuple):
    text: str
    by_decoder: bool
    changed: bool


def compare(variants: Mapping[str, Measures]) -> dict[str, dict[str, Compared]]:
    first = next(iter(variants.values()))
    return {
        variant: {name: _compared(outcomes, first[name]) for name, outcomes in measures.items()}
        for variant, measures in variants.items()
    }


def _compared(outcomes: Outcomes, base: Outcomes) -> Compared:
    """Both are scored on each resample of the dialogues, so that what they share cancels out."""
    if outcomes is base or not outcomes or not base:
        return Compared(share(outcomes), None, None)

    def difference(sums: Sequence[int]) -> float:
        return 100 * (sums[0] / max(1, sums[1]) - sums[2] / max(1, sums[3]))

    rows: list[tuple[Hashable, Sequence[int]]] = [(n, (int(outcome), 1, 0, 0)) for n, outcome in outcomes]
    rows += [(number, (0, 0, int(outcome), 1)) for number, outcome in base]
    sums = [sum(column) for column in zip(*(counts for _, counts in rows), strict=True)]
    return Compared(share(outcomes), difference(sums), bootstrap(rows, difference))


def selection_measures(situations: Sequence[Situation], decisions: Sequence[Decision]) -> Measures:
    """Hit@1 and path accuracy as `krpds eval` has them, and Hit@1 by where the gold entity stands."""
    measures: Measures = {name: [] for name in ("hit_at_1", "value_questions", "path_accuracy", *STANDINGS)}
    for situation, decision in zip(situations, decisions, strict=True):
        number, dialogue, turn, _, _ = situation
        if not (gold := situation.gold):
            continue
        hit = any(bare(candidate) in gold for candidate in decision.candidates()[:1])
        asked = has_question_mark(dialogue.texts[turn - 1]) and gold[0][1] in VALUE_RELATIONS
        for name in ("hit_at_1", standing(situation), *["value_questions"] * asked):
            measures[name].append((number, hit))
        for fact in decision.plan("zh").facts[:1]:
            path = [hop.bare for hop in (fact.lead_in, *(step.triple for step in fact.steps)) if hop]
            measures["path_accuracy"].append((number, is_gold_path(path, dialogue.gold[: turn + 1])))
    return measures


def standing(situation: Situation) -> str:
    """Where the nearest of the turn's gold entities stands in the text before it."""
    heads = {head for head, _, _ in situation.gold}
    named = [m.names for turn in situation.linked for m in turn.mentions if m.is_entity and not m.weak]
    if named and heads.intersection(named[-1]):
        return "last_named"
    if any(map(heads.intersection, named)):
        return "named_earlier"
    reached = {option.walk[-1].triple.head for option in situation.scene.options}
    return "by_a_hop" if heads & reached else "out_of_reach"


def score_wordings(
    situations: Sequence[Situation],
    decisions: Sequence[Decision],
    decoders: Mapping[str, Decoder],
    graph: Graph,
    labels: Mapping[str, object],
) -> dict[str, Wording]:
    """Each decoder's drafts of the same plans, with the verifier and then without."""
    verifier, reader = plain_verifier(graph, Linker(graph)), ValueReader(graph)
    plans = [decision.plan("zh") for decision in decisions]
    replies: dict[str, Sequence[_Worded]] = {}
    for name, decoder in decoders.items():
        turns = zip(with_progress(situations, name), plans, strict=True)
        pairs = [_word(situation, plan, decoder, verifier, graph) for situation, plan in turns]
        replies[f"{name}, verifier"], replies[f"{name}, no verifier"] = zip(*pairs, strict=True)
    shares = compare({name: _wording_measures(situations, said, reader) for name, said in replies.items()})
    references = [situation.dialogue.texts[situation.turn] for situation in situations]
    numbers = [situation.number for situation in situations]
    return {
        name: Wording(
            shares[name],
            score_texts(references, [one.text for one in said], dialogues=numbers, labels=labels),
        )
        for name, said in replies.items()
    }


def _word(
    situation: Situation, plan: Plan, decoder: Decoder, verifier: Verifier, graph: Graph
) -> tuple[_Worded, _Worded]:
    """The reply with the verifier, and the first draft, which is the reply without it."""
    turns = situation.dialogue.context(situation.turn)
    every = list(drafts(plan, turns, "companion", graph, decoder, situation.linked))
    text, by_decoder = _verified(every, plan, situation, verifier), len(every) > 1
    return _Worded(text, by_decoder, text != every[0].text), _Worded(every[0].text, by_decoder, False)


def _verified(every: Sequence[Draft], plan: Plan, situation: Situation, verifier: Verifier) -> str:
    """A bot says the first draft that passes. One that marks no quotation is mended as anyone's would be."""
    if plan.facts and not every[0].quoted:
        return verifier.check(
            situation.linked, every[0].text, Asked(tuple(fact.triple for fact in plan.facts))
        ).text
    for draft in every:
        if (verdict := verifier.check_draft(situation.linked, draft)).ok:
            break
    return verdict.text


def _wording_measures(
    situations: Sequence[Situation], said: Sequence[_Worded], reader: ValueReader
) -> Measures:
    turns = list(zip(situations, said, strict=True))
    values = [
        (s.number, value) for s, one in turns if s.gold for value in reader.values(_record(s, one.text))
    ]
    return {
        "wrong_values": [(number, value.wrong) for number, value in values],
        "unfounded_values": [(number, value.unfounded) for number, value in values],
        "changed": [(situation.number, one.changed) for situation, one in turns],
        "by_decoder": [(situation.number, one.by_decoder) for situation, one in turns],
    }


def _record(situation: Situation, text: str) -> Record:
    context = as_messages(situation.dialogue.context(situation.turn))
    return Record("", context, "", situation.gold, Reply(text, "chat"), None)
