"""The replies that state no fact."""

from collections.abc import Sequence
from itertools import islice

from krpds.plan import Act, Language
from krpds.store import Graph
from krpds.wording.chinese import grammar as grammar_chinese
from krpds.wording.chinese import sentences as chinese
from krpds.wording.english import grammar as grammar_english
from krpds.wording.english import sentences as english
from krpds.wording.phrases import Piece, Stored, closed, joined

MOST_RELATIONS = 8
MOST_CHOICES = 6

FIXED: dict[Act, dict[Language, str]] = {
    "greet": {
        "en": "Hello! Ask me about anything in the data.",
        "zh": "你好！数据里的内容都可以问我。",
    },
    "thanks": {"en": "You're welcome.", "zh": "不客气。"},
    "bye": {"en": "Goodbye!", "zh": "再见！"},
    "chat": {
        "en": "All right. Ask me whatever you'd like to know.",
        "zh": "好的。想了解什么，直接问我就行。",
    },
    "unsupported": {
        "en": "I can't work that out. I can look things up, and filter, count, rank and add them.",
        "zh": "这个问题我算不出来。我可以查找、筛选、计数、排序和求和。",
    },
}


def taken_up(subject: str, language: Language) -> list[Piece]:
    """After a remark that names a record."""
    if language == "zh":
        return chinese.spaced(["关于", Stored(subject), "，你想了解什么？"])
    return ["What would you like to know about ", Stored(subject), "?"]


def no_fact(subject: str, graph: Graph, language: Language) -> list[Piece]:
    """What the graph lacks, then the names of the relations that it does hold on the subject."""
    own = graph.outgoing(subject)
    held = own or graph.incoming(subject)
    readable = grammar_chinese.readable if language == "zh" else grammar_english.readable
    topics = [Stored(topic) for topic in dict.fromkeys(map(readable, islice(held, MOST_RELATIONS)))]
    others = len(held) > MOST_RELATIONS
    if language == "zh":
        pieces: list[Piece] = ["数据里没有找到", Stored(subject), "的这项信息。"]
        if topics:
            opening = "可以查到的有：" if own else "它只出现在其他条目的这几项里："
            pieces += [opening, *chinese.listed(topics), "等。" if others else "。"]
        return chinese.spaced(pieces)
    pieces = closed(["I couldn't find that for ", Stored(subject)], ".")
    if topics:
        opening = " What I do have: " if own else " The name comes up only in other entries, under: "
        pieces += [opening, *joined(([topic] for topic in topics), ", "), " and more." if others else "."]
    return pieces


def no_entity(near: Sequence[str], language: Language) -> list[Piece]:
    offered = [Stored(name) for name in near[:MOST_CHOICES]]
    if language == "zh":
        asked = ["你是想问", *_either(offered), "？" if offered[1:] else "吗？"] if offered else []
        return chinese.spaced(["数据里没有找到相关的内容。", *asked])
    asked = [" Did you mean ", *english.listed(offered, word="or"), "?"] if offered else []
    return ["I found nothing on that in the data.", *asked]


def clarify(choices: Sequence[str], language: Language) -> list[Piece]:
    offered = [Stored(name) for name in choices[:MOST_CHOICES]]
    more = len(choices) - len(offered)
    if len(offered) < 2:
        if language == "zh":
            return chinese.spaced(["你是指", *offered, "吗？"]) if offered else ["你指的是哪一个？"]
        return ["Do you mean ", *offered, "?"] if offered else ["Which one do you mean?"]
    if language == "zh":
        options = chinese.listed(offered, more) if more else _either(offered)
        return chinese.spaced(
            ["你指的是哪一个？有", *options, "。"] if more else ["你指的是", *options, "？"]
        )
    if more:
        offered.append(Stored(f"one of {more} others" if more > 1 else "1 other"))
    return ["Which do you mean: ", *english.listed(offered, word="or"), "?"]


def _either(names: Sequence[Stored]) -> list[Piece]:
    return joined(([name] for name in names), "、", "，还是")


def help_with(questions: Sequence[str], language: Language) -> list[Piece]:
    if not questions:
        return ["数据里还没有任何内容。" if language == "zh" else "The data holds no facts yet."]
    quoted = [[Stored(f"‘{question}’" if "“" in question else f"“{question}”")] for question in questions]
    if language == "zh":
        return ["数据里的内容都可以问，比如：", *joined(quoted, "")]
    return ["You can ask about anything in the data, such as ", *joined(quoted, ", ", " or ")]
