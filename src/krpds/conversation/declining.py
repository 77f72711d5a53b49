"""Say truly why a message gets no answer."""

from dataclasses import replace

from krpds.conversation.doubts import other_number
from krpds.linking.mentions import MentionFinder
from krpds.plan import Language
from krpds.query.following import subject_of
from krpds.query.frame import Clause, Frame, Records
from krpds.query.parser.reading import Reader
from krpds.query.state import ABSENT
from krpds.reply import Reply
from krpds.store.records import Store
from krpds.store.schema import Relation
from krpds.wording import phrases_replies as replies
from krpds.wording import refusals
from krpds.wording.phrases import assemble

_NEAR = 0.45  # how like the missing words a heading must be, to be offered
_MOST_NEAR = 3


def declined(
    frame: Frame, reader: Reader, store: Store, finder: MentionFinder, language: Language
) -> tuple[Reply, dict[str, Frame]]:
    """The reply, and the frame of each name that it offers in place of one that the data lacks."""
    text, schema = reader.page.inputs.text, store.schema
    words = [text[start:end] for start, end in frame.unplaced]
    subject = subject_of(frame)
    if subject == ABSENT or not frame.kind:
        return _nothing(language), {}
    years = other_number(list(schema.kinds[frame.kind].relations), reader)
    if years and years[0] not in years[1] and any(years[0] in word for word in words or [text]):
        return refusals.no_year(years[0], years[1], language), {}
    offered = _near_names(frame, text, store, finder)
    if (
        words
        and (offered or not (frame.clauses or frame.missing or frame.aggregates))
        and (frame.select or offered)
    ):
        return refusals.unknown_name(words[0], list(offered), language), offered
    if frame.missing and (frame.clauses or frame.aggregates or frame.order):
        named = subject.labels[0] if subject and len(subject.labels) == 1 else ""
        record = store.labelled(named)
        kind = record.kind if record else frame.kind
        near = _near_relation(frame, kind, reader)
        return refusals.no_relation(schema, kind, " ".join(words), language, named, near), {}
    if words:
        return refusals.unusable(words, language, _near_relation(frame, frame.kind, reader)), {}
    return _nothing(language), {}


def _nothing(language: Language) -> Reply:
    return Reply(assemble(replies.no_entity((), language)).text, "unknown")


def _near_names(frame: Frame, text: str, store: Store, finder: MentionFinder) -> dict[str, Frame]:
    offered = {}
    for mention in finder.find(text):
        touching = any(start <= mention.end + 1 and mention.start <= end + 1 for start, end in frame.unplaced)
        if not touching or frame.missing or mention.how == "value":
            continue
        for record in filter(None, map(store.labelled, mention.names[:_MOST_NEAR])):
            if record.kind == frame.kind and mention.how != "exact" and len(mention.names) <= _MOST_NEAR:
                others = (c for c in frame.clauses if c.path or not isinstance(c.value, Records))
                clauses = (Clause((), "=", Records((record.label,))), *others)
                offered[record.label] = replace(frame, clauses=clauses, unplaced=())
    return offered


def _near_relation(frame: Frame, kind: str, reader: Reader) -> Relation | None:
    tokens = [token for span in frame.unplaced for token in reader.page.words.within(*span)]
    likeness = {
        item.relation: float(reader.likeness[tokens, place].max())
        for place, item in enumerate(reader.page.items)
        if tokens and item.relation and item.kind == kind
    }
    best = max(likeness, key=likeness.__getitem__, default=None)
    return best if best and likeness[best] >= _NEAR else None
