"""What the headings of columns mean, in English and Chinese."""

import re
from collections.abc import Sequence

from krpds.text.keys import key, relation_words

_LONGEST_HEADING = 60
_QUALIFIER = re.compile(r"(?<=\S)\s*[(（\[][^()（）]*[)）\]]$")  # "Name (required)"


def _words(text: str) -> tuple[str, ...]:
    return tuple(key(word) for word in text.split("|"))


# In each list an earlier word wins over a later one.
_HEADS = _words(
    "head|subject|head entity|entity|entity1|subj|node1|e1|ent1|arg1|head name|s|h|"
    "头实体|实体|实体1|主语|主体|头|source|src|from|start|源实体|起点"
)
_RELATIONS = _words(
    "relation|predicate|relationship|property|attribute|relation type|relationship type|"
    "edge type|relation name|rel|pred|attr|attrname|edge|p|r|"
    "关系|属性|谓语|谓词|属性名|属性名称|关系名|关系名称|关系类型"
)
_TAILS = _words(
    "tail|object|tail entity|value|entity2|obj|attrvalue|attribute value|node2|e2|ent2|arg2|tail name|o|t|"
    "尾实体|值|属性值|实体2|宾语|客体|尾|取值|target|dst|to|end|目标实体|终点"
)
# These are also ordinary columns of a table, so they count only where there are just three.
_LOOSE_HEADS = _words("name|item|entity name|node|名称|实体名|实体名称|对象")
_LOOSE_TAILS = _words("内容|数值|对象|目标")
_EDGE_ENDS, _EDGE_LABELS = _words("source|target"), _words("label|type")

_NAMES = _words("name|full name|entity|entity name|名称|姓名|名字|实体|实体名|实体名称")
_TITLES = _words("title|label|标题|题目")
_QUALIFIED_NAME = re.compile(r"(?i)^(?!job\b).* (?:name|title)$|^name |.(?:名称|姓名)$|^\w{1,3}名$")
_NOT_A_NAME = re.compile(
    r"(?i)\b(?:first|last|given|family|middle|user|file|other|short|alt\w*|former|nick) name|"
    r"(?:别|又|俗|曾用|排|报|签|域|用户|文件|著|知|提)名$|其[他它]"
)
FAMILY_NAMES = _words("last name|family name|surname")
ROW_NUMBERS = _words("|id|no|nr|number|index|row|序号|编号|行号")  # the empty key is that of "#"
UNITS = _words("unit|units|uom|unit of measure|currency|单位|计量单位|币种")
_USUAL_WORDS = frozenset(
    "name id code no number title type category class group team department dept division branch office "
    "employee staff person manager owner customer client supplier vendor contact student teacher member "
    "author product item service course project company shop store site room region country state city town "
    "address location phone tel mobile extension ext email website role position job status date day month "
    "year time price cost fee amount total quantity qty size colour color weight description "
    "notes note comment question answer term definition source target".split()
)
_USUAL_HAN = frozenset(
    "名称 姓名 编号 类型 类别 分类 部门 员工 负责人 联系人 客户 供应商 学生 教师 作者 产品 商品 "
    "项目 课程 班级 地区 城市 地址 电话 分机 邮箱 职位 岗位 状态 日期 时间 价格 单价 金额 "
    "数量 规格 颜色 备注 问题 答案".split()
)


def heading_key(heading: str) -> str:
    return key(_QUALIFIER.sub("", heading)) if len(heading) <= _LONGEST_HEADING else "-"


def find(headings: Sequence[str], words: Sequence[str]) -> int | None:
    """The column headed by the earliest of the words."""
    keys = [heading_key(heading) for heading in headings]
    return next((keys.index(word) for word in words if word in keys), None)


def triple_columns(headings: Sequence[str]) -> tuple[int, int, int] | None:
    """The columns of the head, the relation and the tail, if all three are there."""
    three = sum(map(bool, headings)) == 3
    head = find(headings, _HEADS + _LOOSE_HEADS * three)
    others = ["" if column == head else heading for column, heading in enumerate(headings)]
    tail = find(others, _TAILS + _LOOSE_TAILS * three)
    if head is None or tail is None:
        return None
    edges = (heading_key(headings[head]), heading_key(headings[tail])) == _EDGE_ENDS
    relation = find(headings, _RELATIONS + _EDGE_LABELS * edges)
    return None if relation is None else (head, relation, tail)


def is_relation(heading: str) -> bool:
    return len(heading) > 1 and heading_key(heading) in _RELATIONS


def is_usual(cell: str) -> bool:
    """Whether a cell is a word that often heads a column. "Sales Team" is as likely to be a value."""
    if len(cell) > _LONGEST_HEADING:
        return False
    words = relation_words(_QUALIFIER.sub("", cell)).lower().split()
    usual = bool(words) and all(word.rstrip(".") in _USUAL_WORDS for word in words)
    return usual or cell in _USUAL_HAN or heading_key(cell) in _NAMES


def name_column(headings: Sequence[str]) -> int | None:
    return find(headings, _NAMES)


def is_title(heading: str) -> bool:
    return heading_key(heading) in _TITLES


def is_qualified_name(heading: str) -> bool:
    """Such as "Product name", `courseTitle` or 店名, which may name the row or only something in it."""
    if len(heading) > _LONGEST_HEADING:
        return False
    words = relation_words(_QUALIFIER.sub("", heading).replace("-", " "))
    return bool(_QUALIFIED_NAME.search(words)) and not _NOT_A_NAME.search(words)


def marks_names(heading: str) -> bool:
    return heading_key(heading) in _NAMES + _TITLES or is_qualified_name(heading)


def chosen_column(headings: Sequence[str], wanted: str | None) -> int | None:
    """The column that the user asked for, as typed or else in any case and spacing."""
    if wanted is None:
        return None
    if wanted in headings:
        return headings.index(wanted)
    folded = key(wanted)
    return next((n for n, heading in enumerate(headings) if folded and key(heading) == folded), None)
