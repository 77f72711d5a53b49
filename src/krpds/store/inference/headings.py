"""What the names of tables and columns suggest, in English and Chinese."""

import re
from functools import lru_cache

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
    r"(?:[\s_.-]+(?i:id|key|fk|code|no\.?|nr|num|number|ref)|I[Dd]|Key|Code|No|编号|编码|代码)$"
)
_QUALIFIER = re.compile(r"(?<=\S)\s*[(（\[][^()（）]*[)）\]]$")

# Things that happen, and are known by their number rather than by a name.
EVENTS = frozenset(
    "order invoice ticket transaction payment booking reservation shipment delivery sale purchase receipt "
    "claim visit appointment loan rental trip flight call request quote refund transfer expense bill log "
    "订单 发票 工单 交易 付款 预订 运单 销售 采购 流水 报销".split()
)
PEOPLE = frozenset("employee staff member person contact officer worker colleague 员工 人员".split())
# Columns that often stand in for a name.
CAPTIONS = frozenset(
    "subject summary description desc item product question headline topic 问题 主题".split()
)
# Columns that describe a thing, or name another, however few rows share their values.
ATTRIBUTES = frozenset(
    "address street city town state province region county country nationality location zip postal postcode "
    "phone telephone mobile fax email mail url link website status type category class colour color size "
    "gender sex note comment remark role job position department manager owner author by answer password "
    "result score time hour detail area "
    "地址 城市 电话 邮箱 状态 类型 类别 颜色 性别 备注 职位 部门 负责人".split()
)
SUPERIORS = frozenset("manager mgr parent boss supervisor report mentor head lead 上级 主管 父".split())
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
    return tuple(map(singular, plain_words(heading)))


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
        return (
            None
            if stem == last or stem in ("型", "尺", "称", "符")
            else (*first, stem)
            if stem != "序" and stem
            else ()
        )
    if last in _ID_WORDS or found in (("index",), ("row",)):
        return tuple(word for word in first if word not in _ID_WORDS and word not in ("row", "serial"))
    return found[1:] if found[0] == "id" else None


def stem_of(heading: str) -> Words:
    """A heading's words, without any that say it holds ids."""
    stem = id_stem(heading)
    return words(heading) if stem is None else stem


def without_id(heading: str) -> str:
    """`SupportRepId` as the name of a link."""
    return _ID_ENDING.sub("", heading)


def means(stem: Words, noun: Words) -> bool:
    """Whether a heading speaks of a table's records: `home team` of teams, and `dept` of departments."""
    one, other = "".join(stem), "".join(noun)
    if not one or not other:
        return False
    if one == other or stem[-len(noun) :] == noun or noun[-len(stem) :] == stem:
        return True
    return one.endswith(other) if has_han(one) else abbreviates(one, other)


def abbreviates(short: str, word: str) -> bool:
    letters = iter(word)
    return 3 <= len(short) <= 4 < len(word) and short[:3] == word[:3] and all(c in letters for c in short)


def is_attribute(heading: str) -> bool:
    found = stem_of(heading)
    return bool(found) and (found[-1] in ATTRIBUTES or found[-1][-2:] in ATTRIBUTES)


def is_alias_relation(relation: str) -> bool:
    return key(relation) in _ALIASES
