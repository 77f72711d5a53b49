"""Generate conversations: a user's moves, each answered in the plain wording."""

from collections.abc import Iterator
from random import Random
from typing import NamedTuple, cast

from krpds.plan import Act, Choice, Language, Plan
from krpds.reasoning.neighbourhood import follow
from krpds.research.corpora.generated.expected import Expected
from krpds.research.corpora.generated.material import LANGUAGES, Material, load_material
from krpds.research.corpora.generated.moves import Moves
from krpds.research.corpora.generated.phrasing import Phraser
from krpds.research.corpora.generated.user import Move
from krpds.research.corpora.generated.world import World
from krpds.store import Graph
from krpds.text.passages import sentences
from krpds.wording.templates import word_plan


class Exchange(NamedTuple):
    message: str
    expected: Expected | None  # None where a turn is there only as history
    reply: str


class Generated(NamedTuple):
    graph: Graph
    conversations: list[list[Exchange]]


def generate(graphs: int, conversations: int, seed: int, held_out: bool = False) -> Iterator[Generated]:
    """`graphs` invented graphs, taking the domains and languages in turn, with conversations on each."""
    material = load_material(held_out)
    domains = list(material.domains)
    for number in range(graphs):
        random = Random(f"{seed}/{held_out}/{number}")
        world = World(material, domains[number // 2 % len(domains)], LANGUAGES[number % 2], random)
        yield Generated(world.graph, [_conversation(material, world, random) for _ in range(conversations)])


def _conversation(material: Material, world: World, random: Random) -> list[Exchange]:
    language = random.choice(LANGUAGES) if random.random() < 0.08 else world.language
    phraser = Phraser(material, language, random)
    user = Moves(material, world, phraser, random)
    terse = random.random() < 0.2  # as a person, or another system, might answer
    exchanges = []
    for _ in range(random.choice([1, 1, 2, 3, 4, 5, 6, 9])):
        if terse and random.random() < 0.3:
            entity = user.some_entity()
            request = phraser.frame("recommend").replace("{k}", phraser.kind_noun(world.kind_of[entity]))
            exchanges.append(Exchange(request, None, phraser.frame("suggestion").replace("{e}", entity)))
            user.remember(Move(request, Expected("chat", subjects=(entity,))), ())
        move = user.next_move()
        plan = _plan(move.expected, world.graph, language)
        reply = word_plan(plan, world.graph).text
        if terse and plan.facts:
            reply = (", " if language == "en" else "、").join(fact.quote for fact in plan.facts[:4])
        padded = move.expected.act not in ("greet", "thanks", "bye", "chat")
        exchanges.append(Exchange(phraser.roughened(move.text, padded), move.expected, reply))
        user.remember(move, plan.facts)
    return exchanges


def _plan(expected: Expected, graph: Graph, language: Language) -> Plan:
    subject = expected.subjects[0] if expected.subjects else None
    if expected.ambiguous:
        return Plan("clarify", language, choices=expected.subjects)
    if expected.act == "describe":
        triples = [found[0] for found in graph.outgoing(subject or "").values()]
        passages = [triple for triple in triples if triple.relation in graph.passage_relations]
        routes = tuple((triple.head, ((triple.relation, False),)) for triple in passages or triples[:3])
        return _plan(Expected("answer", routes), graph, language)
    facts = []
    for start, route in expected.routes:
        for walk in follow(graph, start, route):
            tail = walk[-1].target
            pieces = sentences(tail) if walk[-1].triple.relation in graph.passage_relations else ()
            wanted = [piece for piece in pieces if tail[piece[0] : piece[1]] in (expected.sentence or tail)]
            facts.append(Choice(walk, piece=wanted[0] if wanted else None))
    return Plan(cast(Act, expected.act), language, tuple(facts), subject)
