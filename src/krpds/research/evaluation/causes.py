"""Why a turn went wrong (section 6), from its record alone."""

from collections.abc import Collection, Sequence
from typing import Literal

from krpds.research.corpora.dialogue import Bare
from krpds.research.evaluation.running import Record, bare
from krpds.research.evaluation.stated import clauses, has_run, numbers, plain
from krpds.text.tokens import share, units

Cause = Literal["wrong entity", "wrong relation", "wrong value", "missed knowledge", "other"]
_MIN_QUOTE = 6  # characters that make a clause a quotation of a gold value, and no mere word of it


def cause_of(record: Record) -> Cause | None:
    """None for a turn that states gold knowledge, or that has none to state and is not marked wrong."""
    if not record.gold:
        return "other" if record.right is False else None
    stated = {bare(fact) for fact in record.reply.facts}
    if not stated:
        return "wrong value" if _misspelt(record) else None if _quotes_gold(record) else "missed knowledge"
    if record.right and not stated.isdisjoint(record.gold):
        return "wrong value" if _misspelt(record) else None
    others = stated.difference(record.gold)
    return _nearest(others, record.gold) if others else "missed knowledge"


def _nearest(stated: Collection[Bare], gold: Sequence[Bare]) -> Cause:
    """By the stated fact that comes closest to a gold one."""
    if {fact[:2] for fact in stated} & {fact[:2] for fact in gold}:
        return "wrong value"
    return "wrong relation" if {fact[0] for fact in stated} & {fact[0] for fact in gold} else "wrong entity"


def _misspelt(record: Record) -> bool:
    """Whether the text has numbers that neither its facts, the gold ones nor the conversation hold."""
    if record.reply.kind in ("unknown", "clarify"):
        return False
    triples = [*record.gold, *(hop for fact in record.reply.facts for hop in (bare(fact), *fact.path))]
    sources = [" ".join(triple) for triple in triples] + [message["content"] for message in record.context]
    text = record.reply.text
    if record.reply.facts and all(_is_copied(text[slice(*f.span)], bare(f)) for f in record.reply.facts):
        return False
    runs = filter(None, map(numbers, clauses(text)))
    return not all(any(has_run(source, run) for source in sources) for run in runs)


def _is_copied(quote: str, fact: Bare) -> bool:
    return bool(quote) and (quote == fact[0] or quote in fact[2])


def _quotes_gold(record: Record) -> bool:
    text = plain(record.reply.text)
    return any(
        plain(tail) in text
        or any(
            (numbers(clause) and has_run(tail, numbers(clause)))
            or (len(clause) >= _MIN_QUOTE and share(units(clause), units(tail)) > 0.5)
            for clause in clauses(text.replace(plain(head), " "))
        )
        for head, _, tail in record.gold
    )
