"""The generated conversations that train the parser."""

from itertools import pairwise

import pytest

from krpds.query.frame import Amount, Records
from krpds.research.corpora.generated.parsed import generated_parses
from krpds.research.corpora.generated.parsed.sources import scenes
from krpds.research.corpora.parses import Parsed


@pytest.fixture(scope="module")
def parsed() -> list[Parsed]:
    return list(generated_parses(2500, seed=0))


def turns(parsed):
    return [
        (one.graph, *turn) for one in parsed for conversation in one.conversations for turn in conversation
    ]


def test_a_seed_gives_the_same_turns_and_as_many_as_asked():
    first, again, other = ([turn[1:] for turn in turns(generated_parses(100, seed))] for seed in (1, 1, 2))
    assert len(first) == 100
    assert first == again != other


def test_held_out_scenes_are_never_trained_on():
    for language in ("en", "zh"):
        trained, held = ({scene.name for scene in scenes(language, held_out)} for held_out in (False, True))
        assert held and trained.isdisjoint(held)
    assert len(turns(generated_parses(100, 0, held_out=True))) == 100


def test_every_line_of_every_scene_can_be_read():
    every = [scene for language in ("en", "zh") for held in (False, True) for scene in scenes(language, held)]
    assert [fault for scene in every for fault in scene.faults] == []


def test_paths_follow_the_schema_and_values_are_stored(parsed):
    for graph, message, frame in turns(parsed):
        store = graph.store
        orders = [path for path in (frame.group, frame.order) if isinstance(path, tuple)]
        for path in (*frame.select, *orders):
            store.schema.follow(frame.kind, path)
        assert not frame.select or (len(frame.select[0]) == 1 and frame.select[0][0][0] != "~"), message
        for clause in frame.clauses:
            route = store.schema.follow(frame.kind, clause.path)
            kinds = route[-1].targets if route else (frame.kind,)
            if isinstance(clause.value, Records) and clause.op in ("=", "!="):
                assert all(store.labelled(label).kind in kinds for label in clause.value.labels), message
            elif isinstance(clause.value, str) and clause.op in ("=", "!="):
                assert route[-1].relation in store.holders(clause.value), message
            elif isinstance(clause.value, Amount) and not kinds:
                assert route[-1].relation.type == "number", message
        for cue in frame.cues:
            assert cue.relation in [
                "",
                *(relation.name for relation in store.schema.kinds[cue.kind].relations),
            ]


def test_spans_lie_in_the_message_and_apart(parsed):
    for _, message, frame in turns(parsed):
        given = [*(part.span for part in (*frame.clauses, *frame.cues)), *frame.unplaced, frame.limit_span]
        spans = sorted(filter(None, given))
        assert all(0 <= start < end <= len(message) for start, end in spans), message
        assert all(one[1] <= other[0] for one, other in pairwise(spans)), message


def test_a_first_turn_carries_nothing_and_later_ones_often_do(parsed):
    def carries(turn):
        return any(clause.value is not None and clause.span is None for clause in turn.frame.clauses)

    conversations = [conversation for one in parsed for conversation in one.conversations]
    assert not any(carries(conversation[0]) for conversation in conversations)
    assert sum(carries(turn) for conversation in conversations for turn in conversation) > 400
