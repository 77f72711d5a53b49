"""Which relations some words point to, and which of the words no relation explains."""

import re
from collections.abc import Iterable
from functools import lru_cache

from krpds.store.inference.headings import abbreviates
from krpds.store.schema import Relation
from krpds.text.keys import HAN, relation_words
from krpds.text.tokens import FUNCTION_WORDS, stem, unit_spans
from krpds.values.measures import named

Words = frozenset[str]  # roots, and notions such as "#price"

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
    "start": r"starts?|started|begins?|began|departs?|departure|leaves|showtime|开[始场演]|场次|出发|发车",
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
    "rating": r"rat(?:ed|ing)|scores?d?|points|stars|评分|得分|打分",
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
    "win": r"winners?|wins?|won|champions?|冠军|夺冠",
    "school": r"graduat\w+|studied|alma mater|毕业|母校",
    "reduced": r"students?|child(?:ren)?|kids?|under|seniors?|concessions?|"
    r"学生|儿童|小孩|孩子|老年?人|半价|优惠",
}
# These words point to one another's relations, but could not stand in one another's place.
_AKIN = {
    "town": r"city|town|country|region|district|branch|location|located|based|where|"
    r"城市|国家|[地城]区|区域|商圈|位于|坐落|地处|在哪",
    "boss": r"manag\w+|report(?:s|ing)? to|boss|supervis\w+|上[级司]|汇报|主管|经理|领导|管理",
    "post": r"role|position|job|title|works? as|职[位务]|岗位|担任",
    "team": r"department|dept|team|division|部门|团队",
    "sort": r"category|genre|type|kind|[类品]别|[分种品]类|类型",
    "staff": r"employ\w+|staff|headcount|workforce|people|员工|职工",
    "wage": r"salary|wages?|earns?|paid|pay|makes|工资|薪|收入",
    "hire": r"start\w*|join\w*|hired?|since|入职|加入",
    "cast": r"actors?|actress|cast|lead|stars|starring|主演|演员",
    "runtime": r"run ?time|running time|runs|duration|length|long|玩",
    "rate": r"price|costs?|rates?|rent|sells?|night(?:ly)?|价|每晚|一晚",
    "from": r"origin|出发[地站]|起点|始发",
    "to": r"destination|目的地|终点",
    "age": r"aged?|old|年龄|岁",
    "stock": r"stock(?:ed)?|inventory|on hand|sold out|库存|[有现缺没无]货|售罄",
    "max": r"max(?:imum)?|limits?|most|exceed\w*|up to|more than|最[大多高]|[上极]限|超过",
    "min": r"min(?:imum)?|least|最[小少低]|下限|至少",
    "day": r"daily|nightly|(?:a |per |each |(?<=/))(?:day|night)|[每单][天日晚]|一[天晚]",
    "week": r"weekly|(?:a |per |each |(?<=/))week|每周(?![一二三四五六日])",
    "month": r"monthly|(?:a |per |each |(?<=/))month|每个?月|月[薪租费]",
    "year": r"yearly|annual\w*|(?:a |per |each |(?<=/))(?:year|annum)|每年|年[薪租费]",
}
_IMPLIED = {"from": ("origin",), "to": ("destination",)}  # names that are only small words
PERIODS = frozenset({"#day", "#week", "#month", "#year"})
_ALTERNATIVE = r"(?:\((?:[^()]|\([^()]*\))*\)|[^|(])+"
_PATTERNS = {
    f"#{name}": re.compile(
        "|".join(rf"\b{word}\b" if word.isascii() else word for word in re.findall(_ALTERNATIVE, words)),
        re.IGNORECASE | re.ASCII,
    )
    for name, words in (_NOTIONS | _AKIN).items()
}
_ANY_NOTION = re.compile("|".join(p.pattern for p in _PATTERNS.values()), re.IGNORECASE | re.ASCII)
_HAN = re.compile(f"[{HAN}]")


def _root(word: str) -> str:
    """Cut short, so that "headquartered" meets "headquarters"."""
    return (word if word.endswith("ss") else stem(word))[:6]


def _roots(words: str) -> Words:
    return frozenset(map(_root, words.split()))


# Words that many relations' names share, and that say little about which one is meant.
_VAGUE = _roots(
    "time date year number name per count total needed required allowed available included offered friendly "
    "时间 日期 年份 主要 数量 是否 可否 有无 能否 需要 支持 提供 允许"
)
# Those that frame an answer without saying what it is about.
_FRAME = _VAGUE | _roots(
    "yes sure course think believe only just around about approx then still now today current exact full "
    "listed called named reach contact visit allow plan spend take come go set back person each every "
    "run include found stand measure until till between day place work live serve carry use belong fall "
    "right correct ll re ve d m don doesn isn aren wasn didn won whose while both either neither nor never "
    "under over above below less fewer before after least most within according data record show say see "
    "looking sorry afraid great excellent impressive solid strong modest whopping mere affordable standard "
    "regular best way direct unit item copy piece left remain morning afternoon evening hour st nd rd th "
    "into through open offer feature boast contain got plenty"
)
_HAN_FRAME = frozenset(
    "的了是在为有要需只才就也还都又啊呀呢吧哦嗯哈啦嘛哟噢恩那这它他她们家里儿此处该个部首张位我你您记得知道清楚"
    "当然好像应大概约差不多左右一般上下可以能对行没错很挺太真到达高于由和与及叫名共总目前现查看想起来着过并且而"
    "时间格景点地方建议具体吗么每均仅属其从至请问据分别各正常已经即打给"
)


def notions_of(text: str) -> Words:
    """The notions whose words mean one thing."""
    return frozenset(word for word in words_of(text) if word[0] == "#" and word[1:] in _NOTIONS)


@lru_cache(maxsize=8192)
def words_of(text: str) -> Words:
    roots = {_root(unit.key) for unit in unit_spans(text) if unit.key not in FUNCTION_WORDS}
    notions = _PATTERNS.items() if _ANY_NOTION.search(text) else ()
    return frozenset(roots - {""}).union(name for name, pattern in notions if pattern.search(text))


@lru_cache(maxsize=8192)
def _slots(name: str) -> tuple[Words, ...]:
    """For each word of a relation's name that tells it apart: its root, and its notions."""
    text = relation_words(name)
    spans = [(n, m.span()) for n in words_of(text) if n[0] == "#" for m in _PATTERNS[n].finditer(text)]
    units = [unit for unit in unit_spans(text) if unit.key not in FUNCTION_WORDS and not unit.key.isdigit()]
    vague = [unit for unit in units if _root(unit.key) in _VAGUE or named(unit.key)]
    telling = [u for u in units if not any(v.start < u.end and u.start < v.end for v in vague)] or units
    return tuple(
        frozenset({_root(unit.key), *(n for n, (a, b) in spans if a < unit.end and unit.start < b)})
        for unit in telling
    )


def _names(relation: Relation) -> tuple[str, ...]:
    implied = ("open", "closed") if relation.is_hours else _IMPLIED.get(relation.name.lower(), ())
    return relation.name, *relation.synonyms, *implied


@lru_cache(maxsize=8192)
def name_words(relation: Relation) -> Words:
    return frozenset().union(*(words_of(relation_words(n)) for n in _names(relation)))


def is_named(relation: Relation, words: Words) -> bool:
    """Whether the words give the whole of a relation's name, or of a synonym."""
    names = map(_slots, _names(relation))
    return any(slots and all(slot & words for slot in slots) for slots in names)


def is_spelt(relation: Relation, words: Words) -> bool:
    """Whether the words give it by its own name, and not only by its notion."""
    return is_named(relation, frozenset(word for word in words if word[0] != "#"))


def abbreviated(relation: Relation, text: str) -> Words:
    """The words of a text for which a name such as `pop` or `lifeExp` has a short form."""
    shorts, words = relation_words(relation.name).lower().split(), re.findall("[a-z]+", text.lower())
    return words_of(" ".join(word for word in words if any(abbreviates(short, word) for short in shorts)))


def cued(relations: Iterable[Relation], words: Words) -> list[Relation]:
    """Those that the words point to best. "Dose" fits two doses, and "maximum dose" one."""
    shared = {}
    for relation in relations:
        hits = [slot & words for n in _names(relation) for slot in _slots(n)]
        if meant := {word for hit in hits for word in ({w for w in hit if w[0] == "#"} or hit)}:
            shared[relation] = meant
    best = [r for r, own in shared.items() if not any(own < other for other in shared.values())]
    whole = {r for r in best if is_named(r, words)}
    best = [r for r in best if r in whole or not any(shared[r] == shared[other] for other in whole)]
    spelt = {r: len(name_words(r) & words) for r in best}
    return [r for r in best if not any(shared[r] == shared[o] and spelt[o] > spelt[r] for o in best)]


def unexplained(text: str, *explained: Iterable[str]) -> list[str]:
    """The words that speak of something else, as "parking" does beside a price; in Chinese, each pair."""
    known = frozenset[str]().union(*explained)
    for notion in known & words_of(text) & _PATTERNS.keys():
        text = _PATTERNS[notion].sub(" ", text)
    spelt = "".join(word for word in known if not word.isascii())
    characters = [c for c in _HAN.findall(text) if c not in _HAN_FRAME and c not in spelt]
    words = [unit.key for unit in unit_spans(_HAN.sub(" ", text)) if unit.key not in FUNCTION_WORDS]
    words = [word for word in words if not (word.endswith("ly") or word.isdigit() or _root(word) in known)]
    pairs = [a + b for a, b in zip(characters[::2], characters[1::2], strict=False)]
    return pairs + [word for word in words if _root(word) not in _FRAME]


def marked(text: str, relation: Relation, mark: str) -> str:
    """A text with `mark` for each run of words that points to a relation."""
    own = name_words(relation)
    for notion in sorted(own & _PATTERNS.keys()):
        text = _PATTERNS[notion].sub(mark, text)
    for unit in reversed(unit_spans(text)):
        if _root(unit.key) in own:
            text = text[: unit.start] + mark * (unit.end - unit.start) + text[unit.end :]
    return re.sub(f"{mark}(?: ?{mark})+", mark, text)
