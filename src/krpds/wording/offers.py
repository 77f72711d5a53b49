"""Replies that offer something: a reading to confirm, and what a companion asks back."""

from krpds.plan import Act, Language
from krpds.query.result import Result
from krpds.reply import Reply
from krpds.store.schema import Relation, Schema
from krpds.wording.phrases import Stored, assemble
from krpds.wording.queries import QueryWords
from krpds.wording.speech import Speech, Words

_UNSURE = {
    "en": ("I'm not sure that I understood. Do you mean ", "?"),
    "zh": ("我不确定是否理解对了。你是想问", "吗？"),
}
_OF = {"en": ("the ", " of "), "zh": ("", "的")}
_COUNT = {"en": "number", "zh": "数量"}
_EACH = {"en": (", by ", ""), "zh": ("（按", "分）")}
_ANY = {"en": ("whether there are ", ""), "zh": ("有没有", "")}
_WHETHER = {"en": "whether ", "zh": "是否"}
_ASKING_BACK = {"en": ("Shall I tell you the ", " too?"), "zh": ("想知道", "吗？")}
_WHICH = {"en": "Which of them would you like to hear about?", "zh": "你想了解哪一个？"}
_WHAT_ELSE = {"en": "What else would you like to know?", "zh": "你还想了解什么？"}

COMPANY: dict[Act, dict[Language, str]] = {
    "greet": {"en": "Hello! What would you like to talk about?", "zh": "你好呀！想聊点什么？"},
    "thanks": {"en": "You're welcome! Is there anything else?", "zh": "不客气！还有什么想了解的吗？"},
    "bye": {"en": "Goodbye! It was good to talk.", "zh": "再见，聊得很开心！"},
    "chat": {"en": "I see. What would you like to hear about?", "zh": "嗯嗯。还想聊点什么？"},
}


def is_it_this(result: Result, schema: Schema, language: Language) -> Reply:
    """The likeliest reading, in words, with no fact."""
    words, query = QueryWords(language, schema, result), result.query
    asked = words.chosen(query)
    titles: list[Words] = [
        words.title(query.kind, column.trail, column.aggregate) if column.trail else [_COUNT[language]]
        for column in result.columns
        if column.selected and (column.trail or column.aggregate)
    ]
    if query.test:
        tests = [words.statement(asked, part, query.kind, True) for part in query.test]
        asked = [_WHETHER[language], *words.listed(tests)]
    elif titles:
        article, of = _OF[language]
        listed = words.listed(titles)
        asked = [*asked, of, *listed] if words.chinese else [article, *listed, of, *asked]
    elif query.test is not None:
        asked = _between(_ANY[language], asked)
    if query.group:
        asked = [*asked, *_between(_EACH[language], words.title(query.kind, result.columns[0].trail))]
    text = words.draft([_between(_UNSURE[language], asked)]).text
    return Reply(text, "clarify", choices=(assemble(asked).text,))


def asking_back(relation: Relation | None, several: bool, language: Language) -> str:
    if relation is None:
        return (_WHICH if several else _WHAT_ELSE)[language]
    return assemble(_between(_ASKING_BACK[language], [Stored(Speech(language).heading(relation))])).text


def _between(ends: tuple[str, str], words: Words) -> Words:
    return [ends[0], *words, ends[1]]
