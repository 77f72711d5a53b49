"""What a generated user remembers of the conversation, and what their pronouns can mean."""

import re
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from krpds.linking.places import places
from krpds.query.frame import Frame, Records
from krpds.research.corpora.generated.parsed.answers import answers
from krpds.research.corpora.generated.parsed.sample import Sample, Unfit
from krpds.store.records import Record
from krpds.store.schema import Hop, Relation

_PLURAL = re.compile(r"(?i)^$|\b(?:they|them|their|those|these|both|each|two)\b|[们些几俩两各都]")
_OTHER = re.compile(r"other|另")
_MOST_LISTED = 8


@dataclass(frozen=True)
class Memory:
    sample: Sample
    frame: Frame | None = None  # of the last question
    asked: Frame | None = None  # the same, seen from the table that its line was about
    subjects: tuple[tuple[Record, ...], ...] = ()  # the latest first
    listed: tuple[Record, ...] = ()  # a list from before the last question
    lost: bool = False  # the last subject is one that the data lacks

    @cached_property
    def answers(self) -> tuple[Record, ...]:
        """Empty where they are not known."""
        with suppress(Unfit):
            return tuple(answers(self.frame, self.sample)) if self.frame and not self.lost else ()
        return ()

    @property
    def last_list(self) -> tuple[Record, ...]:
        several = self.answers if len(self.answers) > 1 else self.listed
        suggested = self.frame is not None and self.frame.act == "suggest"
        return several if len(several) <= (3 if suggested else _MOST_LISTED) else ()

    @property
    def namesakes(self) -> tuple[Record, ...]:
        """The records of the name that was just typed, if there are several."""
        latest = self.subjects[0] if self.subjects and self.frame else ()
        labels = Records(tuple(record.label for record in latest))
        typed = self.frame is not None and any(c.span and c.value == labels for c in self.frame.clauses)
        return latest if typed and len(latest) > 1 else ()

    def after(self, frame: Frame, asked: Frame, lost: bool = False) -> "Memory":
        named = [
            c.value.labels
            for c in asked.clauses
            if isinstance(c.value, Records) and c.op == "=" and not c.tested
        ]
        labels = {label for group in named for label in group}
        records = [record for record in self.sample.records.values() if record.label in labels]
        if len({record.kind for record in records}) > 1:
            records = []
        subject = tuple(records)
        earlier = [other for other in self.subjects[:1] if other != subject] or self.subjects[1:]
        subjects = (subject, *earlier) if subject else ()
        if frame.act == "chat":
            return Memory(self.sample, subjects=subjects)
        in_list = len(records) == 1 and records[0] in self.last_list and not frame.unplaced
        return Memory(self.sample, frame, asked, subjects, self.last_list if in_list else (), lost)

    def value(self, relation: Relation) -> str:
        """The one text that the last answer gave."""
        frame = self.frame
        if not frame or (frame.kind, frame.select) != (relation.kind, ((relation.name,),)):
            raise Unfit
        cells = [cell for record in self.answers for cell in self.sample.ends(record, (Hop(relation),))]
        if len(cells) != 1 or len(self.answers) != 1 or relation.type != "text":
            raise Unfit
        return cells[0].text

    def referred(self, role: str, words: str, kind: str) -> Records:
        """The records of a kind that words such as "it", "both" or "the second one" mean."""
        latest = self.subjects[0] if self.subjects else ()
        subject = next((records for records in self.subjects if records[0].kind == kind), ())
        meant = subject if role == "subject" else self.answers
        if role == "answer" and _OTHER.search(words):
            others = tuple(record for record in self.last_list if record not in latest)
            meant = others if len(self.last_list) == 2 else ()
        elif role == "answer" and (place := next(places(words, ["?"] * 99), None)):
            found = next(places(words, [record.label for record in self.last_list]), None)
            meant = tuple(record for record in self.last_list if found and record.label in found[2])
            if words[: place[0]].strip().lower() not in ("", "the"):
                raise Unfit
        elif role == "answer" and re.search(r"both|two|[俩两]", words) and len(meant) != 2:
            both = [group[0] for group in reversed(self.subjects) if len(group) == 1]
            meant = tuple(both) if len(both) == 2 else ()
        if not meant or any(r.kind != kind for r in meant) or (len(meant) > 1 and not _PLURAL.search(words)):
            raise Unfit
        return Records(tuple(record.label for record in meant))
