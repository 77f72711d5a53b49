"""Replies that offer something: a reading to confirm, and what a companion asks back."""

from collections.abc import Sequence

from krpds.plan import Act, Language
from krpds.query.result import Column, Result
from krpds.query.tree import flattened
from krpds.reply import Reply
from krpds.store.schema import Relation, Schema
from krpds.wording.phrases import assemble
from krpds.wording.queries import QueryWords
from krpds.wording.speech import Speech, Words

ACKNOWLEDGED = {"en": "I see.", "zh": "嗯嗯。"}
_ASKING_BACK = {"en": "Shall I tell you the {heading} too?", "zh": "想知道{heading}吗？"}
_ASKING_OF = {"en": "Shall I tell you the {heading} of {name}?", "zh": "想知道{name}的{heading}吗？"}
_WHICH = {"en": "Which of them would you like to hear about?", "zh": "你想了解哪一个？"}
_WHAT_ELSE = {"en": "What else would you like to know?", "zh": "你还想了解什么？"}

COMPANY: dict[Act, dict[Language, str]] = {
    "greet": {"en": "Hello! What would you like to talk about?", "zh": "你好呀！想聊点什么？"},
    "thanks": {"en": "You're welcome! Is there anything else?", "zh": "不客气！还有什么想了解的吗？"},
    "bye": {"en": "Goodbye! It was good to talk.", "zh": "再见，聊得很开心！"},
    "chat": {
        "en": f"{ACKNOWLEDGED['en']} What would you like to hear about?",
        "zh": f"{ACKNOWLEDGED['zh']}还想聊点什么？",
    },
}


def is_it_this(result: Result, schema: Schema, language: Language) -> Reply:
    """The likeliest reading, in words, with no fact."""
    words, query = QueryWords(language, schema, result, telling=False), result.query
    if query.test is None:
        phrase, reading = "is it", _groups(words, result) if query.group else _records(words, result)
    else:
        phrase, reading = "is it whether", words.say("whether", said=_claim(words, result))
    text = words.draft([words.say("doubt"), words.say(phrase, reading=reading)]).text
    return Reply(text, "clarify", choices=(assemble(reading).text,))


def _claim(words: QueryWords, result: Result) -> Words:
    query = result.query
    name, claims = words.claim(query)
    names = words.named(query)
    if query.test:
        subject, claims = words.scope(query), flattened(query.test)
        many = len(names) != 1 and query.limit != 1
    elif query.having:
        return words.say("exist", kinds=words.groups(query, 2), condition=words.having(query))
    elif name:
        subject, many = words.names([name]), False
    elif names:
        return words.say("exist named", len(names), subject=words.subject(query))
    else:
        return words.found("exist", query)
    if len(claims) == 1:
        return words.statement(subject, claims[0], query.kind, True, many, adverb="or not")
    condition = words.conditions(claims, [query.kind], 1 + many)
    return words.say("meets", 1 + many, subject=subject, condition=condition)


def _titles(words: QueryWords, result: Result, columns: Sequence[Column]) -> Words:
    kind = result.query.kind
    return words.listed([words.as_noun(words.title(kind, c.trail, c.aggregate)) for c in columns])


def _records(words: QueryWords, result: Result) -> Words:
    query = result.query
    asked = [column for column in result.columns if column.selected and (column.trail or column.aggregate)]
    if len(asked) == 1 and words.title(query.kind, asked[0].trail, asked[0].aggregate) == [
        words.noun(query, 1)
    ]:
        asked = []  # not "the country of the countries"
    counts = bool(asked) and all(column.aggregate == "count" for column in asked)
    if not asked:
        reading = words.chosen(query)
    elif counts and not (asked[1:] or asked[0].trail or query.limit):
        reading = words.found("number", query)
    else:
        phrase = "number among" if counts and not words.named(query) else "its"
        reading = words.say(phrase, heading=_titles(words, result, asked), subject=words.scope(query))
    if query.order and not query.limit:
        return words.say("in order", None, opening=reading, **words.ranking(query))
    return reading


def _groups(words: QueryWords, result: Result) -> Words:
    query = result.query
    top = bool(query.order and query.limit)
    groups = words.groups(query, query.limit if top and query.limit else 1)
    if query.having:
        groups = words.say("having", subject=groups, condition=words.having(query))
    if top:
        return words.best(query, groups)
    if figures := [column for column in result.columns if column.aggregate]:
        groups = words.say("by", figures=_titles(words, result, figures), heading=groups)
    reading = words.say("the", heading=groups)
    whole = query.model_copy(update={"limit": None})
    return words.say("limited to", said=reading, subject=words.scope(whole)) if query.where else reading


def asking_back(relation: Relation | None, several: bool, language: Language, name: str = "") -> str:
    if relation is None:
        return (_WHICH if several else _WHAT_ELSE)[language]
    heading = Speech(language).heading(relation, many=relation.many)
    return (_ASKING_OF if name else _ASKING_BACK)[language].format(heading=heading, name=name)
