"""A column is typed as a whole, however its cells were written."""

import random
from datetime import date, timedelta

import pytest

from krpds.values.columns import type_column


def typed(column, **options):
    heading, _, cells = column.partition(": ")
    kind = type_column(heading, cells.split("|"), **options)
    return kind, [value for cell in cells.split("|") for value in kind.read(cell)]


@pytest.mark.parametrize(
    ("column", "unit", "numbers"),
    [
        ("Price: $1,200.50|$0.99|N/A|Free", "dollar", [1200.5, 0.99, 0]),
        ("Preis: 1.200,50 €|12,50 €|1.200 €|-", "euro", [1200.5, 12.5, 1200]),
        ("Prix: 1 200,50|12,5|1 200", "", [1200.5, 12.5, 1200]),
        ("Betrag: 1.200|3.400|1.250.000", "", [1200, 3400, 1250000]),
        ("Einwohner: 1.200|350|12.000", "", [1200, 350, 12000]),
        ("Weight: 1.200|0.350|2.125", "", [1.2, 0.35, 2.125]),
        ("CHF: 1'200.50|12.50", "chf", [1200.5, 12.5]),
        ("Salary: ₹1,20,000|₹95,000", "rupee", [120000, 95000]),
        ("Valor: R$ 1.234,56|R$ 12,00", "brl", [1234.56, 12]),
        ("Cena: 12,99 zł|1 200 zł", "pln", [12.99, 1200]),
        ("Price (JPY): ¥1,200|¥300", "yen", [1200, 300]),
        ("Price: $10|€12|$15|$20|$9", "dollar", [10, None, 15, 20, 9]),
        ("Price: from £20|£10-£15|~30", "pound", [20, 12.5, 30]),
        ("Balance: (1,200.00)|120.00-|−5", "", [-1200, -120, -5]),
        ("Balance: $ (1,200)|$ 350|$ -", "dollar", [-1200, 350, 0]),
        ("Rent: £950 pcm|£1,200/mo|£300 pw|£800 per month", "pound", [950, 1200, None, 800]),
        ("Share (%): 12|3.5|NULL", "%", [12, 3.5]),
        ("Weight: 500 g|1.2 kg|750g", "g", [500, 1200, 750]),
        ("Runtime: 95 min|1h 30m|45 min|PT1H5M", "minute", [95, 90, 45, 65]),
        ("Duration: 3:45|1:02:30", "minute", [3.75, 62.5]),
        ("Time: 9:30|14:00|7:45 pm", "clock", [9.5, 14, 19.75]),
        ("Temp: -5°C|20 °C|68°F", "°c", [-5, 20, 20]),
        ("Population: 1.2m|350K|900", "", [1.2e6, 350e3, 900]),
        ("Revenue (£m): 12.5|1,200", "million pound", [12.5, 1200]),
        ("人口: 1.2万|2.1亿|900", "", [12000, 2.1e8, 900]),
        ("门票: 成人60元，学生30元|免费|１０元|暂无", "yuan", [60, 0, 10]),
        ("时长: 3分30秒|4分15秒", "minute", [3.5, 4.25]),
        ("Rating: 4.5/5|3/5", "", [4.5, 3]),
        ("Stock: 12|0|out of stock|5|40", "", [12, 0, None, 5, 40]),
        ("Sizes: 8, 10, 12|10, 12", "", [8, 10, 12, 10, 12]),
    ],
)
def test_numbers(column, unit, numbers):
    kind, values = typed(column)
    assert (kind.type, kind.unit, [value.number for value in values]) == ("number", unit, numbers)


@pytest.mark.parametrize(
    ("column", "dates"),
    [
        ("Date: 03/04/2024|12/25/2023", "2024-03-04 2023-12-25"),
        ("Date: 03/04/2024|25/12/2023", "2024-04-03 2023-12-25"),
        ("Date: 03/04/2024|05/06/2023", "2024 2023"),
        ("Date: 3/4/2024 10:15 AM|12/25/2023 1:00 PM", "2024-03-04 2023-12-25"),
        ("Datum: 03.04.2024|1.2.24", "2024-04-03 2024-02-01"),
        ("Date: 3-Apr-24|12-Dec-99|1 Sept 2020", "2024-04-03 1999-12-12 2020-09-01"),
        ("Date: Tue, 5 Mar 2024|Wed Mar 06 10:00:00 UTC 2024", "2024-03-05 2024-03-06"),
        ("Date: 2024-03-05T10:00:00Z|2024-03-31 23:59:59+01:00", "2024-03-05 2024-03-31"),
        ("Date: 20240305|20231231", "2024-03-05 2023-12-31"),
        ("Datum: 5. März 2024|12 février 2023|5 de marzo de 2024", "2024-03-05 2023-02-12 2024-03-05"),
        ("日期: 2024年3月5日|2024/3/6|2024년 3월 7일", "2024-03-05 2024-03-06 2024-03-07"),
        ("Month: Jan-24|Feb-24", "2024-01 2024-02"),
        ("Birthday: 21 June|3 March", "--06-21 --03-03"),
        ("DOB: 23/11/48|01/02/05", "1948-11-23 2005-02-01"),
    ],
)
def test_dates(column, dates):
    kind, values = typed(column)
    assert (kind.type, [value.date for value in values]) == ("date", dates.split())


@pytest.mark.parametrize(
    "column",
    [
        "Active: Yes|no|N/A",
        "Aktiv: Ja|Nein",
        "是否: 是|否",
        "Wifi: ✓|✗",
        "is_active: 1|0",
        "Dogs: Yes (on a lead)|No",
    ],
)
def test_yes_or_no(column):
    kind, values = typed(column)
    assert (kind.type, [value.number for value in values]) == ("yes-no", [1, 0])


@pytest.mark.parametrize(
    "column",
    [
        "Zip: 02139|10001",
        "Postal Code: 10001|94105",
        "Contact: +44 20 7946 0958|020 7946 0123",
        "Mobil: 13800138000|13900139000|13700137000",
        "Version: 1.2|1.10",
        "IP: 192.168.100.200|10.0.0.1",
        "Score: 3-1|2-2|0-1",
        "Room: 12A|3B|101",
        "Country: NO|SE|NA",
        "Sex: M|F|F",
        "Author: Smith, John|Doe, Jane",
        "City: Leeds, England|Paris, France",
        "Datum: 5. května 2024|12. října 2023",
    ],
)
def test_text_stays_whole(column):
    kind, values = typed(column)
    assert (kind.type, "|".join(value.text for value in values)) == ("text", column.partition(": ")[2])


@pytest.mark.parametrize(
    "column", ["Tags: a, b|b, c", "Genre: a;b|b; c", 'Cast: ["a", "b"]|["b", "c"]', "设施: a、b|b、c"]
)
def test_lists(column):
    assert [value.text for value in typed(column)[1]] == ["a", "b", "b", "c"]


@pytest.mark.parametrize(
    ("column", "warning"),
    [
        ("Date: 03/04/2024|05/06/2023", "set date_order"),
        ("Betrag: 1.200|3.400", "1.200 is read as a decimal"),
        ("Age: 18-24|25-34", "midpoint"),
        ("Price: $10|€12|$15|$20|$9", "not compared"),
    ],
)
def test_what_was_assumed_is_said(column, warning):
    assert warning in typed(column)[0].warning


def test_years_and_hours_are_known():
    assert typed("Season: 2010-11|2011–12")[0].is_year and typed("Year: 1998|c. 1850")[0].is_year
    assert typed("Hours: Mon-Fri 9-5|Daily 10:00-18:00")[0].is_hours
    assert not typed("Hours: 37.5|40")[0].is_hours


def test_what_is_declared_is_obeyed():
    assert typed("Date: 03/04/2024", date_order="dmy")[1][0].date == "2024-04-03"
    assert typed("Count: 1|2", declared="text")[0].type == "text"
    assert typed("Code: 10001", declared="number")[1][0].number == 10001
    assert typed("Weight: 500 g|2", unit="kg")[1][0].number == 0.5


@pytest.mark.parametrize("marks", [",.", ".,", " ,", "'."])
def test_numbers_come_back_in_any_locale(marks):
    chance = random.Random(0)
    for _ in range(20):
        numbers = [round(chance.uniform(-1, 1) * 10 ** chance.randint(1, 8), 2) for _ in range(8)]
        cells = [f"{number:,.2f}".translate(str.maketrans(",.", marks)) for number in numbers]
        kind, values = typed("Amount: " + "|".join(cells))
        assert [(value.text, value.number) for value in values] == list(zip(cells, numbers, strict=True))
        assert kind.decimals == 2


@pytest.mark.parametrize("form", ["%d/%m/%Y", "%m/%d/%Y", "%m-%d-%y", "%d.%m.%y", "%d %b %Y", "%B %d, %Y"])
def test_dates_come_back_in_any_order(form):
    chance = random.Random(0)
    days = [date(1960, 1, 1) + timedelta(chance.randrange(25_000)) for _ in range(60)]
    values = typed("When: " + "|".join(day.strftime(form) for day in days))[1]
    assert [value.date for value in values] == list(map(str, days))


def test_any_cells_are_typed_and_quoted_as_stored():
    chance = random.Random(0)
    pieces = [
        *"0 1 12 000 2024 1e99 , . - / : ( ) [ ] ' \" ; $ € % ½ ٣ ² 万 十 年 月 m kg mar yes to".split(),
        " ",
        "\n",
    ]
    for _ in range(1500):
        cells = ["".join(chance.choices(pieces, k=chance.randint(1, 5))) for _ in range(chance.randint(1, 3))]
        heading = chance.choice(["x", "price", "date", "born", "hours", "tags"])
        kind = type_column(heading, cells, declared=chance.choice(["", "", "number", "date", "yes-no"]))
        assert all(value.text in cell for cell in cells for value in kind.read(cell)), cells
