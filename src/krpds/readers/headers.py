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
    "head|subject|head entity|entity|entity1|subj|node1|s|h|头实体|实体|实体1|主语|主体|头|"
    "source|src|from|start|源实体|起点"
)
_RELATIONS = _words(
    "relation|predicate|relationship|property|attribute|relation type|rel|pred|attr|attrname|edge|p|r|"
    "关系|属性|谓语|谓词|属性名|属性名称|关系名|关系名称|关系类型"
)
_TAILS = _words(
    "tail|object|tail entity|value|entity2|obj|attrvalue|attribute value|node2|o|t|"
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
GIVEN_NAMES = _words("first name|given name|forename")
FAMILY_NAMES = _words("last name|family name|surname")
ROW_NUMBERS = _words("|id|no|nr|number|index|row|序号|编号|行号")  # the empty key is that of "#"
TOTALS = _words("total|totals|grand total|sum|合计|总计|总和")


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


def missing_triple_column(headings: Sequence[str]) -> str | None:
    """The third of head, relation and tail, where only two are there and nothing names the rows."""
    keys = set(map(heading_key, headings))
    for words in ("head", "relation", "tail"), ("subject", "predicate", "object"):
        missing = [word for word in words if word not in keys]
        if len(missing) == 1 and not any(map(marks_names, headings)):
            return missing[0]
    return None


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
