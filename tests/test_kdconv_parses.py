"""KdConv's questions as frames."""

import json

from krpds.research.corpora.kdconv_parses import kdconv_parses

DIRECTOR, RUNS, BORN = ("远山", "导演", "林川"), ("远山", "片长", "90分钟"), ("林川", "出生地", "青城")


def labelled(tmp_path, *talks):
    """Each turn's message, act, selection, subject, and whether the message names it."""
    fields = "name", "attrname", "attrvalue"
    records = [
        {
            "messages": [
                {"message": text, "attrs": [dict(zip(fields, t, strict=True)) for t in used]}
                for text, *used in talk
            ]
        }
        for talk in talks
    ]
    (tmp_path / "kdconv/film").mkdir(parents=True)
    (tmp_path / "kdconv/film/train.json").write_text(json.dumps(records))
    (parsed,) = kdconv_parses(tmp_path, "film", "train")
    return [
        (message, frame.act, frame.select, *clause.value.labels, clause.span is not None)
        for talk in parsed.conversations
        for message, frame in talk
        for clause in frame.clauses
    ]


def test_a_question_takes_the_relation_of_its_reply_and_carries_its_subject(tmp_path):
    talk = [
        ("看过远山这部电影吗？",),
        ("看过，片长90分钟，导演是谁？", RUNS),
        ("是林川。", DIRECTOR),
        ("他的出生地在哪？",),
        ("青城。", BORN),
    ]
    assert labelled(tmp_path, talk) == [
        ("看过远山这部电影吗？", "describe", (), "远山", True),
        ("看过，片长90分钟，导演是谁？", "query", (("导演",),), "远山", False),
        ("是林川。", "chat", (), "林川", True),
        ("他的出生地在哪？", "query", (("出生地",),), "林川", False),
    ]


def test_a_fact_that_is_volunteered_labels_nothing(tmp_path):
    asked = [("远山要看多久？",), ("90分钟。", RUNS)]
    volunteered = [("远山好看吗？",), ("好看，才90分钟。", RUNS)]
    no_subject = [("片长多少？",), ("90分钟。", RUNS)]
    found = labelled(tmp_path, asked, asked, asked, volunteered, no_subject)
    assert found == [("远山要看多久？", "query", (("片长",),), "远山", True)] * 3
