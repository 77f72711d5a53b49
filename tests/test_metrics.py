import json
import math
import sys

import pytest
from scripted import invoke
from tokenizers import Tokenizer, models, pre_tokenizers

from krpds import KrpdsError
from krpds.research.commands.score import score
from krpds.research.evaluation.intervals import share
from krpds.research.evaluation.metrics import bleu, bleu_4_from_counts, bleu_counts, distinct, score_texts
from krpds.research.evaluation.tokens import Tokens, splitter


def test_bleu_matches_a_hand_calculation():
    # Matches 3/4, 2/3, 1/2 and 0/1, which method 3 makes 1/2; four characters against five.
    penalty, precisions = math.exp(1 - 5 / 4), [3 / 4, 2 / 3, 1 / 2, 1 / 2]
    expected = [100 * penalty * math.prod(precisions[:n]) ** (1 / n) for n in (1, 2, 3, 4)]
    assert score_texts(["abcde"], ["a b\u3000cx"]).bleu == pytest.approx(expected)


@pytest.mark.parametrize("replies", [["abcdx", "bca", ""], ["ax", "b", "c"], ["x", "y", "z"], ["", "", ""]])
def test_the_bootstrap_scores_a_resample_as_nltk_would(replies):
    references = ["abcde", "abc", "cc"]
    sums = [sum(column) for column in zip(*map(bleu_counts, references, replies), strict=True)]
    assert bleu_4_from_counts(sums) == pytest.approx(bleu(references, replies)[3])


def test_distinct_counts_every_ngram_unless_asked_for_the_published_variant():
    assert distinct(["abab", "abc"], 2) == pytest.approx(100 * 3 / 5)
    assert distinct(["abab", "abc"], 2, published=True) == pytest.approx(100 * 2 / 3)
    assert distinct(["ab", ""], 4) == 0


def test_intervals_resample_whole_dialogues():
    outcomes = [turn < 200 for turn in range(400)]
    by_turn = share(enumerate(outcomes))
    by_dialogue = share((turn // 50, right) for turn, right in enumerate(outcomes))
    assert by_turn.percent == by_dialogue.percent == 50
    assert by_turn.interval == pytest.approx((45.1, 54.9), abs=1)  # 50 ± 1.96 standard errors
    assert by_dialogue.interval[0] <= 25 and by_dialogue.interval[1] >= 75
    assert share([]).percent is None


def test_jieba_words_drop_white_space():
    pytest.importorskip("jieba")
    assert splitter(Tokens.JIEBA)("我们 喜欢北京") == ["我们", "喜欢", "北京"]


def test_a_missing_jieba_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "jieba", None)
    with pytest.raises(KrpdsError, match=r"krpds\[jieba\]"):
        splitter(Tokens.JIEBA)


def test_wordpieces_come_from_the_tokenizer(monkeypatch):
    tokenizer = Tokenizer(models.WordPiece({"[UNK]": 0, "12": 1, "##3": 2}, unk_token="[UNK]"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    monkeypatch.setattr(Tokenizer, "from_pretrained", lambda name: tokenizer)
    assert splitter(Tokens.WORDPIECE)("123 12") == ["12", "##3", "12"]


def test_score_keeps_blank_lines_and_signs_its_figures(tmp_path):
    references, replies = tmp_path / "references", tmp_path / "replies"
    references.write_bytes("\ufeffone two\u2028three four\r\nfive\r\n".encode())
    replies.write_text("one two three four\n\n")
    files = "--references", references, "--replies", replies
    scores = json.loads(invoke(score, *files, "--tokens", "word", "--json").stdout)
    assert scores["replies"] == 2
    assert scores["bleu"][0] == pytest.approx(100 * math.exp(1 - 5 / 4) * 4 / 5)
    assert scores["distinct"] == [100] * 4
    assert scores["signature"].startswith("tokens:word|")
    assert "distinct:published" in invoke(score, *files, "--published-distinct").stdout


def scored(folder, references, replies):
    (folder / "references").write_text(references, "utf-8")
    (folder / "replies").write_text(replies, "utf-8")
    files = "--references", folder / "references", "--replies", folder / "replies"
    return json.loads(invoke(score, *files, "--json").stdout)


@pytest.mark.parametrize(
    ("references", "replies"),
    [
        ("café\nnaïve", "cafe\u0301\nnai\u0308f"),
        ("cafe\u0301\nnaïve\n\n \n", "café\nnaïf"),
        ("café\nnaïve", "café\nnaïf\n\n\n"),
        ("café\rnaïve\r", "café\rnaïf\r\r"),
        ("café\nnaïve\n\n", "café\nnaïf\n\n"),
    ],
)
def test_score_ignores_how_accents_are_encoded_and_blank_lines_at_the_end(tmp_path, references, replies):
    assert scored(tmp_path, references, replies) == scored(tmp_path, "café\nnaïve", "café\nnaïf")


def test_score_takes_a_last_blank_line_for_an_empty_reply_only_if_the_count_fits(tmp_path):
    assert scored(tmp_path, "a\nb\n\n\n", "a\n\n")["replies"] == 2
    with pytest.raises(KrpdsError, match=r"has 2 lines, but .* has 4 lines \(the last 3 blank\)"):
        scored(tmp_path, "a\nb\n", "a\n\n\n\n")
    with pytest.raises(KrpdsError, match="only blank lines"):
        scored(tmp_path, "\n", "\n")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"a\n", "has 2 lines, but .*replies has 1"),
        (b"a\n\xff", "replies:2: not valid UTF-8"),
        (b"", "empty"),
    ],
)
def test_score_names_a_bad_file(tmp_path, content, cause):
    (tmp_path / "references").write_text("a\nb\n")
    (tmp_path / "replies").write_bytes(content)
    with pytest.raises(KrpdsError, match=cause):
        invoke(score, "--references", tmp_path / "references", "--replies", tmp_path / "replies")
