"""The wordings of a plan, best first. The plain one comes last, and always exists."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from krpds.linking.context import LinkedTurn
from krpds.messages import Turn
from krpds.plan import Choice, Draft, Plan, Quoted
from krpds.reply import Fact, Style
from krpds.store import Graph
from krpds.wording.offers import COMPANY
from krpds.wording.templates import word_plan

if TYPE_CHECKING:
    from krpds.wording.decoder.model import Decoder

_INVITATION = {"en": " What else would you like to know?", "zh": "你还想了解什么？"}


def drafts(
    plan: Plan,
    turns: Sequence[Turn],
    style: Style,
    graph: Graph,
    decoder: "Decoder",
    linked: Sequence[LinkedTurn],
) -> Iterator[Draft]:
    if draft := _decoded(plan, turns, style, graph, decoder, linked):
        yield draft
    if style == "companion" and plan.act in COMPANY:
        yield Draft(COMPANY[plan.act][plan.language])
    plain = word_plan(plan, graph)
    invites = style == "companion" and plan.act == "answer"
    yield replace(plain, text=plain.text + _INVITATION[plan.language]) if invites else plain


def settled_relations(plan: Plan, linked: Sequence[LinkedTurn]) -> set[str]:
    """What has been said of the entity under discussion, and so is not worth asking."""
    said = [triple for turn in linked for triple in turn.said]
    named = [m.names[0] for turn in linked[-1:] for m in turn.mentions if m.is_entity and not m.weak]
    subjects = [fact.triple.head for fact in plan.facts] or named or [triple.head for triple in said]
    relations = {triple.relation for triple in said if triple.head == subjects[-1]}
    return relations - {fact.triple.relation for fact in plan.facts}


def _decoded(
    plan: Plan,
    turns: Sequence[Turn],
    style: Style,
    graph: Graph,
    decoder: "Decoder",
    linked: Sequence[LinkedTurn],
) -> Draft | None:
    """The decoder knows Chinese, and the relations that it was trained on."""
    if plan.language != "zh" or not all(decoder.knows(fact.triple.relation) for fact in plan.facts):
        return None
    if style == "companion":
        # With no record in view, it cannot tell talk of sights from talk of films.
        in_view = any(m.is_entity and not m.weak for turn in linked for m in turn.mentions)
        if plan.act != "answer" and not (plan.act == "chat" and in_view):
            return None
        # It chooses a passage's span itself.
        facts = [replace(fact, piece=None) for fact in plan.facts]
        return decoder.word(turns, facts, style, graph.passage_relations, settled_relations(plan, linked))
    if plan.act != "answer" or any(len(fact.steps) > 1 for fact in plan.facts):
        return None
    draft = decoder.word(turns, plan.facts, style, graph.passage_relations)
    # An assistant says whose fact it gives, so that a misread name shows; and of several, which is which.
    relations = {fact.triple.relation for fact in plan.facts}
    needed = {fact.triple.head for fact in plan.facts} | (relations if len(relations) > 1 else set())
    return draft if draft and all(name in draft.text for name in needed) else None


def located(text: str, facts: Sequence[Choice]) -> Draft:
    """A text that was not built from pointers, with those of the facts that it quotes."""
    places = ((fact, text.find(quote), len(quote)) for fact in facts if (quote := fact.quote.rstrip("。.")))
    return Draft(
        text, tuple(Quoted(fact, (start, start + size)) for fact, start, size in places if start >= 0)
    )


def as_fact(quoted: Quoted) -> Fact:
    choice = quoted.choice
    hops = [*([choice.lead_in] if choice.lead_in else []), *(step.triple for step in choice.steps)]
    triple = choice.triple
    return Fact(*triple.bare, choice.score, quoted.span, triple.source, tuple(hop.bare for hop in hops))
