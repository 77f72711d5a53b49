"""What a refusal quotes of the message, and which column it offers."""

import pytest
from query_world import load

from krpds.conversation.declining import near_relation, quotable

BOATS = """name,dob,engine_power,hull colour,sail colour,home port,联系电话
Tern,1990-01-02,40,red,white,Rye,555-0101
Skua,1984-05-06,55,blue,tan,Rye,555-0102
"""


@pytest.mark.parametrize(
    ("text", "unplaced", "quote"),
    [
        ("What is the draught of Tern?", ["draught"], "draught"),
        ("What is the draught of Tern?", ["augh"], "draught"),
        ("Who won the regatta?", ["won", "regatta"], "won the regatta"),
        ("Which boats sank near Rye last winter?", ["sank", "winter"], ""),
        ("船什么时候下水", ["下"], ""),
        ("船什么时候下水", ["下水"], "下水"),
        ("AB12是谁的船", ["AB12", "船"], "AB12"),
    ],
)
def test_only_a_whole_phrase_is_quoted(text, unplaced, quote):
    spans = [(text.index(words), text.index(words) + len(words)) for words in unplaced]
    assert quotable(text, spans) == quote


def test_words_that_end_inside_a_name_are_not_quoted():
    assert quotable("去松风酒店怎么走", [(0, 4)], marks=[(1, 5)]) == ""


@pytest.mark.parametrize(
    ("words", "heading"),
    [
        ("birthday", "dob"),
        ("wind power", "engine_power"),
        ("enjine", "engine_power"),
        ("船长电话", "联系电话"),
        ("bonus", None),
        ("keel colour", None),  # two are as near
        ("next port", None),  # all boats have the same
    ],
)
def test_a_column_is_offered_only_if_it_is_near(tmp_path, words, heading):
    near = near_relation(words, load(tmp_path, boats=BOATS).store.schema.kinds["boats"])
    assert (near and near.name) == heading
