"""Queries and their results in words."""

import pytest
from query_world import TODAY, World

from krpds.query.tree import read_query
from krpds.wording.answering import answer


@pytest.mark.parametrize("language", ["en", "zh"])
def test_any_query_is_worded_and_passes_its_check(tmp_path, language):
    world = World(tmp_path, len(language) + (language == "zh"))
    for count in range(250):
        query = world.query()
        if count % 3 == 0:
            named = [{"value": name} for name in world.names(query["kind"], 1 + count % 5)]
            query = {"kind": query["kind"], "where": [{"any": named}], "test": [world.filter(query["kind"])]}
        reply = answer(read_query(query), world.graph, language, TODAY, few=count % 7 == 0).reply
        assert not reply.repairs, query
        assert "  " not in reply.text and "{" not in reply.text, query
        if reply.kind == "answer" and "test" in query:
            assert reply.text.startswith(("Yes, ", "No, ", "是", "有", "不", "没")), query
        for fact in reply.facts:
            assert reply.text[slice(*fact.span)] in (fact.head, fact.tail) and fact.source, query
