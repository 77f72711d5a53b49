import pytest
from scripted import NEARBY, PHONE, TICKET, TOWER_TICKET, Scripted, answer, write_kdconv

from krpds import Graph, Reply
from krpds.research.commands.tables import dialogue_lines
from krpds.research.corpora.kdconv import load_kdconv
from krpds.research.evaluation.dialogues import evaluate_dialogues
from krpds.research.evaluation.running import Record
from krpds.research.evaluation.stated import ValueReader, is_gold_path

HOURS = ("云杉园", "开放时间", "旺季8:00-17:00，淡季9:00-16:00")
ADDRESS = ("云杉园", "地址", "青石路40号")
FREE = ("798画廊", "门票", "免费开放。")
ROOM = ("Room 13", "use", "art")
GRAPH = Graph.from_triples([TICKET, PHONE, NEARBY, TOWER_TICKET, HOURS, ADDRESS, FREE, ROOM])
RIGHT, ANOTHERS, UNFOUNDED = (False, False), (True, False), (True, True)


@pytest.mark.parametrize(
    ("text", "gold", "verdicts"),
    [
        ("云杉园的门票是１２块。", TICKET, [RIGHT]),
        ("门票112元，电话555-0101。", TICKET, [UNFOUNDED, RIGHT]),
        ("电话是555-0110。", PHONE, [UNFOUNDED]),
        ("门票40元。", TICKET, [UNFOUNDED]),  # only the house number is 40
        ("门票30元。", TICKET, [ANOTHERS]),
        ("8:00-16:00", HOURS, [UNFOUNDED]),  # the second error of the paper's Table 6
        ("09:00到16:00", HOURS, [RIGHT]),
        ("有白鹭塔、798画廊。", NEARBY, [RIGHT, UNFOUNDED]),
        ("免费开放。", TICKET, [UNFOUNDED]),
        ("798画廊免费开放。", FREE, [RIGHT]),
        ("云杉园和白鹭塔都不错。", TICKET, []),
        ("Room 13 has a party.", ROOM, []),
        ("Room 13 is for art.", ROOM, [RIGHT]),
    ],
)
def test_values_are_read_from_the_text_alone(text, gold, verdicts):
    context = [{"role": "user", "content": "从白鹭塔去云杉园"}]
    record = Record("travel:0:1", context, "", [gold], Reply(text, "chat"), None)
    assert [value[1:] for value in ValueReader(GRAPH).values(record)] == verdicts


def test_a_path_is_right_only_if_it_is_gold_throughout():
    assert is_gold_path([NEARBY, TOWER_TICKET], [[NEARBY], [], [TOWER_TICKET]])
    assert not is_gold_path([NEARBY, TOWER_TICKET], [[], [TOWER_TICKET]])
    assert not is_gold_path([NEARBY], [[NEARBY], [TOWER_TICKET]])
    assert not is_gold_path([PHONE, TOWER_TICKET], [[PHONE], [TOWER_TICKET]])
    assert not is_gold_path([], [[PHONE]])


def test_the_measures_are_in_the_result_even_where_earlier_turns_are_not_scored(tmp_path):
    corpus = load_kdconv(write_kdconv(tmp_path, "travel", "dev"), "travel", "dev")
    replies = {
        "云杉园门票多少？": Reply("13元。", "chat"),
        "电话呢？": answer("12元。", TICKET),
        "那里贵吗?": answer("30元。", ([NEARBY, TOWER_TICKET], "30元")),
    }
    result = evaluate_dialogues(Scripted(replies).make, corpus, questions_only=True)
    assert (result.path_accuracy.count, result.path_accuracy.total) == (1, 2)
    assert (result.wrong_values.count, result.wrong_values.total) == (1, 3)
    assert result.wrong_values.interval == (0, 50)
    assert any(line.startswith("Path accuracy") and "1 of 2" in line for line in dialogue_lines(result))
