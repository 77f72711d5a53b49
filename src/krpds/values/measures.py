"""Units of measure in English and Chinese."""

import math
import re
from functools import lru_cache
from typing import NamedTuple

from krpds.text.widths import plain
from krpds.values.figure import Kind
from krpds.values.numerals import MULTIPLES, tidy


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
                1 yen jpy 日元 円
                1 hkd hk$ 港元 港币
                1 twd nt$ 台币 新台币
                1 krw ₩ 韩元
                1 rupee inr rs ₹ 卢比
                1 aud a$ au$ 澳元
                1 cad c$ ca$ 加元
                1 nzd nz$
                1 sgd s$
                1 chf franc
                1 brl r$
                1 sek
                1 nok
                1 dkk
                1 pln zł
                1 mxn
                1 zar
                1 rouble ruble ₽ 卢布
                1 cent pence""",
    "duration": """0.001 ms millisecond msec 毫秒
                   1 second sec s 秒 秒钟
                   60 minute min 分钟
                   3600 hour hr h 小时 钟头 个小时 个钟头
                   86400 day d 天
                   604800 week wk 周 星期 个星期
                   2629800 month mo 个月
                   31557600 year yr 年""",
    "length": """0.001 mm millimetre millimeter 毫米
                 0.01 cm centimetre centimeter 厘米 公分
                 1 m metre meter 米
                 1000 km kilometre kilometer 公里 千米
                 1609.344 mile mi 英里
                 0.9144 yard yd
                 0.3048 foot feet ft ' 英尺
                 0.0254 inch inches " 英寸""",
    "mass": """0.000001 mcg microgram µg μg 微克
               0.001 mg milligram 毫克
               1 g gram 克
               500 斤
               1000 kg kilo kilogram 公斤 千克
               28.349523125 oz ounce 盎司
               453.59237 lb 磅
               6350.29318 stone
               1000000 tonne ton t 吨""",
    "area": """1 m² m2 sqm sq_m m_square square_metre square_meter ㎡ 平方米 平米 平方
               0.09290304 ft² ft2 sqft sq_ft ft_square square_foot square_feet
               666.667 亩
               4046.856 acre
               10000 hectare ha 公顷
               1000000 km² km2 sqkm sq_km km_square square_km square_kilometre square_kilometer
               1000000 km² 平方公里 平方千米
               2589988.11 mi² mi2 sqmi sq_mi square_mile""",
    "volume": """0.001 ml millilitre milliliter cc 毫升
                 0.01 cl
                 1 litre liter l 升
                 1000 m³ m3 立方米""",
    "speed": """1 km/h kmh kph 公里/小时
                1.609344 mph
                3.6 m/s
                1.852 knot""",
    "power": """1 watt w 瓦
                1000 kw kilowatt 千瓦
                1000000 mw megawatt 兆瓦
                745.7 hp horsepower 马力""",
    "energy": """4.184 kcal calorie cal 千卡 大卡
                 1 kj 千焦
                 3.6 wh
                 3600 kwh 千瓦时""",
    "data": """1 byte
               1e3 kb kilobyte
               1e6 mb megabyte
               1e9 gb gigabyte gig
               1e12 tb terabyte""",
    "frequency": """1 hz
                    1e3 khz
                    1e6 mhz
                    1e9 ghz""",
    "temperature": """1 °c ℃ °_c celsius 摄氏度
                      1 °f ℉ °_f fahrenheit 华氏度""",
    "percent": "1 % percent pct per_cent percentage",
    "age": "1 岁 周岁 years_old year_old year-old years_of_age",
}
_COUNTERS = "个位名人首张部集本册座家间种次届场层楼级星项件条只枚辆台套份道门期季版度号路线折倍棵株页章款颗"

MEASURES = {
    spelling.replace("_", " "): Measure(kind, line.split()[1], float(line.split()[0]))
    for kind, lines in _TABLE.items()
    for line in lines.splitlines()
    for spelling in line.split()[1:]
}
MEASURES |= {counter: Measure("count", counter, 1) for counter in _COUNTERS + "分"}  # 分: points, or minutes

CLOCK = Measure("clock", "clock", 1)
_ALL = {f"{word}s": measure for word, measure in MEASURES.items() if re.fullmatch("[a-z ]{2,}", word)}
_ALL |= MEASURES | {"clock": CLOCK}
_UNIT_WORDS = re.compile(
    r"[a-z]+ square\b|(?:sq|square|per|years?(?: of)?|°)[ -][a-z]+|°?[a-z]+(?:/[a-z]+|[23²³])?"
)
_PRICE = re.compile(r"[$£€¥₹] ?\d")
_DOLLARS = {"aud", "cad", "nzd", "sgd", "hkd", "twd"}
_OTHER_SENSE = {  # what a word means beside a unit of another kind
    ("pound", "mass"): _ALL["lb"],
    ("分", "duration"): _ALL["minute"],
    ("m", "duration"): _ALL["minute"],
    ("岁", "duration"): _ALL["year"],
}
_MULTIPLE = re.compile(r"(thousand|million|billion|万|亿)\b ?(.*)")

CURRENCY_SIGN = (
    r"(?:(?:us|hk|nt|au|ca|nz|[acsr])?\$|[¥£€₩₹₽]"
    r"|(?<![a-z])(?:rmb|cny|usd|gbp|eur|jpy|chf|aud|cad|inr|hkd|rs))"
)
UNIT = "|".join(
    re.escape(spelling) + ("s?(?![a-z])" if spelling.isascii() and spelling.isalpha() else "")
    for spelling in sorted(MEASURES, key=len, reverse=True)
    if spelling not in "s d t w l ' \"".split()
)
FREE = re.compile(
    r"免费|免门?票|不要钱|不要门票|不收费|不收门票|不收钱|不用花钱|不花钱|(?:无需|不需要?|不用)(?:门票|买票|购票)"
    r"|(?<![a-z-])(?<!feel )free(?: of charge)?(?![a-z-]| (?:time|to (?!enter|visit|get in)))"
    r"|\bno (?:charge|(?:admission |entry |entrance )?fee)\b|\bcosts nothing"
)


def named(spelling: str) -> Measure | None:
    """The unit that a whole lower-case text names."""
    return _ALL.get(spelling)


def unit_at(text: str, start: int) -> tuple[Measure, int] | None:
    """The unit that is spelt at a place in lower-case text, and where it ends."""
    if words := _UNIT_WORDS.match(text, start):
        for spelling in (words[0], re.split("[ -]", words[0])[0], words[0].partition("/")[0]):
            if spelling in _ALL and spelling != "clock":
                return _ALL[spelling], start + len(spelling)
        return (_ALL["zł"], start + 2) if text.startswith("zł", start) else None
    if _PRICE.match(text, start):  # the next amount's own sign: £10-£15
        return None
    for end in range(min(start + 5, len(text)), start, -1):
        if text[start:end] in _ALL:
            return _ALL[text[start:end]], end
    return None


def convert(number: float, unit: str, to_unit: str) -> float | None:
    """A number in another unit, or None if the two do not convert. Currencies never do.

    A bare number is unchanged; but beside a column of millions, 2,000,000 is written in full, and is 2.
    """
    if unit == to_unit or not to_unit:
        return number
    (times, source), (to_times, target) = unit_parts(unit), unit_parts(to_unit)
    if not unit:
        return tidy(number / to_times) if abs(number) >= max(to_times / 10, 1e5) else number
    if source.unit == "m" and (target.kind == "money" or not target.unit):
        times, source = 1e6, target
    if not (source.unit and target.unit) or (source.unit == "dollar" and target.unit in _DOLLARS):
        source = target
    if source == CLOCK and target.unit in ("hour", "minute"):
        source = target
    converted = rescale(number * times, source, target)
    return None if converted is None else tidy(converted / to_times)


def rescale(number: float, source: Measure, target: Measure) -> float | None:
    """As `convert`, between two known units."""
    if source.unit == target.unit:
        return number
    source = _OTHER_SENSE.get((source.unit, target.kind), source)
    target = _OTHER_SENSE.get((target.unit, source.kind), target) if target.unit != "m" else target
    if source.kind != target.kind or source.kind in ("count", "number"):
        return None
    if source.kind == "money":
        return (
            tidy(number / 100) if source.unit == "cent" else number * 100 if target.unit == "cent" else None
        )
    if source.kind == "temperature":
        return tidy(number * 1.8 + 32 if target.unit == "°f" else (number - 32) / 1.8)
    scaled = number * source.scale / target.scale
    short = float(f"{scaled:.9g}")  # 1h 5m is kept as 1.0833333333333 hours, and is 65 minutes
    return short if math.isclose(scaled, short, rel_tol=1e-12) else tidy(scaled)


@lru_cache(maxsize=1024)
def unit_parts(unit: str) -> tuple[float, Measure]:
    """A unit such as "million pound" as its multiple and its measure. An unknown unit equals only itself."""
    multiple, spelling = 1.0, plain(unit).strip()
    if found := _MULTIPLE.fullmatch(spelling):
        multiple, spelling = MULTIPLES[found[1]], found[2]
    return multiple, named(spelling) or Measure("number", spelling.removesuffix("s"), 1)
