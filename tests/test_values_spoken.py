"""The amounts, periods and moments in a question, as people type them."""

import random
from datetime import date, datetime, timedelta
from itertools import pairwise

import pytest

from krpds.values.measures import convert
from krpds.values.spoken import amounts, moments, periods

NOW = datetime(2024, 5, 15, 14, 30)  # a Wednesday
TODAY = NOW.date()


def table(lines):
    return [tuple(map(str.strip, line.split("=>"))) for line in lines.strip().splitlines()]


AMOUNTS = """
    under $2k => 2000 dollar
    over 1.5M => 1500000
    1.5m => 1.5 m
    £1-2m => 1000000 pound, 2000000 pound
    under a fiver => 5 pound
    top three => 3
    the third largest => 3
    between $25 and $50 => 25 dollar, 50 dollar
    £10-£15 => 10 pound, 15 pound
    25-50 => 25, 50
    from 2 to 3 million => 2000000, 3000000
    10,000 or 10 000 => 10000, 10000
    1.200,50 € => 1200.5 euro
    5 dollars and 50 cents => 5.5 dollar
    50p => 50 cent
    1080p => 1080
    half a million => 500000
    an hour and a half => 1.5 hour
    a couple of hours => 2 hour
    within a mile => 1 mile
    1h30 => 1.5 hour
    1h 30m => 1.5 hour
    5 ft 6 => 5.5 foot
    2½ hours => 2.5 hour
    3/4 inch => 0.75 inch
    two point five => 2.5
    one hundred and twenty => 120
    4.5+ rating => 4.5
    below -10 => -10
    under-16 => 16
    30 percent => 30 %
    at least one => 1
    one bedroom flats => 1
    more than 5 t-shirts => 5
    top 3 100 m times => 3, 100 m
    trains after 5.30pm => 17.5 clock
    before noon => 12 clock
    两百以内 => 200
    4.5分以上 => 4.5 分
    四点五以上 => 4.5
    100-150元 => 100 yuan, 150 yuan
    １００元 => 100 yuan
    百元以内 => 100 yuan
    三块五 => 3.5 yuan
    一百五 => 150
    3万 => 30000
    1万5 => 15000
    月薪过万 => 10000
    2到3万 => 20000, 30000
    预算5w => 50000
    一个小时 => 1 hour
    一个半小时 => 1.5 hour
    3分30秒 => 3.5 minute
    前三 => 3
    至少有一个 => 1
    百分之三十 => 30 %
    零下5度 => -5
    2019年以来 => 2019
"""
NO_AMOUNTS = (
    "which one|the second one|one of them|the one in Paris|no one|the cheapest one please|SKU-1042|AB123|"
    "R2-D2|covid-19|room 12B|v2.1.3|192.168.0.1|call 020 7946 0958|555-0123|+1 (415) 555-2671|010-65131892|"
    "03/04/2024|the 90s|ann3@pier.example|看一下|三里屯|十三陵|五道口|一共多少|哪一个|第二个|十分好|万一|"
    "千万别|几十块|去过万达广场"
)
PERIODS = """
    in March 2024 => 2024-03-01..2024-03-31
    2024/2 => 2024-02-01..2024-02-29
    Q3 2023 => 2023-07-01..2023-09-30
    last quarter of 2023 => 2023-10-01..2023-12-31
    last quarter => 2024-01-01..2024-03-31
    last year => 2023-01-01..2023-12-31
    in the last year => 2023-05-15..2024-05-15
    the 90s => 1990-01-01..1999-12-31
    the nineties => 1990-01-01..1999-12-31
    nineteenth century => 1800-01-01..1899-12-31
    since 2019 => 2019-01-01..2019-12-31
    in '98 => 1998-01-01..1998-12-31
    2019-20 => 2019-01-01..2019-12-31, 2020-01-01..2020-12-31
    next 30 days => 2024-05-15..2024-06-14
    this week => 2024-05-13..2024-05-19
    last weekend => 2024-05-11..2024-05-12
    last Monday => 2024-05-13..2024-05-13
    last Friday => 2024-05-10..2024-05-10
    last June => 2023-06-01..2023-06-30
    next March => 2025-03-01..2025-03-31
    3 years ago => 2021-01-01..2021-12-31
    on 5 March => --03-05..--03-05
    may 5 , 2004 => 2004-05-05..2004-05-05
    1-15 March 2024 => 2024-03-01..2024-03-01, 2024-03-15..2024-03-15
    Nov to Feb 2024 => 2023-11-01..2023-11-30, 2024-02-01..2024-02-29
    03/04/2024 => 2024-03-04..2024-03-04, 2024-04-03..2024-04-03
    上个月 => 2024-04-01..2024-04-30
    上周五 => 2024-05-10..2024-05-10
    2024年3月 => 2024-03-01..2024-03-31
    去年3月 => 2023-03-01..2023-03-31
    今年上半年 => 2024-01-01..2024-06-30
    近三年 => 2021-05-15..2024-05-15
    20世纪90年代 => 1990-01-01..1999-12-31
    3月1日到15日 => --03-01..--03-01, --03-15..--03-15
    May I see it =>
    2000 dollars =>
    SKU-1042 =>
    in their 30s =>
"""
MOMENTS = """
    Monday at 5 => Mon 17:00
    at 9 on monday => Mon 09:00
    saturday night at 9 => Sat 21:00
    sat at 9am => Sat 09:00
    Mon 17:00 => Mon 17:00
    at 5pm tomorrow => Thu 17:00
    quarter past 5 => 17:15
    now => Wed 14:30
    tonight => Wed 20:00
    Sunday morning => Sun 10:00
    good morning, is it open on monday => Mon
    on weekends => Sat, Sun
    周一下午五点 => Mon 17:00
    明早7点开门吗 => Thu 07:00
    晚上九点半 => 21:30
    price per night =>
    by 5 people =>
    早一点 =>
"""


@pytest.mark.parametrize(("message", "expected"), table(AMOUNTS))
def test_amounts(message, expected):
    assert ", ".join(f"{a.number:.10g} {a.unit}".strip() for a in amounts(message)) == expected


@pytest.mark.parametrize("message", NO_AMOUNTS.split("|"))
def test_codes_and_idioms_are_no_amounts(message):
    assert amounts(message) == []


@pytest.mark.parametrize(("message", "expected"), table(PERIODS))
def test_periods(message, expected):
    assert ", ".join(f"{p.first}..{p.last}" for p in periods(message, TODAY)) == expected


@pytest.mark.parametrize(("message", "expected"), table(MOMENTS))
def test_moments(message, expected):
    assert ", ".join(moment.moment for moment in moments(message, NOW)) == expected


def test_a_date_order_settles_the_reading():
    assert [period.first for period in periods("03/04/2024", TODAY, "dmy")] == ["2024-04-03"]


def test_an_amount_is_put_in_a_columns_unit():
    (amount,) = amounts("over 1.5m")
    assert (amount.beside("cm"), amount.beside("", most=8e6), amount.beside("kg")) == (150, 1.5e6, None)
    assert convert(2e6, "pound", "million pound") == 2
    assert convert(5, "dollar", "euro") is None


def test_a_written_number_is_read_back_with_its_place():
    chance = random.Random(0)
    for _ in range(300):
        number = round(chance.uniform(0, 10 ** chance.randint(1, 9)), chance.choice([0, 1, 2]))
        written = chance.choice(["{:,.2f}", "{:.2f}", "${:,.2f}", "{:.2f} kg", "{:.2f}元"]).format(number)
        message = chance.choice(["anything under {}?", "{}", "不超过{}的", "({})"]).format(written)
        assert [(message[a.start : a.end], a.number) for a in amounts(message)] == [(written, number)]


def test_a_written_day_is_read_back():
    chance = random.Random(0)
    for _ in range(200):
        day = date(1900, 1, 1) + timedelta(chance.randrange(60_000))
        written = day.strftime(chance.choice(["%Y-%m-%d", "%d %B %Y", "%b %d, %Y", "%Y/%m/%d", "%d.%m.%Y"]))
        assert [period[2:] for period in periods(f"sold on {written}?", TODAY)] == [(str(day), str(day))]


PIECES = [" "] * 12 + (
    "0 1 5 12 31 99 2024 0000 9999 1e99 , . - / : ' $ % ½ ٣ ² 一 两 十 百 万 亿 零 点 半 年 月 日 号 周 "
    "前 上 近 第 世纪 年代 分 秒 one a and half point million last next past ago days years may feb q4 "
    "th s m pm at to century"
).split()


def test_any_text_gives_readings_within_it():
    chance = random.Random(0)
    for _ in range(3000):
        text = "".join(chance.choices(PIECES, k=chance.randint(1, 9)))
        found = amounts(text)
        assert all(one.end <= other.start for one, other in pairwise(found)), text
        for reading in (*found, *periods(text, TODAY), *moments(text, NOW)):
            assert 0 <= reading.start < reading.end <= len(text), text


def test_a_long_message_is_read_to_its_end():
    text = "on Monday at 5 in March 2024, " * 500
    assert [len(found) for found in (amounts(text), periods(text, TODAY), moments(text, NOW))] == [
        1000,
        500,
        500,
    ]
