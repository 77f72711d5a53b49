"""The wordings of a plan, best first. The plain one comes last, and always exists."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from krpds.linking.context import LinkedTurn
from krpds.messages import Turn
from krpds.plan import Choice, Draft, Plan, Quoted
from krpds.reply import Fact, Style
from krpds.store import Graph
from krpds.text.clauses import has_question
from krpds.text.ranges import blanked
from krpds.wording.offers import COMPANY
from krpds.wording.templates import word_plan

if TYPE_CHECKING:
    from krpds.wording.decoder.model import Decoder

_OWN_WORDS = 4  # characters beside a value that nobody asked for, to say what it is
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
    invites = style == "companion" and plan.act == "answer" and not plan.to_a_peer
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
        return _in_company(plan, turns, graph, decoder, linked)
    if plan.act != "answer" or any(len(fact.steps) > 1 for fact in plan.facts):
        return None
    draft = decoder.word(turns, plan.facts, style, graph.passage_relations)
    # An assistant says whose fact it gives, so that a misread name shows; and of several, which is which.
    relations = {fact.triple.relation for fact in plan.facts}
    needed = {fact.triple.head for fact in plan.facts} | (relations if len(relations) > 1 else set())
    return draft if draft and all(name in draft.text for name in needed) else None


def _in_company(
    plan: Plan, turns: Sequence[Turn], graph: Graph, decoder: "Decoder", linked: Sequence[LinkedTurn]
) -> Draft | None:
    """It asks only a peer for facts. It chooses a passage's span itself, for a visitor only in an overview.

    A fact that nobody asked for says what it is, and whose, if it is not the plan's subject's.
    """
    peer, asked, passages = plan.to_a_peer, has_question(turns[-1].text), graph.passage_relations
    quotes = any(fact.triple.relation in passages for fact in plan.facts)
    sought = any(fact.piece and fact.piece[0] for fact in plan.facts)
    if (plan.act != "answer" and not (plan.act == "chat" and peer)) or (
        quotes and not peer and (sought or not asked)
    ):
        return None

    def fits(draft: Draft) -> bool:
        own = blanked(draft.text, [quoted.span for quoted in draft.quoted], " ")
        explained = asked or quotes or not plan.facts or sum(map(str.isalnum, own)) >= _OWN_WORDS
        others = {fact.triple.head for fact in plan.facts if plan.subject and not (asked or quotes)} - {
            plan.subject
        }
        return explained and all(name in draft.text for name in others) and (peer or not has_question(own))

    facts = [replace(fact, piece=None) for fact in plan.facts]
    return decoder.word(turns, facts, "companion", passages, settled_relations(plan, linked), fits)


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
