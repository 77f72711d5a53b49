"""The plain wording: sentences built from the grammar of relation names, with no model."""

from collections.abc import Sequence

from krpds.plan import Choice, Draft, Language, Plan, Step
from krpds.store import Graph, Triple
from krpds.wording import phrases_replies as replies
from krpds.wording.chinese import sentences as chinese
from krpds.wording.english import sentences as english
from krpds.wording.examples import example_questions
from krpds.wording.phrases import Outline, Piece, assemble, outline


def word_plan(plan: Plan, graph: Graph) -> Draft:
    """Put a plan into words. A long list is cut and counted, and only what is stated is quoted."""
    return assemble(_pieces(plan, graph))


def state_plainly(triples: Sequence[Triple], language: Language) -> str:
    """The sentences that state these stored facts."""
    facts = [Choice((Step(triple),)) for triple in triples]
    return assemble(sentences_of(outline(facts), language)).text


def _pieces(plan: Plan, graph: Graph) -> list[Piece]:
    if plan.act == "chat" and plan.subject:
        return replies.taken_up(plan.subject, plan.language)
    if plan.act in replies.FIXED:
        return [replies.FIXED[plan.act][plan.language]]
    if plan.act == "help":
        return replies.help_with(example_questions(graph, plan.language), plan.language)
    if plan.act == "clarify":
        return replies.clarify(plan.choices, plan.language)
    if plan.act == "answer" and plan.facts:
        return sentences_of(marked(outline(plan.facts, graph), graph), plan.language)
    if plan.act != "no_entity" and plan.subject:
        return replies.no_fact(plan.subject, graph, plan.language)
    return replies.no_entity(plan.choices, plan.language)


def marked(told: Outline, graph: Graph) -> Outline:
    """Note where only some of an entity's values are told, lest one author be called "the author"."""
    for statement in told.statements:
        heads = [target.text for target in statement.targets] if statement.inverse else [statement.origin]
        held = max(len(graph.outgoing(head).get(statement.relation, ())) for head in heads)
        statement.partial = held > (1 if statement.inverse else len(statement.targets) + statement.more)
    return told


def sentences_of(told: Outline, language: Language) -> list[Piece]:
    return chinese.answer(told) if language == "zh" else english.answer(told)
