"""Replies that give no answer, each with its true reason."""

from collections.abc import Collection, Sequence

from krpds.plan import Language
from krpds.reply import Reply
from krpds.store.schema import Relation, Schema
from krpds.wording import phrases_replies as replies
from krpds.wording.phrases import Stored, assemble, cut, joined
from krpds.wording.speech import Speech, Words, is_bare
from krpds.wording.titles import Titles

_LONGEST_QUOTE = 60


def unusable(words: Sequence[str], language: Language, near: Relation | None = None) -> Reply:
    """Words that nothing in the data explains, if any can be quoted. `near` is offered, never stated."""
    speech = Speech(language)
    quoted = speech.listed([_quoted(speech, text) for text in words[: replies.MOST_CHOICES]], "or")
    lacking = speech.say("unusable" if words else "partly unusable", words=quoted)
    return _unknown(speech, lacking, _nearest(speech, near))


def misread(words: str, language: Language) -> Reply:
    """Words that the data does have, but for which the reading has no place."""
    speech = Speech(language)
    return _unknown(speech, speech.say("misread", words=_quoted(speech, words)))


def no_relation(
    schema: Schema,
    kind: str,
    asked: str,
    language: Language,
    subject: str = "",
    near: Relation | None = None,
    filled: Collection[Relation] | None = None,
) -> Reply:
    """A kind, or its record `subject` with the columns `filled`, lacks what was `asked`, if anything."""
    speech = Speech(language)
    words = _quoted(speech, asked) if asked else speech.say("that")
    own = [relation for relation in schema.kinds[kind].relations if not relation.role]
    own = [relation for relation in own if filled is None or relation in filled]
    held = (
        speech.say("relations", items=_some(speech, [speech.heading(relation) for relation in own]))
        if own
        else []
    )
    kinds = _kinds(speech, schema, kind)
    phrase = "no such relation" if not subject and is_bare(kinds) else "no relation"
    lacking = speech.say(phrase, words=words, subject=Stored(subject) if subject else kinds)
    return _unknown(speech, lacking, _nearest(speech, near) or held)


def no_value(
    schema: Schema, relation: Relation, asked: str, language: Language, present: Sequence[str] | None = None
) -> Reply:
    """No record has this value or year. `present` are those that there are, by default the relation's."""
    speech = Speech(language)
    values = list(dict.fromkeys(relation.samples if present is None else present))
    whole = present is not None or relation.distinct <= len(values)
    if not (relation.is_year or relation.type == "date"):
        kinds, heading = _kinds(speech, schema, relation.kind), speech.heading(relation)
        lacking = speech.say("no value", kinds=kinds, heading=heading, value=_quoted(speech, asked))
        listed = values and whole and relation.type != "passage"
        return _unknown(speech, lacking, speech.say("present", items=_some(speech, values)) if listed else [])
    if relation.is_year and not whole and relation.least is not None and relation.most is not None:
        ends = f"{relation.least:.0f}", f"{relation.most:.0f}"
        return _unknown(
            speech, speech.say("no year", value=asked), speech.say("span", first=ends[0], last=ends[1])
        )
    return no_year(asked, values if whole and relation.is_year else [], language)


def no_year(asked: str, years: Sequence[str], language: Language) -> Reply:
    """A year that is absent, whether years are a column's values or stand in the headings."""
    speech, years = Speech(language), sorted(set(years))
    unbroken = (
        all(map(str.isdecimal, years)) and len(years) > 2 and int(years[-1]) - int(years[0]) < len(years)
    )
    held: Words = []
    if unbroken or len(years) > replies.MOST_RELATIONS + 4:
        held = speech.say("range" if unbroken else "span", first=years[0], last=years[-1])
    elif years:
        held = speech.say("years", items=speech.listed([[year] for year in years]))
    return _unknown(speech, speech.say("no year", value=speech.period(asked).removesuffix("年")), held)


def unknown_name(name: str, near: Sequence[str], language: Language) -> Reply:
    speech = Speech(language)
    offered = speech.listed([[Stored(label)] for label in near[: replies.MOST_CHOICES]], "or")
    asked = speech.say("did you mean", items=offered) if near else []
    lacking = speech.say("no name", words=_quoted(speech, name)) if name else speech.say("no such name")
    return _unknown(speech, lacking, asked)


def no_wish(wish: str, labels: Sequence[str], language: Language) -> Reply:
    """Nothing mentions what was wished for, but any records that are given may be of the right sort."""
    speech = Speech(language)
    said = [speech.say("no wish", words=_quoted(speech, wish))]
    if labels:
        said.append(speech.say("offer", items=speech.listed([[Stored(label)] for label in labels], "or")))
    return _unknown(speech, *said)


def mentioned(words: str, labels: Sequence[str], language: Language, lacked: str = "") -> Reply:
    """The question was not understood, or the data `lacked` a part, but these records have its words."""
    speech = Speech(language)
    items = speech.listed([[Stored(label)] for label in labels])
    doubt = speech.say("no wish", words=_quoted(speech, lacked)) if lacked else speech.say("no need")
    said = speech.say("comes up", said=doubt, words=_quoted(speech, words), items=items)
    return _unknown(speech, said, speech.say("offer them", len(labels)))


def which_record(labels: Sequence[str], language: Language) -> Reply:
    return Reply(assemble(replies.clarify(labels, language)).text, "clarify", choices=tuple(labels))


def which_question(questions: Sequence[str], language: Language) -> Reply:
    """Stored questions that are near the user's."""
    quoted = [f"“{question}”" for question in questions]
    text = f"你是想问{'还是'.join(quoted)}" if language == "zh" else f"Do you mean {' or '.join(quoted)}"
    return Reply(text, "clarify", choices=tuple(questions))


def which_relation(relations: Sequence[Relation], language: Language) -> Reply:
    """The choices are the relations' names as stored."""
    speech = Speech(language)
    headings = [speech.heading(relation) for relation in relations]
    names = [relation.name for relation in relations]
    offered = headings if len(set(headings)) == len(headings) else names
    if len(set(offered)) < len(offered):
        offered = [f"{relation.name} ({relation.kind})" for relation in relations]
    text = assemble(replies.clarify(offered, language)).text
    if all(heading.startswith("“") for heading in offered):
        items = speech.listed([[heading] for heading in offered], "or")
        text = speech.draft([speech.say("which column", items=items)]).text
    return Reply(text, "clarify", choices=tuple(names))


def end_of_list(language: Language) -> Reply:
    speech = Speech(language)
    return _unknown(speech, speech.say("end"))


def unsupported(language: Language) -> Reply:
    return Reply(replies.FIXED["unsupported"][language], "unknown")


def _unknown(speech: Speech, *sentences: Words) -> Reply:
    return Reply(speech.draft(sentences).text, "unknown")


def _quoted(speech: Speech, text: str) -> Words:
    text = " ".join(text.split())
    return speech.say(
        "quoted", words=text if len(text) <= _LONGEST_QUOTE else text[: _LONGEST_QUOTE - 1] + "…"
    )


def _nearest(speech: Speech, near: Relation | None) -> Words:
    return speech.say("nearest", heading=speech.heading(near)) if near else []


def _kinds(speech: Speech, schema: Schema, name: str) -> str:
    return Titles(speech.language, schema).called(name)


def _some(speech: Speech, texts: Sequence[str]) -> Words:
    items: list[Words] = [[Stored(text)] for text in cut(texts)]
    if len(items) == len(texts):
        return speech.listed(items)
    return speech.say("and others", items=joined(items, speech.word("comma")))
