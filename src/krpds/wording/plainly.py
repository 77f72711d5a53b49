"""The verifier, with the plain wording in which it says a sentence anew."""

from collections.abc import Sequence
from datetime import date

from krpds.linking.linker import Linker
from krpds.plan import Choice, Language, Plan, Step
from krpds.query.tree import Query
from krpds.store import Graph, Triple
from krpds.verification.verifier import Verifier
from krpds.wording.answering import answer
from krpds.wording.templates import word_plan


def plain_verifier(graph: Graph, linker: Linker) -> Verifier:
    def state_result(query: Query, language: Language) -> str:
        return answer(query, graph, language, date.today()).reply.text

    def state_facts(facts: Sequence[Triple], language: Language) -> str:
        return word_plan(Plan("answer", language, tuple(Choice((Step(t),)) for t in facts)), graph).text

    return Verifier(graph, linker, state_facts, state_result)
