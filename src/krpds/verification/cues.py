"""How strongly some words point to a relation: by the words of its name, or by everyday words for them."""

import re
from functools import lru_cache

from krpds.text.keys import HAN, relation_words
from krpds.text.tokens import stem, units

Words = frozenset[str]

# Each line is one notion. It is looked for in a relation's name just as in a draft or a question.
_NOTIONS = {
    "price": r"prices?d?|costs?|fees?|charges?|admission|entry|tickets?|fares?|pay|how much|"
    r"票(?!房)|价|[收花消]费|费用|钱|成本|人均",
    "phone": r"(?:tele)?phone|tel|call|ring|dial|mobile|电话|号码|拨打|热线|手机",
    "email": r"e-?mail|邮箱|邮件",
    "web": r"website|url|homepage|网址|官网|网站",
    "place": r"address|located|location|situated|where|地址|位于|位置|坐落|在哪",
    "base": r"headquarter\w*|based|head office|总部",
    "near": r"near(?:by|est)?|close (?:to|by)|next to|neighbou?r\w*|around (?:it|there|here)|"
    r"周边|附近|旁边|周围|边上|邻近|挨着",
    "open": r"open(?:s|ed|ing)?|开[放门馆园业]|营业",
    "close": r"clos(?:e(?! to| by)|es|ed|ing)|shuts?|关[门闭]|闭[馆园店]|打烊",
    "start": r"starts?|started|begins?|began|departs?|departure|leaves|开始|出发|发车",
    "end": r"ends?|ended|finish\w*|arriv\w+|结束|到达|截止",
    "in": r"check[ -]?in|入住",
    "out": r"check[ -]?out|退房",
    "birth": r"born|birth\w*|出生|生于|生日|诞生",
    "home": r"home ?town|comes? from|native|origin\w*|籍贯|家乡|老家|哪里人|来自|产地|产自",
    "death": r"died|death|passed away|逝世|去世|卒于|离世",
    "found": r"found(?:ed|ers?|ing)|establish\w+|set up|built|创[办立建始]|成立|建[立于成]|始建",
    "issue": r"releas\w+|publish\w+|came out|launch\w*|premier\w+|发[行布表]|上映|出版|首[映演]|推出",
    "write": r"wrote|written|writers?|authors?|作者|写的",
    "lead": r"run by|runs|led by|in charge|heads?|manag\w+|负责|掌管",
    "span": r"duration|lasts?|takes|how long|length|long|时长|片长|多久|多长|游玩|[能可以]玩",
    "height": r"height|tall|high|身高|高度|海拔|多高",
    "weight": r"weigh\w*|heavy|重量|体重|多重",
    "rating": r"rat(?:ed|ing)|scores?d?|stars|评分|得分|打分",
    "people": r"population|inhabitants|residents|people live|人口|居民",
    "capacity": r"capacity|seats?|holds|容纳|座位",
    "count": r"how many|number of|count|total|"
    r"多少[首个位部张集间]|几[首个位部张集间]|数量|收录|总共|一共",
    "sales": r"sales|sold|copies|销量|卖出|售出",
    "takings": r"box office|gross\w*|revenue|票房",
    "alias": r"alias(?:es)?|aka|known as|also called|nickname\w*|别名|[又也][名叫称]|俗[名称]|简称",
    "colour": r"colou?r\w*|painted|颜色",
    "job": r"occupation|job|profession|works? as|职业",
    "prize": r"awards?|prizes?|won|奖|成就|荣誉|获得?过",
    "school": r"graduat\w+|studied|alma mater|毕业|母校",
    "reduced": r"students?|child(?:ren)?|kids?|under|seniors?|concessions?|"
    r"学生|儿童|小孩|孩子|老年?人|半价|优惠",
}
_PATTERNS = {
    f"#{name}": re.compile(
        "|".join(rf"\b{word}\b" if word.isascii() else word for word in re.split(r"\|(?![^(]*\))", words)),
        re.IGNORECASE | re.ASCII,
    )
    for name, words in _NOTIONS.items()
}
_ANY_NOTION = re.compile("|".join(p.pattern for p in _PATTERNS.values()), re.IGNORECASE | re.ASCII)
# Words that many relations' names share, and that say little about which one is meant.
_VAGUE = frozenset(
    map(stem, ("time", "date", "year", "number", "name", "per", "日期", "年份", "主要", "数量"))
)
_VAGUE_WEIGHT = 0.2
CUED = 0.4  # the least `cue` at which words name a relation


def _roots(text: str) -> Words:
    """Long words are cut short, so that "headquartered" meets "headquarters"."""
    return frozenset(unit[:7] if unit.isalpha() else unit for unit in units(text))


@lru_cache(maxsize=8192)
def words_of(text: str) -> Words:
    return _roots(text) | notions_of(text)


def notions_of(text: str) -> Words:
    if not _ANY_NOTION.search(text):
        return frozenset()
    return frozenset(name for name, pattern in _PATTERNS.items() if pattern.search(text))


@lru_cache(maxsize=8192)
def name_words(relation: str) -> Words:
    return words_of(relation_words(relation))


@lru_cache(maxsize=8192)
def cue(relation: str, words: Words) -> float:
    """From 0, for no sign of the relation, to a little over 1 for the whole of a long name."""
    name = name_words(relation)
    shared = name & words
    if not shared:
        return 0.0
    notions = {word for word in name if word[0] == "#"}
    plain = _weight(shared - notions) / (_weight(name - notions) or 1)
    meant = len(shared & notions) / len(notions) if notions else 0.0
    return max(plain, 0.3 + 0.3 * meant if meant else 0) + 0.05 * _weight(shared)


def _weight(words: Words) -> float:
    return sum(_VAGUE_WEIGHT if word in _VAGUE else 1 for word in words)


_LOW = re.compile(
    r"\b(?:at least|minimum|from|starts?|begins?|opens?)\b|至少|最少|起码|开[门馆园始放]|营业", re.IGNORECASE
)
_HIGH = re.compile(
    r"\b(?:at most|up to|maximum|until|till|ends?|clos(?:es?|ing)|shuts?)\b|"
    r"最多|[开放业]到|直到|关[门闭]|闭[馆园店]|打烊|结束",
    re.IGNORECASE,
)


def range_end(before: str, after: str) -> str:
    """Which end of a range the words around a single value give: "low", "high" or ""."""
    if after[:1] not in " " and (ends := _ends(after[:5])):
        return min(ends)[1]
    ends = _ends(before[-40:])
    return max(ends)[1] if ends else ""


def asked_end(question: str) -> str:
    """Which end of a range a question asks for, if only one."""
    ends = {end for _, end in _ends(question[-200:])}
    if re.search("(?<!几点)到几点", question):
        return "high"
    return ends.pop() if len(ends) == 1 else ""


def _ends(text: str) -> list[tuple[int, str]]:
    return [
        (m.end(), end) for end, pattern in (("low", _LOW), ("high", _HIGH)) for m in pattern.finditer(text)
    ]


# The words and characters that frame an answer without saying what it is about.
_FRAME = _roots(
    "yes sure course well think believe currently only usually roughly around approximately actually then "
    "listed called named reach reached contact visit visiting allow plan spend take need person each total "
    "run runs include includes located found stands measure measures until between day days daily place "
    "recommend suggest worth try right ll re ve d m there here its whose while both"
)
_HAN_FRAME = frozenset(
    "的了是在为有要需只才就也还都又啊呀呢吧哦嗯哈啦嘛哟噢恩那这它他她们家里儿此处该个部首张位我你您记得知道清楚"
    "当然好像应大概约差不多左右一般上下可以能对行没错很挺太真到达高于由和与及叫名共总目前现查看想起来着过并且而"
    "时间格景点地方建议具体吗么"
)
_HAN = re.compile(f"[{HAN}]")


def other_matter(text: str, relation: str) -> int:
    """How many words of a text speak of something besides the relation, as "parking" does beside a price."""
    name = name_words(relation)
    for notion in name & _PATTERNS.keys():
        text = _PATTERNS[notion].sub(" ", text)
    characters = [c for c in _HAN.findall(text) if c not in _HAN_FRAME and c not in relation]
    return len(characters) // 2 + len(_roots(_HAN.sub(" ", text)) - name - _FRAME - _VAGUE)
