from pathlib import Path

import pytest
from scripted import Scripted, answer, write_lines

from krpds import Graph, KrpdsError, Reply
from krpds.research.corpora.questions import Case, load_question_sets, read_cases
from krpds.research.evaluation.judging import judge
from krpds.research.evaluation.questions import evaluate_questions

FEE, PHONE = ("Pier 2", "fee", "40 coins"), ("Pier 2", "phone", "555-0101")
NEXT, CRANES = ("Old Mill", "next to", "Pier 2"), ("Pier 2", "cranes", "3")
STORY = ("Old Mill", "story", "The mill stands by the river. It once ground the corn of the whole valley.")
BOATS = [("Pier 2", "boat", name) for name in ("Gull", "Tern", "Skua", "Shag")]
GRAPH = Graph.from_triples([FEE, PHONE, NEXT, CRANES, STORY, *BOATS])
NAMES = [boat[2] for boat in BOATS]


@pytest.mark.parametrize(
    ("expected", "reply", "right", "unasked"),
    [
        ({"facts": [FEE]}, answer("40 coins", FEE), True, False),
        ({"facts": [FEE]}, answer("555-0101", PHONE), False, True),
        ({"facts": [FEE]}, answer("40 coins, 555-0101", FEE, PHONE), False, True),
        ({"facts": [FEE]}, answer("Pier 2: 40 coins", NEXT, ([NEXT, FEE], "40 coins")), True, False),
        ({"facts": [FEE]}, Reply("No idea.", "unknown"), False, False),
        ({"facts": [FEE, PHONE]}, answer("40 coins and 1 more", FEE), False, False),
        ({"facts": BOATS}, answer("Pier 2 has Gull, Tern and 2 more", *BOATS[:2]), True, False),
        ({"facts": BOATS}, answer("Pier 2 has Gull and Tern", *BOATS[:2]), False, False),
        ({"facts": [CRANES, *BOATS]}, answer("3 cranes; Gull and 3 more", CRANES, BOATS[0]), True, False),
        ({"facts": BOATS}, answer("Gull, Tern and 3 more", *BOATS[:2]), False, False),
        ({"facts": [STORY], "quote": "river"}, answer(STORY[2], ([STORY], STORY[2][:29])), True, False),
        ({"facts": [STORY], "quote": "corn"}, answer(STORY[2], ([STORY], STORY[2][:29])), False, False),
        ({"facts": [STORY], "quote": "corn"}, answer(STORY[2], ([STORY], STORY[2][:-1])), False, False),
        ({"values": ["40 Coins"]}, answer("40 coins", FEE), True, False),
        ({"values": ["40"]}, answer("40 coins", FEE), True, False),
        ({"values": ["4"]}, answer("40 coins", FEE), False, True),
        ({"values": ["Pier 2"]}, answer("Pier 2", ([FEE], "Pier 2")), True, False),
        ({"values": ["Pier 2"]}, answer("Pier 2: 40 coins", FEE), False, True),
        ({"values": NAMES}, answer("Gull and 3 more", BOATS[0]), True, False),
        ({"values": NAMES}, answer("Gull", BOATS[0]), False, False),
        ({"kind": "unknown"}, Reply("No idea.", "unknown"), True, False),
        ({"kind": "unknown"}, Reply("Hello.", "chat"), False, False),
        ({"kind": "unknown"}, answer("40 coins", FEE), False, True),
    ],
)
def test_judging(expected, reply, right, unasked):
    judgement = judge(Case("", [], ["?"], **{"kind": "answer", **expected}), reply, GRAPH)
    assert (not judgement.faults, judgement.unasked) == (right, unasked)


def test_a_set_is_played_turn_by_turn_and_broken_down(tmp_path):
    history = [{"role": "assistant", "content": "Pier 2."}, {"role": "user", "content": "电话？"}]
    path = write_lines(
        tmp_path / "piers.jsonl",
        {"turns": ["Hi", "Fee?"], "facts": [FEE], "category": "follow-up"},
        {"messages": history, "answer": "555-0101"},
        {"question": "Fee?", "answer": 40},
        {"question": "Depth?", "facts": [["Pier 2", "depth", "3 m"]]},
    )
    bot, records = Scripted({"Fee?": answer("40 coins", FEE), "电话？": answer("40 coins", FEE)}), []
    result = evaluate_questions(bot.make, load_question_sets(path, GRAPH), sink=records.append)
    assert [message["content"] for message in bot.seen[1]] == ["Hi", "Hm.", "Fee?"]
    assert bot.seen[2] == history
    assert [record.right for record in records] == [True, False, True, False]
    assert (result.right.percent, result.wrong_fact.percent) == (50, 25)
    assert {name: part.count for name, part in result.by_language.items()} == {"en": 2, "zh": 0}
    assert {name: part.total for name, part in result.by_category.items()} == {"follow-up": 1, "other": 3}
    assert result.warnings == ("piers.jsonl:4: expects a fact that is not stored: Pier 2 / depth / 3 m",)
    assert evaluate_questions(bot.make, load_question_sets(path, GRAPH), limit=2).right.count == 2


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("{", "not JSON"),
        ("[]", "expected an object"),
        ('{"answer": "a"}', "exactly one of"),
        ('{"question": "q"}', 'either "answer" or "facts"'),
        ('{"question": "", "answer": "a"}', '"question" must be'),
        ('{"question": "q", "answer": null}', '"answer" must be'),
        ('{"question": "q", "facts": [["a", "b"]]}', '"facts" must be'),
        ('{"question": "q", "kind": "maybe"}', '"kind" must be'),
        ('{"question": "q", "kind": "chat", "answer": "a"}', "takes no"),
        ('{"question": "q", "answer": "a", "category": []}', '"category"'),
    ],
)
def test_a_bad_line_is_named(tmp_path, line, cause):
    (tmp_path / "set.jsonl").write_text(f'{{"question": "q", "answer": "a"}}\n\n{line}\n')
    with pytest.raises(KrpdsError, match=f"set.jsonl:3: .*{cause}"):
        read_cases(tmp_path / "set.jsonl")


def test_a_set_needs_a_graph(tmp_path):
    with pytest.raises(KrpdsError, match="no question set"):
        load_question_sets(tmp_path)
    write_lines(tmp_path / "set.jsonl", {"question": "q", "answer": "a"})
    with pytest.raises(KrpdsError, match="name its graph with -g"):
        load_question_sets(tmp_path)


def test_the_development_sets_expect_only_stored_facts():
    sets = load_question_sets(Path(__file__).parent.parent / "benchmarks/questions/dev")
    assert sets
    for questions in sets:
        assert {fact for case in questions.cases for fact in case.facts} <= {t.bare for t in questions.graph}
