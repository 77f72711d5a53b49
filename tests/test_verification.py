import os
import subprocess
import sys
from importlib.resources import files
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from krpds.linking.linker import Linker
from krpds.messages import Turn
from krpds.plan import Choice, Draft, Plan, Quoted, Step
from krpds.reply import Verdict
from krpds.research.corpora.dialogue import Corpus, Dialogue
from krpds.research.evaluation.verifier import evaluate_verifier
from krpds.store import Graph, Triple
from krpds.text.passages import sentences
from krpds.values.reading import read_figures
from krpds.verification.agreement import agrees
from krpds.verification.focus import Asked
from krpds.wording.phrases import WHOLE_LIST
from krpds.wording.plainly import plain_verifier
from krpds.wording.templates import word_plan


class Checker:
    def __init__(self, graph):
        self.graph, self.linker = graph, Linker(graph)
        self.verifier = plain_verifier(graph, self.linker)

    def check(self, texts, draft, expected=(), required=False):
        turns = [Turn(text, (len(texts) - place) % 2 == 1) for place, text in enumerate(texts)]
        return self.verifier.check(
            self.linker.link(turns), draft, Asked(tuple(expected)) if expected else None, required
        )

    def facts(self, head, relation):
        return list(self.graph.outgoing(head)[relation])

    def worded(self, head, relation, language="en"):
        choices = tuple(Choice((Step(triple),)) for triple in self.facts(head, relation))
        return word_plan(Plan("answer", language, choices), self.graph)


def sample(name):
    return Checker(Graph.load(files("krpds") / "assets" / name))


@pytest.fixture(scope="module")
def town():
    return sample("sample.jsonl")


@pytest.mark.parametrize(
    ("stored", "same", "other"),
    [
        (
            "8:00-17:00",
            ["8am to 5pm", "早上8点到下午5点", "08：00—17：00", "8:00-5:00"],
            ["8pm to 5pm", "8:30-17:00"],
        ),
        ("13:30-17:00", ["下午1:30到5:00", "1:30pm to 5"], ["1:30-4:00"]),
        ("40元", ["四十块", "¥40", "40.00 yuan", "forty RMB"], ["$40", "四十五块", "400元"]),
        (
            "1小时 - 2小时",
            ["一到两个小时", "1-2 hours", "60 to 120 minutes", "一两个小时"],
            ["2小时", "1-2 days"],
        ),
        ("90 minutes", ["an hour and a half", "1小时30分钟", "一个半小时"], ["1.3 hours"]),
        (
            "2003年05月02日",
            ["2003年5月2号", "03年", "2 May 2003", "May 2nd, 2003", "2003-05-02"],
            ["2003年2月5日", "04年"],
        ),
        ("1,200", ["1200", "twelve hundred", "一千二百", "1.2k"], ["1,300", "120"]),
        (
            "010-65008117",
            ["01065008117", "(010) 6500 8117", "65008117", "+86 10 65008117"],
            ["010-65008118", "5008117"],
        ),
        ("https://www.pier.example/", ["pier.example"], ["www.peer.example"]),
        ("AB-204", ["ab204"], ["AB-205"]),
    ],
)
def test_normal_forms(stored, same, other):
    (figure,) = read_figures(stored)
    for text in same + other:
        (said,) = read_figures(text)
        assert agrees(said, figure) == (text in same), text


@pytest.mark.parametrize(
    "text", ["看一下三里屯", "这是一个十分好的地方", "我们一块去，早一点", "one of the best", "feel free"]
)
def test_idioms_are_no_figures(text):
    assert read_figures(text) == []


@pytest.fixture(scope="module")
def beijing():
    if "KRPDS_DATA" not in os.environ:
        pytest.skip("needs KRPDS_DATA")
    return Checker(Graph.load(Path(os.environ["KRPDS_DATA"]) / "kdconv" / "travel" / "kb_travel.json"))


# The wrong values are those of Table 6 of the KRP-DS paper.
@pytest.mark.parametrize(
    ("texts", "head", "relation", "frame", "wrong"),
    [
        (
            ["保利艺术博物馆你熟吗？", "熟。", "电话是多少？"],
            "保利艺术博物馆",
            "电话",
            "电话是{}。",
            "010-59789114",
        ),
        (["我想去恭王府。", "好啊。", "具体什么时候开放？"], "恭王府", "开放时间", "{}。", "8:00-16:00"),
        (
            ["说说月坛公园吧。", "好的。", "周边还有什么景点？"],
            "月坛公园",
            "周边景点",
            "{}值得一看。",
            "中国国家博物馆",
        ),
    ],
)
def test_the_errors_of_the_papers_table_6_are_mended(beijing, texts, head, relation, frame, wrong):
    verdict = beijing.check(texts, frame.format(wrong))
    assert any(triple.tail in verdict.text for triple in beijing.facts(head, relation))
    assert wrong not in verdict.text
    assert wrong in verdict.repairs[0].before


@pytest.mark.parametrize("name", ["sample.jsonl", "sample-zh.jsonl"])
@pytest.mark.parametrize("language", ["en", "zh"])
def test_the_plain_wording_of_every_fact_passes(name, language):
    checker = sample(name)
    for triple in checker.graph:
        choices = [Choice((Step(triple),)), Choice((Step(triple, inverse=True),))]
        if triple.relation in checker.graph.passage_relations:
            choices = [Choice((Step(triple),), piece=piece) for piece in sentences(triple.tail)]
        for choice in choices:
            draft = word_plan(Plan("answer", language, (choice,)), checker.graph)
            assert checker.check([], draft.text).ok, draft.text
            assert checker.verifier.check_draft([], draft).ok, draft.text


@pytest.mark.parametrize("name", ["sample.jsonl", "sample-zh.jsonl"])
@pytest.mark.parametrize("language", ["en", "zh"])
def test_replies_without_facts_pass(name, language):
    checker = sample(name)
    names = tuple(checker.graph.entities)
    plans = [Plan(act, language) for act in ("help", "greet", "thanks", "bye", "chat", "unsupported")]
    plans += [Plan("no_fact", language, subject=name) for name in names]
    plans += [
        Plan(act, language, choices=names[:size]) for act in ("clarify", "no_entity") for size in (1, 3, 9)
    ]
    for question in ([], [f"{names[1]} {relation}?" for relation in checker.graph.outgoing(names[1])]):
        for turns in [checker.linker.link([Turn(text, True)]) for text in question] or [[]]:
            for plan in plans:
                draft = word_plan(plan, checker.graph)
                assert checker.verifier.check_draft(turns, draft).ok, (turns, draft.text)


def test_the_length_of_a_cut_list_is_checked(town):
    draft = town.worded("Heron Park", "tree species")
    assert "and 12 more" in draft.text
    assert town.verifier.check_draft([], draft).ok
    assert town.check([], draft.text).ok
    miscounted = Draft(draft.text.replace("12 more", "13 more"), draft.quoted)
    verdict = town.verifier.check_draft([], miscounted)
    assert not verdict.ok
    assert "13" not in verdict.text


@pytest.fixture(scope="module")
def hubs():
    rows = [
        ("Archive", f"shelf {a}{b}", f"box {a}{b} {n}") for a in "ab" for b in "abcde" for n in range(300)
    ]
    for n in range(1000):
        rows += [("Depot", "serial", str(70000 + n)), (f"Room {n}", "building", "Great Hall")]
        rows += [(f"Locker ({n})", "address", f"{n} Hemp Street")]
    return Checker(Graph.from_triples([*rows, ("Depot", "phone", "555-0101")]))


def test_a_figure_far_down_a_long_list_is_backed(hubs):
    assert hubs.check(["What is a serial of Depot?"], "One serial is 70950.").ok
    assert not hubs.check(["What is a serial of Depot?"], "One serial is 71950.").ok


def test_a_name_that_ends_in_a_number_may_stand_before_another(hubs):
    assert hubs.linker.mentions("Room 12 (40 seats)")[0].names == ("Room 12",)


def test_one_of_very_many_namesakes_is_the_one_under_discussion(hubs):
    assert hubs.check(["Where is Locker (950)?"], "The Locker is at 950 Hemp Street.").ok


@pytest.mark.parametrize("language", ["en", "zh"])
def test_a_long_list_is_counted_in_the_graph_whatever_the_plan_lists(hubs, language):
    rooms = hubs.graph.incoming("Great Hall")["building"]
    whole = [Choice((Step(triple, inverse=True),)) for triple in rooms]
    others = [Choice((Step(rooms[0]), *choice.steps)) for choice in whole[1:]]
    for facts in (whole, others):
        draft = word_plan(Plan("answer", language, tuple(facts)), hubs.graph)
        assert "990" in draft.text
        assert draft == word_plan(Plan("answer", language, tuple(facts[: WHOLE_LIST + 1])), hubs.graph)
        assert hubs.verifier.check_draft([], draft).ok


@pytest.mark.parametrize("unit", ["555-0135, ", "Heron Park ", "九十", "!", "\n"])
def test_a_long_draft_with_no_fault_passes(town, unit):
    assert town.check(["What is the phone of Heron Park?"], unit * (4000 // len(unit))).ok


def test_a_long_value_is_not_put_in_many_places():
    fare = "£3 for " + "a single ride, " * 100
    checker = Checker(Graph.from_triples([("Tern", "fare", fare)]))
    verdict = checker.check(["What is the fare of Tern?"], "It is £5, it is sunny, " * 20)
    assert verdict.text.count(fare.strip()) == 1


def test_an_own_draft_must_quote_stored_facts_and_add_none(town):
    draft = town.worded("Heron Park", "phone")
    for faulty in (draft.text.replace("0135", "0136"), draft.text + " Admission is £5."):
        verdict = town.verifier.check_draft([], Draft(faulty, draft.quoted))
        assert (verdict.ok, verdict.text) == (False, draft.text)
    invented = Choice((Step(Triple("Heron Park", "phone", "555-0199")),))
    verdict = town.verifier.check_draft([], Draft("555-0199", (Quoted(invented, (0, 8)),)))
    assert not verdict.ok
    assert "555" not in verdict.text


def test_expected_facts_say_what_a_bare_draft_is_about(town):
    expected = town.facts("Saltmarsh Clinic", "phone")
    assert town.check(["Who do I ring for a jab?"], "555-0135.", expected).text == "555-0112."


def test_the_conversation_and_the_draft_overrule_expected_facts(town):
    expected = town.facts("Saltmarsh Clinic", "phone")
    assert town.check(["What is the phone of Heron Park?"], "555-0135.", expected).ok
    assert town.check(["What is the phone of Heron Park?"], "555-0112.", expected).text == "555-0135."
    assert town.check([], "Heron Park's phone is 555-0135.", expected).ok


def test_required_facts_may_be_reworded_but_not_left_out(town):
    question, expected = ["When is Saltmarsh Clinic open?"], town.facts("Saltmarsh Clinic", "opening hours")
    assert town.check(question, "On weekdays, from 8am to 6:30pm.", expected, True).ok
    assert town.check(question, "It is a friendly place.", expected).ok
    for draft in ("It is a friendly place.", ""):
        verdict = town.check(question, draft, expected, True)
        assert not verdict.ok
        assert "Monday to Friday, 08:00-18:30" in verdict.text


def test_a_required_reverse_answer_must_name_the_head(town):
    question, expected = ["Who was born in Port Sorrel?"], town.facts("Marisol Penhallick", "birthplace")
    assert town.check(question, "Marisol Penhallick.", expected, True).ok
    assert "Marisol Penhallick" in town.check(question, "Port Sorrel is lovely.", expected, True).text


def test_relations_are_told_apart_by_their_own_names():
    rows = [("Tern", "adult fare", "£9"), ("Tern", "child fare", "£4"), ("Tern", "pets allowed", "no")]
    checker = Checker(
        Graph.from_triples([*rows, ("Tern", "hull colour", "green"), ("Tern", "berth", "B-12")])
    )
    question = ["Tell me about Tern."]
    assert checker.check(question, "The child fare is £4, and pets are not allowed.").ok
    assert checker.check(question, "The child fare is £9.").text == "The child fare is £4."
    assert checker.check(question, "The hull colour is purple.").text == "The hull colour is green."
    assert checker.check(question, "Its berth is B-21.").text == "Its berth is B-12."
    assert not checker.check(question, "Pets are allowed.").ok


def test_a_link_whose_name_ends_in_a_preposition_runs_as_it_is_written():
    checker = Checker(
        Graph.from_triples(
            [("Alder", "unit_of", "Birch"), ("Birch", "unit_of", "Cedar"), ("Cedar", "city", "Hull")]
        )
    )
    assert checker.check([], "Birch is a unit of Cedar.").claims[0].status == "supported"
    assert not checker.check([], "Birch is a unit of Alder.").ok


def test_a_list_of_relations_without_values_claims_none_of_them():
    rows = [("Tern", "adult fare", "£9"), ("Tern", "pets allowed", "no"), ("Tern", "berth", "B-12")]
    checker, question = Checker(Graph.from_triples(rows)), ["Tell me about Tern."]
    assert checker.check(question, "I can look up: adult fare, pets allowed, berth.").ok
    assert not checker.check(question, "In short: adult fare £9, pets allowed.").ok
    assert not checker.check(question, "Good news: pets allowed.").ok


PIECES = [
    "Heron Park",
    "555-0101",
    "£",
    "9",
    "9:00",
    "-",
    " and ",
    "is ",
    "phone ",
    "free",
    "一",
    "万",
    "点",
    "年",
]


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([*PIECES, *",.。， ()\n"]) | st.text(max_size=2), max_size=12))
def test_any_mended_draft_passes_a_second_check(town, pieces):
    question, draft = ["What is the phone of the Lantern Museum?"], "".join(pieces)
    verdict = town.check(question, draft)
    assert verdict.ok == (verdict.text == draft)
    assert town.check(question, verdict.text).ok


def test_the_evaluation_counts_alarms_catches_and_mends(town):
    phones = town.graph.relations["phone"]
    dialogues = [Dialogue([f"Phone of {t.head}?", f"It is {t.tail}."], [[], [t.bare]]) for t in phones]
    corpus = Corpus("phones", town.graph, dialogues)

    def rates(verify):
        scores = evaluate_verifier(verify, corpus, seed=1)
        return scores.replies, scores.false_alarms, scores.caught, scores.mended

    assert rates(lambda turns, draft: town.check([turn.text for turn in turns], draft)) == (7, 0, 100, 100)
    assert rates(lambda turns, draft: Verdict(True, draft)) == (7, 0, 0, 0)
    assert rates(lambda turns, draft: Verdict(False, "")) == (7, 100, 100, 0)


def test_verification_imports_neither_torch_nor_the_other_steps():
    code = "import sys, krpds.verification.verifier; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert {"torch", "krpds.wording", "krpds.reasoning"}.isdisjoint(loaded.split())
