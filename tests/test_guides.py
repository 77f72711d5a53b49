"""The generated visitors' conversations."""

from collections import Counter

from krpds.reasoning.encoder import SentenceEncoder
from krpds.research.corpora.generated.guides import town_parses
from krpds.research.training.parser.recipe import examples_of


def test_the_same_seed_gives_the_same_visits_and_the_parser_can_learn_nearly_all():
    first, again = (list(town_parses(140, 3)) for _ in range(2))
    assert [parsed.conversations for parsed in first] == [parsed.conversations for parsed in again]
    turns = [turn for parsed in first for conversation in parsed.conversations for turn in conversation]
    assert {turn.frame.act for turn in turns} >= {"query", "suggest", "describe", "chat"}
    skipped = Counter()
    assert len(examples_of(first, SentenceEncoder(), skipped)) > 0.97 * len(turns), skipped
