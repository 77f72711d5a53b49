"""In a table of questions and answers, find the question that is nearest to the user's."""

from functools import cached_property
from itertools import islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from krpds.query.frame import Frame, naming
from krpds.reasoning.encoder import SentenceEncoder
from krpds.store.records import Store
from krpds.store.schema import Relation
from krpds.text.keys import has_han

MAX_QUESTIONS = 2000
_SURE = 0.55  # cosines
_LIKELY = 0.46
_CHINESE = 0.08  # more, since the encoder finds any two Chinese questions more alike
_LEAD = 0.06  # over the second nearest


class Nearest(NamedTuple):
    frames: dict[str, Frame]  # by the stored question
    sure: bool


class QuestionsTable:
    def __init__(self, store: Store, encoder: SentenceEncoder) -> None:
        self._encoder = encoder
        self._frames: dict[str, Frame] = {}
        for kind in store.schema.kinds.values():
            asking = next(filter(_holds_questions, kind.relations), None)
            texts = [
                r for r in kind.relations if r is not asking and r.type in ("text", "passage") and r.samples
            ]
            if asking and texts and kind.rows <= MAX_QUESTIONS:
                answer = max(texts, key=lambda relation: np.mean([len(text) for text in relation.samples]))
                for label, question in islice(store.column(asking), MAX_QUESTIONS):
                    clause = naming([label])
                    self._frames[question] = Frame("query", kind.name, ((answer.name,),), (clause,))

    def nearest(self, message: str) -> Nearest | None:
        if not self._frames:
            return None
        with self._encoder.lock:
            likeness = self._vectors @ self._encoder.vector((message,))
        questions = list(self._frames)
        best = float(likeness.max())
        near = [questions[p] for p in np.argsort(-likeness)[:3].tolist() if likeness[p] > best - _LEAD]
        margin = _CHINESE * has_han(message)
        if best < _LIKELY + margin:
            return None
        return Nearest(
            {question: self._frames[question] for question in near},
            best >= _SURE + margin and not near[1:],
        )

    @cached_property
    def _vectors(self) -> NDArray[np.float32]:
        self._encoder.encode(self._frames)
        return np.stack([self._encoder.vector((question,)) for question in self._frames])


def _holds_questions(relation: Relation) -> bool:
    asked = [text.rstrip().endswith(("?", "？")) for text in relation.samples]
    return relation.type in ("text", "passage") and 2 * sum(asked) > len(asked)
