"""The verifier, with the plain wording in which it says a sentence anew."""

from datetime import date

from krpds.linking.linker import Linker
from krpds.plan import Language
from krpds.query.tree import Query
from krpds.store import Graph
from krpds.verification.verifier import Verifier
from krpds.wording.answering import answer
from krpds.wording.templates import state_plainly


def plain_verifier(graph: Graph, linker: Linker) -> Verifier:
    def state_result(query: Query, language: Language) -> str:
        return answer(query, graph, language, date.today()).reply.text

    return Verifier(graph, linker, state_plainly, state_result)
