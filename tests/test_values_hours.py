"""A verdict on opening hours is right, or it is withheld."""

import random
from datetime import date

import pytest

from krpds.values.hours import is_open

MAY, DECEMBER = date(2024, 5, 15), date(2024, 12, 23)

# hours => open at => closed at => no verdict at
HOURS = """
    Mon-Fri 9-5 => Mon 09:00, Fri 16:59, Tue, 10:00 => Mon 17:00, Sat, 08:00 =>
    Mon-Fri 9-5, Sat 10:00-14:00 => Mon 16:00, Sat 13:00 => Mon 20:00, Sat 15:00, Sun =>
    Mo-Su 10:00-22:00; Tu off; PH off => Mon 21:00 => Tue 12:00 =>
    Mon: Closed Tue: 9:00 AM – 5:00 PM Wed: Open 24 hours => Tue 09:30, Wed 03:00 => Mon, Tue 18:00 =>
    24/7 => Sun 03:00 => =>
    Mon-Thu 5pm-11pm, Fri-Sat 5pm-2am => Sun 01:00, Fri 23:30 => Fri 01:00, Sun 18:00 =>
    Lunch 12-2:30, dinner 6-10 => 13:00, 19:00 => 16:00, 07:00 =>
    Mon-Sat 9-5 (closed 1-2pm for lunch) => Mon 12:00 => Mon 13:30 =>
    Daily except Monday 9:30-17:30 => Tue 10:00 => Mon 10:00 =>
    Mon-Fri 9-5 (Wed 9-1) => Tue 15:00, Wed 12:00 => Wed 15:00 =>
    Apr-Oct 9am-6pm; Nov-Mar 10am-4pm => Thu 17:00 => Thu 19:00 =>
    Summer 9-8, winter 10-4 => Thu 12:00 => Thu 22:00 => Thu 18:00
    Tue-Sun 10am-5pm (Thursdays until 8pm) => Tue 11:00 => Tue 19:00 => Thu 19:00
    Mon-Fri 9-5, closed Wednesday afternoons => Tue 15:00 => => Wed 10:00
    Mon-Fri 9-5, Saturday mornings => => Sun => Sat 15:00
    Mon-Fri 9-5, Sat all day => => Mon 20:00 => Sat 03:00
    Mon-Fri 9-5, closed all day Sunday => Mon 10:00 => Sun =>
    Mon-Fri 9-5, Sat by appointment => => => Sat
    First Sunday of the month 10-4 => => => Sun 11:00
    Lun-Vie 9:00-18:00 => => => Sun 11:00
    Easter to October 10-5 => => => Mon 11:00
    8am-dusk => => => Mon 19:00
    Daily 6-10 => => => Mon 07:00
    Temporarily closed, usually 9-5 => => => Mon 11:00
    9：00-17：00（16:00停止入馆，周一闭馆，法定节假日除外） => Tue 16:30 => Mon 10:00 =>
    周一至周五8:30-11:30；13:30-17:00，周六、日不开放 => Mon 14:00 => Mon 12:00, Sun =>
    旺季（4~10月）：06:00~19:30 淡季（11~3月）：07:00~18:00 => Thu 19:00 => Thu 20:00 =>
    11:00-凌晨02:00 => Thu 01:00 => Thu 03:00 =>
    全天开放 => Thu 03:00 => =>
    9:00-17:00，除法定节假日外，周一闭馆 => Tue 10:00 => Mon 10:00 =>
    9:00-17:00，除暑期（7月1日至8月31日）外，周一闭馆 => Tue 10:00 => => Mon 10:00
    平日13:00-22:00，节假日10:00-22:00 => Mon 14:00 => Mon 11:00 => Sat 14:00
    每月第一个周六9:00-12:00 => => => Sat 10:00
    9:00-17:00，现暂停营业 => => => Tue 10:00
"""


@pytest.mark.parametrize("line", HOURS.strip().splitlines())
def test_verdicts(line):
    text, *groups = map(str.strip, line.split("=>"))
    for verdict, moments in zip((True, False, None), groups, strict=True):
        for moment in filter(None, moments.split(", ")):
            assert is_open(text, moment, MAY) is verdict, moment


@pytest.mark.parametrize(
    ("text", "moment"),
    [
        ("Apr-Oct 9am-6pm; Nov-Mar 10am-4pm", "Fri 17:00"),
        ("10am-5pm, closed 24-26 December", "Wed 11:00"),
        ("1 March - 31 October 10am-5pm", "Fri 11:00"),
        ("旺季（4~10月）：06:00~19:30 淡季（11~3月）：07:00~18:00", "Fri 19:00"),
    ],
)
def test_the_season_is_todays(text, moment):
    assert (is_open(text, moment, MAY), is_open(text, moment, DECEMBER)) == (True, False)


@pytest.mark.parametrize("moment", ["", "Someday", "Mon five", ":30"])
def test_a_moment_that_is_none_gets_no_verdict(moment):
    assert is_open("9-5", moment, MAY) is None


DAYS = ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"]
STYLES = [
    lambda first, last, low, high: f"{DAYS[first]}-{DAYS[last]} {low:02}:00-{high:02}:00",
    lambda first, last, low, high: f"{DAYS[first]} to {DAYS[last]}: {low}am – {high - 12}pm",
    lambda first, last, low, high: f"{low}-{high - 12} {DAYS[first]}-{DAYS[last]}",
    lambda first, last, low, high: f"周{'一二三四五六日'[first]}至周{'一二三四五六日'[last]}{low}点-{high}点",
]


def test_a_written_timetable_is_read_back():
    chance = random.Random(0)
    for _ in range(100):
        split = chance.randint(1, 3)
        ranges = [(0, split), (split + 1, chance.randint(split + 2, 6))]
        rules = [(*days, chance.randint(7, 11), chance.randint(13, 18)) for days in ranges]
        style = chance.choice(STYLES)
        text = chance.choice(["; ", ", ", "\n"]).join(style(*rule) for rule in rules)
        for _ in range(10):
            day, hour = chance.randrange(7), chance.randrange(24)
            expected = any(first <= day <= last and low <= hour < high for first, last, low, high in rules)
            assert is_open(text, f"{DAYS[day]} {hour:02}:30", MAY) is expected, text


def test_any_text_gets_a_verdict_or_none():
    chance = random.Random(0)
    pieces = "9 5 17:00 9-5 24 pm - , ; ( ) mon sat-sun may 31 closed except daily summer holidays last until"
    pieces += " 周一 至 4月 日 闭馆 除 外 旺季 全天 停止 次日 点"
    for _ in range(2000):
        text = chance.choice(["", " "]).join(chance.choices(pieces.split(), k=chance.randint(1, 10)))
        assert is_open(text, chance.choice(["Mon", "Sat 10:00", "23:00"]), MAY) in (True, False, None)
