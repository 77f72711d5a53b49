"""Read the grammar of a relation's name, to find how Chinese would state it with these values."""

import re
from collections.abc import Sequence
from typing import Literal, NamedTuple

from krpds.text.keys import has_han
from krpds.wording.english import grammar as grammar_english
from krpds.wording.english.names import split_bracket, unit_of
from krpds.wording.english.words import word_set
from krpds.wording.shapes import DATED, Shape, shared_shape

_VERBS = word_set(
    "现年 司职 占地 身为 出任 包含 包括 含有 含 需要 需 适合 适用 使用 采用 提供 销售 出售 售卖 讲授 负责 "
    "拥有 擅长 毗邻 靠近 邻近 临近 紧邻 支持 兼容 治疗 主治 预防 出演 参演 执导 创作 获得 荣获 曾获 著有 "
    "设有 配有 藏有 又名 又称 又叫 也叫 简称 俗称 亦称 人称 号称 师从 师承 连接 途经 经过 流经 注入 生产 "
    "制造 盛产 出产 经营 主营 管辖 下辖 隶属 依赖 导致 引起 替代 取代 搭配 捕食 喜欢 喜食 认识 担任 曾任 "
    "开设 收录 收藏 发明 发现 撰写 创办 创立 参加 参与 加入 象征 覆盖 接壤 容纳 可容纳 可选 可用 可以 是 有 "
    "在 位居 地处 坐落 面向 供应 主打 教 写了 讲述 演唱 饰演 可治 忌 宜"
)
_EVENTS = word_set(
    "成立 创立 创建 创办 建立 建成 始建 修建 出生 生 卒 逝世 去世 出版 发行 发布 发表 上映 首播 首演 上市 "
    "开业 开通 毕业 入职 竣工 更新 发现 发明 生产 注册 投产"
)
_ENDS_AS_VERB = re.compile(r".[于於在自为為往给到向至着著了]$|^可?[有含]$")
_NOT_VERBS = re.compile(
    r"(?:行为|所在|存在|签到|报到|迟到|供给|补给|交往|[方朝风取走流意导志倾转纵横航坐性去动]向|[名原专论土巨]著|[冬夏]至|衣着)$"
)
_NEAR = re.compile(r"(?:附近|周边|周围|旁边|对面|楼下|内部|沿途)$")
_ASKS = re.compile(r"谁|什么|哪|怎么|怎样|如何|多少|多久|多[大长高远重]|几[点个号天岁楼]|为何|何时|[吗呢]$")
_WHETHER = re.compile(r"是否|是不是|有无|有没有|有否|能否|可否|(?P<verb>.)不(?P=verb)")
_PREDICATE = re.compile(
    r"(?!会[员议]|有机|能源|要点|可乐|含量|带宽)"
    r"(?:[可能会需要有含带]|支持|允许|提供|包[含括邮]|接受|适[合用宜]|开放|免[费票]|收费|营业|必[须修]|推荐|属于|防水)"
)
_UNIT = (
    r"[十百千万亿]*(?:元|块|美元|港元|欧元|日元|人民币|(?:平方|立方)?(?:公里|千米|米|厘米|毫米)|平米|公顷|亩|公斤|千克|毫克|克|斤|吨|"
    r"毫升|升|小时|分钟|秒|天|周|个月|年|岁|人次|人|个|件|间|张|页|册|次|层|座|台|辆|只|分|度|摄氏度|千瓦时|千瓦|瓦|伏|毫安时|"
    r"千卡|大卡|千焦|英寸|寸|㎡|℃)|[万亿]"
)
_IS_UNIT = re.compile(rf"(?:{_UNIT})(?:[/／每].{{1,4}})?")
_TRAILING_UNIT = re.compile(r"(.*?[^\x00-\x7f])(?:[_/／ -](.+)|([A-Za-z%℃㎡]+))")
_DESCRIPTIONS = word_set("about description information intro introduction overview summary")
_LONGEST_NAME = 12  # characters; a longer name is a sentence


class Frame(NamedTuple):
    """noun: X的N是V. verb: X位于V. flag: X不含糖（V）. label: X是否清真：V. quoted: X的“N”是V."""

    kind: Literal["noun", "verb", "flag", "label", "quoted"]
    words: str
    unit: str = ""


def readable(relation: str) -> str:
    """A relation's name for a list of topics."""
    frame = frame_of(relation, ["某"])
    if frame.kind == "quoted" and not has_han(relation):
        return f"“{grammar_english.readable(relation).strip('“”')}”"
    return frame.words if frame.kind in ("noun", "quoted") else name_and_unit(relation)[0]


def frame_of(relation: str, values: Sequence[str], truth: bool | None = None) -> Frame:
    shape = shared_shape(values)
    if not has_han(relation):
        return _foreign(relation, shape)
    name, unit = name_and_unit(relation)
    if unit and not all(value[-1:].isdigit() for value in values):
        unsaid = any(re.search(r"\d[+\s]*(?:左右|以[上下内]|起)?$", value) for value in values)
        name, unit = f"{name}（{unit}）" if unsaid else name, ""
    if len(name) > _LONGEST_NAME or re.search(r"[，。？?！,你您我]", name):
        return Frame("quoted", f"“{name.replace('？', '').replace('?', '')}”")
    if flag := _flag(name, shape, values[0], truth):
        return flag
    if _WHETHER.search(name) or _ASKS.search(name):
        return Frame("label", name.removesuffix("吗").removesuffix("呢"), unit)
    if name in _EVENTS and shape in DATED:
        return Frame("verb", name + "于")
    if _NEAR.fullmatch(name):
        return Frame("label" if shape in ("blank", "sentence") else "verb", name + "有")
    if name in _VERBS or (_ENDS_AS_VERB.search(name) and not _NOT_VERBS.search(name)):
        if shape in ("blank", "sentence", "yes", "no"):
            return Frame("quoted", f"“{name}”")
        return Frame("verb", name, unit)
    if name in _EVENTS - {"生产", "更新"} or re.fullmatch(r"[被由].*[^数量率人者方间期来]", name):
        return Frame("quoted", f"“{name}”", unit)
    return Frame("noun", name.removeprefix("的") or name, unit)


def _foreign(relation: str, shape: Shape) -> Frame:
    """A name in another script stands in quotation marks, unless it is as usual as ISBN or CPU."""
    name, aside = split_bracket(relation)
    if re.fullmatch(r"[a-z]?[A-Z][A-Z\d]{1,4}", name) and (not aside or unit_of(aside)):
        return Frame("noun", name, aside if shape == "number" else "")
    if relation.lower() in _DESCRIPTIONS:
        return Frame("noun", "简介")
    return Frame("quoted", f"“{grammar_english.label_of(relation)}”")


def name_and_unit(relation: str) -> tuple[str, str]:
    name, aside = split_bracket(relation)
    if not aside and (match := _TRAILING_UNIT.fullmatch(name)) and (unit := _unit(match[2] or match[3])):
        return match[1], unit
    name = re.sub(r"(?<=[^\x00-\x7f])[_. ]+|[_.]+(?=[^\x00-\x7f])", "", name)
    unit = _unit(aside)
    return (f"{name}（{aside}）" if aside and not unit and aside != "是/否" else name), unit


def _unit(text: str) -> str:
    text = re.sub(r"^单位[:：]?", "", text)
    if _IS_UNIT.fullmatch(text):
        return text
    unit = unit_of(text)
    return "元" if unit == "¥" else unit and text


def _flag(name: str, shape: Shape, value: str, truth: bool | None) -> Frame | None:
    """A yes or no is put into the sentence only where the name is plainly a predicate."""
    marked = _WHETHER.search(name)
    if truth is None and shape not in ("yes", "no") and not (marked and value in ("0", "1")):
        return None
    holds = shape == "yes" or value == "1" if truth is None else truth
    subject, body = "", name.removesuffix("吗") or name
    if marked:
        lead = marked["verb"] or {"有": "有", "能": "能", "可": "可以"}.get(marked[0][0], "")
        subject, body = name[: marked.start()], lead + body[marked.end() :]
    elif has_han(value) and value not in ("是", "是的", "否", "不是") and not _PREDICATE.match(body):
        return Frame("flag", value + name)  # 电梯: 有; 退换: 不支持
    if "（" in body or not (_PREDICATE.match(body) or body.startswith(("是", "已"))):
        return Frame("label", name if marked else f"的{name}")
    if not holds:
        denied = {"有": "没有", "已": "未"}.get(body[0], "不" + body[0])
        body = "无" + body[1] if body in ("有效", "有毒", "有害") else denied + body[1:].removeprefix("经")
    return Frame("flag", f"的{subject}{body}" if subject else body)


def asked(relation: str, value: str) -> str:
    """A yes-or-no column, or one named by a question, as the question that follows a name."""
    name = name_and_unit(relation)[0]
    if _WHETHER.search(name) or _ASKS.search(name):
        return name
    said = "有" if value in ("无", "没有") else value.removeprefix("不").replace("否", "是")
    affirmed = _flag(name, "yes", said, True)
    return f"{affirmed.words}吗" if affirmed and affirmed.kind == "flag" else f"的{name}是什么"
