"""Units of measure in English and Chinese."""

import re
from typing import NamedTuple

from krpds.values.figure import Kind


class Measure(NamedTuple):
    kind: Kind
    unit: str
    scale: float


# A line is one unit: its size, then its spellings. A final "s" is optional for every English word.
_TABLE: dict[Kind, str] = {
    "money": """1 yuan rmb cny ¥ 元 块 块钱 元钱 元人民币 人民币
                1 dollar usd buck $ us$ 美元 美金
                1 pound gbp quid £ 英镑
                1 euro eur € 欧元
                1 yen jpy 日元
                1 hkd hk$ 港元 港币
                1 twd nt$ 台币 新台币
                1 krw ₩ 韩元
                1 rupee inr ₹ 卢比
                1 cent pence""",
    "duration": """1 second sec 秒 秒钟
                   60 minute min 分钟 分
                   3600 hour hr h 小时 钟头
                   86400 day 天
                   604800 week 周 星期
                   2629800 month 个月
                   31557600 year yr 年""",
    "length": """0.001 mm millimetre millimeter 毫米
                 0.01 cm centimetre centimeter 厘米 公分
                 1 m metre meter 米
                 1000 km kilometre kilometer 公里 千米
                 1609.344 mile mi 英里
                 0.3048 foot feet ft 英尺
                 0.0254 inch inches 英寸""",
    "mass": """0.001 mg milligram 毫克
               1 g gram 克
               500 斤
               1000 kg kilo kilogram 公斤 千克
               453.592 lb
               1000000 tonne ton 吨""",
    "area": """1 m² sqm 平方米 平米
               666.667 亩
               4046.856 acre
               10000 hectare ha 公顷
               1000000 km² 平方公里 平方千米""",
    "percent": "1 % percent",
    "age": "1 岁 周岁",
}
_COUNTERS = "个位名人首张部集本册座家间种次届场层楼级星项件条只枚辆台套份道门期季版度号路线折倍棵株页章款颗"

MEASURES = {
    spelling: Measure(kind, line.split()[1], float(line.split()[0]))
    for kind, lines in _TABLE.items()
    for line in lines.splitlines()
    for spelling in line.split()[1:]
}
MEASURES |= {counter: Measure("count", counter, 1) for counter in _COUNTERS}
MEASURES |= dict.fromkeys(("years old", "year old", "year-old", "years of age"), MEASURES["岁"])

CURRENCY_SIGN = r"(?:(?:us|hk|nt)?\$|[¥£€₩₹]|(?<![a-z])(?:rmb|cny|usd|gbp|eur|jpy))"
UNIT = "|".join(
    re.escape(spelling) + ("s?(?![a-z])" if spelling.isascii() and spelling.isalpha() else "")
    for spelling in sorted(MEASURES, key=len, reverse=True)
)


def measure_of(spelling: str) -> Measure:
    return MEASURES.get(spelling) or MEASURES[spelling[:-1]]
