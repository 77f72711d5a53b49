"""Whether "he", "she" or "it" means the subject, or the answer that was just given about it."""

from dataclasses import replace

from krpds.query.following import subject_of
from krpds.query.frame import Frame, Records
from krpds.query.parser.inputs import Page
from krpds.query.state import State
from krpds.store.inference.headings import words as heading_words
from krpds.store.inference.vocabulary import PEOPLE
from krpds.store.records import Store
from krpds.text.genders import gender_of_noun, gender_of_pronouns
from krpds.wording.english.frames import Noun
from krpds.wording.speech import frame_of_relation


def with_pronoun(state: State, frame: Frame, message: str) -> State:
    """Keep what the user called the record that the message took for granted."""
    subject, gender = subject_of(frame), gender_of_pronouns(message)
    if not (gender and subject and len(subject.labels) == 1) or any(clause.span for clause in frame.clauses):
        return state
    return replace(state, called=(subject.labels[0], gender))


def mistakes_a_pronoun(frame: Frame, page: Page, store: Store) -> bool:
    offered = {carry.source: carry.clauses[0].value for carry in page.carries if carry.clauses}
    subject, answer = offered.get("subject"), offered.get("answer") or offered.get("value")
    gender = gender_of_pronouns(page.inputs.text)
    if not (gender and answer and isinstance(subject, Records)):
        return False
    carried = [clause.value for clause in frame.clauses if not clause.span]
    to_the_answer = _means_the_answer(gender, subject, answer, page.state, store)
    return to_the_answer is not None and (subject if to_the_answer else answer) in carried


def _means_the_answer(
    gender: str, subject: Records, answer: object, state: State, store: Store
) -> bool | None:
    """None if nothing tells."""
    heading = state.frame.select[0][-1] if state.frame and len(state.frame.select) == 1 else ""
    if gender != "it" and (own := gender_of_noun(heading)):
        return own == gender
    if gender != "it" and state.called == (subject.labels[0], "he" if gender == "she" else "she"):
        return True
    pair = (answer, subject) if isinstance(answer, Records) else ()
    if [_is_person(records.labels[0], store) for records in pair] == [True, False]:
        return gender != "it"
    return None


def _is_person(label: str, store: Store) -> bool:
    """By its kind, or by being somebody's founder or manager."""
    if (record := store.labelled(label)) is None:
        return False
    parts = (frame_of_relation(hop.relation) for hop in store.hops_of(record.id) if hop.inverse)
    return PEOPLE.ends(heading_words(record.kind)) or any(isinstance(p, Noun) and p.person for p in parts)
