"""Find names that the graph has never heard of, where a stored value should stand."""

import re
from collections.abc import Iterator

from krpds.text.clauses import Clause, asks
from krpds.text.keys import HAN, has_han, key
from krpds.text.polarity import denies
from krpds.text.ranges import Span, within
from krpds.text.tokens import FUNCTION_WORDS, share, units
from krpds.verification.claim import Claim
from krpds.verification.cues import CUED, cue, other_matter, words_of
from krpds.verification.scene import Scene
from krpds.verification.topics import Topic, holding, is_listed, topic_at

_WORD = r"[A-ZÀ-Þ](?:[^\W_]|['’](?!s\b)|-(?=\w))*"
_CAPITALISED = re.compile(
    rf"(?<![A-Za-z\d'’]){_WORD}(?:(?<=[A-Z])\.)?(?: (?:(?:of|de|van|von|la|du) )?{_WORD}){{0,5}}"
)
_TITLED = re.compile(r"(?<=《)[^《》]{1,40}(?=》)")
_LOWER_CASE = re.compile(
    r"(?:\b(?:is|are|was|in|as|includes?|offers)|['’]s|:|,|^) ?(?:an? )?(?<![a-z])"
    r"(?=([a-z][a-z-]+(?: (?!and\b)[a-z][a-z-]+){0,3})(?:$|,| and\b))"
)
_HAN_SLOT = re.compile(
    rf"(?:^|叫做|包括|来自|[是为叫有:：于在由、和及])(?=((?:(?![是叫和及等])[{HAN}·]){{2,24}}?)"
    r"(?:[啊呀呢吧哦啦的]?$|[、和及等]|担任|是))"
)
_HAN_AGENT = re.compile(rf"(?:由|是(?=[{HAN}·]{{4,14}}的$))([{HAN}·]{{2,14}})")
_HAN_CHAT = re.compile(
    "[的了很挺太不没谁哪啥什么个位些我你您他她它这那吗呢吧啊呀哦嗯哈也还都就在有去看说想要会能最真]|"
    "比较|非常|特别|知道|记得|当然|可以|清楚|了解|应该|确实|必须|肯定|厉害|著名|许多|好[多几]|其[他中]|蛮|"
    "[人大多少错棒]$|^一|自己|尤其|因为|所以|但是?$|^对$"
)
_CHAT = re.compile(
    "sure|certainly|sorry|unfortunately|actually|great|excellent|lovely|nice|wonderful|fine|unknown|available|"
    "unavailable|listed|missing|very|quite|really|too|worth|popular|famous|different|same|right|correct|true|"
    "closed|open|however|indeed|absolutely|enjoy|sadly|hmm|oh|ah|welcome|try|visit|others|among|etc|entry|"
    "bye|goodbye|cheers|greetings|maybe|perhaps|none|unclear|unsure|hey|nope|yep|yeah|exactly"
)


def judge_strangers(scene: Scene, clause: Clause) -> None:
    if asks(scene.text, clause):
        return
    for start, end, strict in _candidates(scene, clause):
        spelled = any(item.end > start for item in within(scene.spelled, start - 60, end))
        if (
            not spelled
            and scene.is_open(start, end)
            and not scene.figures_in(start, end)
            and (claim := _judge(scene, clause, (start, end), strict))
        ):
            scene.add(claim)


def _candidates(scene: Scene, clause: Clause) -> Iterator[tuple[int, int, bool]]:
    """Stretches that may be names. `strict` ones look like any other words, so need a bare clause."""
    text = scene.text[clause.start : clause.end]
    found = [(*title.span(), False) for title in _TITLED.finditer(text)]
    for run in _CAPITALISED.finditer(text):
        words = run[0].split(" ")
        skipped = 0
        while words and _is_chat(words[0]):
            skipped += len(words.pop(0)) + 1
        opening = clause.start + run.start() == clause.sentence[0] and len(words) == 1 and not skipped
        if words:
            found.append((run.start() + skipped, run.end(), opening))
    for slot in _LOWER_CASE.finditer(text):
        if not any(map(_is_chat, slot[1].split())):
            found.append((*slot.span(1), True))
    found += [(*slot.span(1), True) for slot in _HAN_SLOT.finditer(text) if not _HAN_CHAT.search(slot[1])]
    for agent in _HAN_AGENT.finditer(text):  # 由某某创办
        for size in range(2, len(agent[1]) - 1):
            if scene.sheets.relations_cued(words_of(agent[1][size : size + 2])):
                if not _HAN_CHAT.search(agent[1][:size]):
                    found.append((agent.start(1), agent.start(1) + size, True))
                break
    for start, end, strict in sorted(found):
        yield clause.start + start, clause.start + end, strict


def _is_chat(word: str) -> bool:
    word = re.split("['’]", word.lower())[0]
    return word in FUNCTION_WORDS or _CHAT.fullmatch(word) is not None


def _judge(scene: Scene, clause: Clause, span: Span, strict: bool) -> Claim | None:
    typed = scene.text[slice(*span)]
    if key(typed) in scene.sheets.relation_keys or typed in FUNCTION_WORDS:
        return None
    if denies(scene.before(clause, span[0])) or denies(scene.after(clause, span[1])):
        return None
    if listed := _list_before(scene, clause, *span):
        relations = [listed]
    else:
        topic = topic_at(scene, clause, span, (clause.start, clause.end))
        relations = [r for r in topic.relations if _fills_slot(scene, clause, span, strict, topic, r)]
    relations = [relation for relation in relations if _looks_like_value(scene, typed, relation)]
    if not relations or not scene.subjects:
        return None
    heads = [*scene.subjects, *scene.others(scene.subjects)]
    if holders := holding(scene, heads, typed):
        held = next((triple for triple in holders if triple.relation in relations), None)
        return held and Claim(*span, "backed", held.head, (held,))
    for relation in relations:
        for head in heads:
            if triples := scene.graph.outgoing(head).get(relation):
                translated = has_han(typed) != has_han(triples[0].tail) and (
                    strict or bool(listed) or not topic.by_draft
                )
                if translated or any(share(units(typed), units(t.tail)) > 0.75 for t in triples[:50]):
                    return None
                return Claim(*span, "wrong", head, scene.likeliest(triples, typed), swap=True)
    if listed or not topic.by_draft or topic.relations[relations[0]] < 0.6 or span[0] == clause.start:
        return None
    owned = any(relation in scene.graph.outgoing(head) for head in heads for relation in topic.relations)
    bare = not other_matter(scene.around(clause, *span), relations[0])
    return Claim(*span, "missing", heads[0]) if bare and not owned else None


def _looks_like_value(scene: Scene, typed: str, relation: str) -> bool:
    shape = scene.sheets.shape(relation)
    if not shape.named or len(typed) > 2 * shape.longest + 4 or cue(relation, words_of(typed)) >= 0.9:
        return False
    return not (shape.capitalised and typed[0].islower())


def _fills_slot(scene: Scene, clause: Clause, span: Span, strict: bool, topic: Topic, relation: str) -> bool:
    """Whether a clause gives a stretch as the relation's value, and says little else."""
    before, after = scene.before(clause, span[0]), scene.after(clause, span[1])
    if other_matter(f"{_without_list(before)} {_without_list(after)}", relation) > (
        topic.by_draft and not strict
    ):
        return False
    opens = strict and span[0] == clause.start
    if not topic.by_draft:  # the bare answer to a question
        alone = len(scene.clauses) == 1 and scene.text[span[1] : span[1] + 1] not in ("!", "！")
        early = not has_han(before) or len(before.strip()) <= 5
        return not scene.answered[relation] and early and (alone or not opens)
    if before.endswith("是"):  # 导演是X and 是X导演的 name someone; 是实力派导演 only describes
        return cue(relation, words_of(before)) >= CUED or after.strip()[1:].endswith("的")
    return not opens or after.startswith((" is ", " was ")) or (after.startswith("是") and "的" in after)


def _without_list(text: str) -> str:
    return _CAPITALISED.sub(" ", re.sub(rf"[、和及][{HAN}·]+|[{HAN}·]{{2,8}}、|《[^》]*》", " ", text))


def _list_before(scene: Scene, clause: Clause, start: int, end: int) -> str:
    """The relation of a list that a stretch goes on with."""
    for claim in reversed(scene.claims[-24:]):
        if claim.facts and not claim.figure and not claim.inverse and 0 < start - claim.end < 12:
            gap = scene.text[claim.end : start]
            many = len(scene.graph.outgoing(claim.subject).get(claim.relation, ())) > 1
            joined = "and" in gap or re.search("[、和及]", gap) or (many and "," in gap)
            if (
                joined
                and is_listed(scene, claim.end, start)
                and claim.relation not in scene.graph.passage_relations
            ):
                return claim.relation if start > clause.start or not scene.after(clause, end).strip() else ""
    return ""
