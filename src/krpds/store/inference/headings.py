"""What the names of tables and columns suggest, in English and Chinese."""

import re
from functools import lru_cache

from krpds.store.inference.vocabulary import ATTRIBUTES, USUAL_WORD
from krpds.text.keys import has_han, key, relation_words

Words = tuple[str, ...]

_IRREGULAR = {"people": "person", "children": "child", "men": "man", "women": "woman", "indices": "index"}
_PLURALS = [
    (re.compile(pattern), ending)
    for pattern, ending in (
        (r"(ss|us|is|news|series|species|ics)$", r"\1"),
        (r"(movie|cookie|calorie|^tie|^pie)s$", r"\1"),
        (r"(?<=[^aeiou])ies$", "y"),
        (r"(ss|sh|ch|x|zz|campus|^bus|status)es$", r"\1"),
        (r"(?<=..)s$", ""),
    )
]
_FILE_WORDS = frozenset("tbl table data dataset list export raw latest final dim 表".split())
_HAN_FILE_WORD = re.compile(r"(?<=..)(?:信息表|信息|列表|清单|名单|数据|表)$")
_ID_WORDS = frozenset("id key pk fk uuid guid code no nr num number ref reference".split())
_CODES = frozenset("sku isbn ean upc barcode iata icao iso ticker symbol doi 工号 学号 货号 条码".split())
_HAN_ID = re.compile(r"(?:编号|编码|代码|代号|号码|号|id)$")
_ID_ENDING = re.compile(
    r"(?:[\s_.-]+(?i:ids?|key|fk|code|no\.?|nr|num|number|ref)|I[Dd]|Key|Code|No|编号|编码|代码)$"
)
# Words that are run together, as in `deptno` and `productname`, but not in `casino` or `nickname`.
_GLUED = re.compile(
    r"(?!(?:sur|nick|fore|user|file|host|re)name|(?:post|zip|bar|pass|uni)code|(?:tech|infer)no|"
    r"(?:in)?valid|(?:hybr|liqu|sol|rap|hum|pyram|orch|squ|flu|cov|madr|lip|rig|viv|arachn)id|.*[ao]id$|"
    r".*[aio]no$|(?:mon|tur|hoc|whis|joc|don|hot)key)([a-z]{3,}?)(id|no|code|key|name)"
)
_QUALIFIER = re.compile(r"(?<=\S)\s*[(（\[][^()（）]*[)）\]]$")

_ALIASES = frozenset(
    key(name)
    for name in (
        "alias|aliases|aka|also known as|also called|known as|other name|other names|nickname|nicknames|"
        "alt name|alt names|alt label|alternate name|alternate names|alternative name|alternative names|"
        "alternative label|short name|abbreviation|acronym|synonym|synonyms|former name|"
        "别名|别称|又名|又称|又叫|简称|俗称|俗名|昵称|曾用名|旧称|其他名称|其它名称"
    ).split("|")
)


def singular(word: str) -> str:
    for pattern, ending in _PLURALS:
        if pattern.search(word):
            return pattern.sub(ending, word)
    return _IRREGULAR.get(word, word)


@lru_cache(maxsize=20_000)
def plain_words(heading: str) -> Words:
    """In lower case, without a closing remark in brackets."""
    return tuple(re.findall(r"[^\W_]+", relation_words(_QUALIFIER.sub("", heading[:200])).lower()))


@lru_cache(maxsize=20_000)
def words(heading: str) -> Words:
    *first, last = plain_words(heading) or ("",)
    glued = _GLUED.fullmatch(last)
    return tuple(map(singular, [*first, *(glued.groups() if glued else [last] * bool(last))]))


def noun_of(table: str) -> Words:
    """`tbl_OrderLines_2024` holds order lines."""
    kept = [word for word in plain_words(table) if word not in _FILE_WORDS and not word.isdigit()]
    return tuple(singular(_HAN_FILE_WORD.sub("", word)) for word in kept) or words(table)


def spoken(table: str) -> str:
    """What one record is called, as in "order 5531"."""
    *first, last = [w for w in plain_words(table) if w not in _FILE_WORDS and not w.isdigit()] or ["record"]
    return " ".join([*first, singular(_HAN_FILE_WORD.sub("", last))])


@lru_cache(maxsize=20_000)
def id_stem(heading: str) -> Words | None:
    """What a column of ids or codes identifies: nothing for `id`, and None if it is no such column."""
    found = words(heading)
    if not found:
        return () if heading.strip() == "#" else None
    *first, last = found
    if not _CODES.isdisjoint(found):
        return ()
    if heading.rstrip().endswith("#"):
        return found
    if has_han(last):
        stem = _HAN_ID.sub("", last)
        if stem == last or stem in ("型", "尺", "称", "符"):
            return None
        return () if stem in ("", "序") else (*first, stem)
    if last in _ID_WORDS or found in (("index",), ("row",)):
        return tuple(word for word in first if word not in _ID_WORDS and word not in ("row", "serial"))
    return found[1:] if found[0] == "id" else None


def is_plain_id(heading: str) -> bool:
    """Whether any table might head its key so, as against `isbn` or `order_id`."""
    return id_stem(heading) == () and _CODES.isdisjoint(words(heading))


def stem_of(heading: str) -> Words:
    """A heading's words, without any that say it holds ids."""
    stem = id_stem(heading)
    return words(heading) if stem is None else stem


def without_id(heading: str) -> str:
    """`SupportRepId` as the name of a link."""
    glued = _GLUED.fullmatch(heading.lower())
    bare = _ID_ENDING.sub("", heading)
    return heading[: glued.end(1)] if bare == heading and glued and glued[2] != "name" else bare


def means(stem: Words, noun: Words) -> bool:
    """Whether a heading speaks of a table's records: `home team` of teams, and `dept` of departments."""
    one, other = "".join(stem), "".join(noun)
    if not one or not other:
        return False
    if one == other or stem[-len(noun) :] == noun or noun[-len(stem) :] == stem:
        return True
    if USUAL_WORD.get(stem[-1], one) == USUAL_WORD.get(other, other):
        return True
    return one.endswith(other) if has_han(one) else abbreviates(one, other) or abbreviates(other, one)


def abbreviates(short: str, word: str) -> bool:
    letters = iter(word)
    return 3 <= len(short) <= 4 < len(word) and short[:3] == word[:3] and all(c in letters for c in short)


def is_attribute(heading: str) -> bool:
    return ATTRIBUTES.ends(stem_of(heading))


def subject_of(heading: str) -> Words:
    """What a column of names or ids speaks of: `team` for `team_name`."""
    return tuple(word for word in stem_of(heading) if word not in ("name", "title"))


def is_alias_relation(relation: str) -> bool:
    return key(relation) in _ALIASES
