"""Model-written drafts on the sample graphs: a conversation, a draft, and what must result."""
# ruff: noqa: E501

from functools import cache
from importlib.resources import files

import pytest

from krpds.linking.linker import Linker
from krpds.messages import Turn
from krpds.store import Graph
from krpds.wording.plainly import plain_verifier

# "turn / turn | draft | ok", or "... | draft | text to gain ; -text to lose", or "... | draft | =the result".
ENGLISH = """
What is the Lantern Museum's phone? | It's 555-0101. | ok
What is the Lantern Museum's phone? | You can ring them on 555 0101. | ok
What is the Lantern Museum's phone? | It's 555-0102. | =It's 555-0101.
What is the Lantern Museum's phone? | Call 555-0112 to reach them. | =Call 555-0101 to reach them.
Phone of Heron Park? / 555-0135. / And the Ropewalk Theatre? | 555-0135. | =555-0157.
Phone of Heron Park? / 555-0135. / What about the theatre? | It is 555-0135. | =It is 555-0157.
Phone of Heron Park? / 555-0135. / And its address? | It's on Mill Lane. | ok
Phone of Heron Park? / 555-0135. / And its address? | It's at 30 Hemp Street, Wrenmouth. | Mill Lane ; -Hemp
 | The phone number of Saltmarsh Clinic is 555-0112. | ok
 | The phone number of Saltmarsh Clinic is 555-0101. | =The phone number of Saltmarsh Clinic is 555-0112.
 | Heron Park's phone is 555-0135, and the Lantern Museum's is 555-0101. | ok
 | Heron Park's phone is 555-0101, and the Lantern Museum's is 555-0135. | Park's phone is 555-0135 ; Museum's is 555-0101
 | Ring 555-0135 for Heron Park or 555-0101 for the Lantern Museum. | ok
 | The phones of Heron Park and Ropewalk Theatre are 555-0135 and 555-0157 respectively. | ok
 | The phones of Heron Park and Ropewalk Theatre are 555-0157 and 555-0135 respectively. | Heron Park
When is the Lantern Museum open? | It's open from 10am to 5pm, Tuesday to Sunday. | ok
When is the Lantern Museum open? | Between 10 a.m. and 5 p.m. | ok
When is the Lantern Museum open? | It opens at 10 and closes at 5. | ok
When is the Lantern Museum open? | It opens at ten in the morning and is closed on Mondays. | ok
When is the Lantern Museum open? | It's open from 9am to 5pm. | 10:00-17:00 ; -9am
When is the Lantern Museum open? | It opens at 17:00. | 10:00-17:00
When is the Lantern Museum open? | It opens at 8 and closes at 5. | 10:00-17:00 ; -8
When does the Lantern Museum close? | At 10:00. | 10:00-17:00
When does the Lantern Museum close? | At 5 pm. | ok
When is the Lantern Museum open? | Monday to Sunday, 10:00-17:00. | Tuesday to Sunday ; -Monday
When is the Lantern Museum open? | It is open every day, 10:00-17:00. | Tuesday to Sunday ; -every day
When is the Lantern Museum open? | The hours are Monday to Friday, 08:00-18:30. | =The hours are Tuesday to Sunday, 10:00-17:00.
When is Heron Park open? | From 6:00 to 22:00. | dawn to dusk ; -6:00
Is the Lantern Museum open at 3pm? | Yes, it is open at 3pm; it closes at 17:00. | ok
Is the Lantern Museum open on Monday? | Yes, it is open on Monday. | Tuesday to Sunday
Is the Lantern Museum open on Monday? | No, it isn't open on Monday. | ok
How much is the Lantern Museum? | Adults pay eight pounds, and under-16s go free. | ok
How much is the Lantern Museum? | Admission is £9 for adults. | £8 for adults, free for under-16s ; -£9
How much is the Lantern Museum? | It's $8. | £8 ; -$
How much is the Lantern Museum? | Admission is free. | £8
How much is Heron Park? | There is no charge, so feel free to drop in. | ok
How much is Heron Park? | Admission is £5. | free ; -£5
How much is Heron Park? | It costs £5 to get in. | free ; -£5 ; -costs free
Is Heron Park or the Hilltop library free? | Heron Park is free, and Wrenmouth Library (Hilltop) is also free. | ok
Is Heron Park or the Hilltop library free? | Wrenmouth Library (Hilltop) is free, and Heron Park is also free. | ok
Is Heron Park or the Ropewalk Theatre free? | Heron Park is free, and the Ropewalk Theatre is also free. | £18 ; -also free
Which places have free admission? | Heron Park is free, and the Ropewalk Theatre is £18. | ok
Which places have free admission? | The Ropewalk Theatre is free. | -Ropewalk Theatre is free
How much is the Ropewalk Theatre? | Students pay £10, and everyone else £18. | ok
How much is the Ropewalk Theatre? | It's £10, or £18 for students. | =The admission for Ropewalk Theatre is £18, or £10 for students.
Is the Ropewalk Theatre £25? | Yes, it's £25. | £18 ; -£25
Is the Ropewalk Theatre £25? | No, it's not £25, it's £18. | ok
We are 4 people with £100. What does the Ropewalk Theatre cost? | For the 4 of you, your £100 is plenty: it's £18 each. | ok
How much is the Saltmarsh Clinic? | A visit costs £30. | doesn't have ; -£30
What's the email of Heron Park? | Write to info@heron.example for details. | doesn't have ; -info@
Tell me about Heron Park. | It was founded by Edwina Tarrow. Its website is www.heronpark.org. | Edwina Tarrow ; -www
When did Heron Park open? | It opened in 1931. | -1931
When did the Lantern Museum open? | It opened in 1913. | =It opened in 1931.
When did the Lantern Museum open? | In 1931, which makes it one of the town's older sights. | ok
How many seats has the Ropewalk Theatre? | It has 350 seats. | =It has 320 seats.
How many seats has the Ropewalk Theatre? | Three hundred and twenty. | ok
How many people live in Wrenmouth? | 18400 people. | ok
How many people live in Wrenmouth? | About 18,000 people live there. | ok
How many people live in Wrenmouth? | The population is 18,500. | =The population is 18,400.
Tell me about the Ropewalk Theatre. | It was a rope factory until 1962, and its roof burned in 1994. | ok
Tell me about the Ropewalk Theatre. | It was a rope factory until 1972. It has 320 seats. | 320 seats ; -1972
Tell me about the Lantern Museum. | Its lighthouse lens weighs 3 tonnes. | ok
Tell me about Saltmarsh Clinic. | Parking is free for patients, and prescriptions take two days. | ok
Who founded the Lantern Museum? | It was founded by Edwina Tarrow. | ok
Who founded the Lantern Museum? | It was founded by Casimir Venn. | =It was founded by Edwina Tarrow.
Who founded the Lantern Museum? | Lucan Ashgrove founded it. | =Edwina Tarrow founded it.
Who founded the Lantern Museum? | The founder was Harold Pym. | =The founder was Edwina Tarrow.
Who founded the Lantern Museum? | Harold Pym. | =Edwina Tarrow.
Who founded the Lantern Museum? | Edwina Tarrow did, and today Casimir Venn is its director. | ok
Who founded the Lantern Museum? | Good question! That was Tarrow, a lighthouse engineer. | ok
Who founded the Lantern Museum? | It was founded by Edwina Marsh. | =It was founded by Edwina Tarrow.
 | Casimir Venn founded the Lantern Museum. | Edwina Tarrow ; -Casimir
 | Edwina Tarrow founded Heron Park and the Lantern Museum. | ok
 | Imara Okonde is the director of the Lantern Museum. | Casimir Venn ; -Imara
Who is the director of Heron Park? | The director is Casimir Venn. | doesn't have ; -Casimir
Who is the director of Heron Park? | The director is Harold Pym. | doesn't have ; -Harold
Where was the founder of the Lantern Museum born? | She was born on Gullstone Island in 1874. | ok
Where was the founder of the Lantern Museum born? | She was born in Eastmarrow. | =She was born in Gullstone Island.
Tell me about Edwina Tarrow. | She died in 1950. | ok
Who was born in Eastmarrow? | Casimir Venn and Tobias Quennell. | ok
Who was born in Port Sorrel? | Imara Okonde was born there. | Imara Okonde ; -there
What is near Heron Park? | Saltmarsh Clinic is close by. | ok
What is near Heron Park? | The Ropewalk Theatre is well worth a visit. | Saltmarsh Clinic ; -Ropewalk
What is near Heron Park? | Saltmarsh Clinic is nearby, and its phone is 555-0112. | ok
 | The Lantern Museum is near Heron Park. | Copper Kettle Cafe ; -Heron Park
What trees grow in Heron Park? | Oak, ash, beech and yew, among others. | ok
What tree species are in Heron Park? | The tree species include oak, baobab and yew. | -baobab ; oak
What is the speciality of the Copper Kettle Cafe? | The speciality is lemon tart. | =The speciality is ginger and pear cake.
What is the speciality of the Copper Kettle Cafe? | The speciality is really worth a try. | ok
Where is the Lantern Museum? | At 4 Customs Quay. | ok
Where is the Lantern Museum? | It is at 14 Customs Quay, Wrenmouth. | =It is at 4 Customs Quay, Wrenmouth.
Where is the Lantern Museum? | The address is 7 Customs Quay, Wrenmouth. | =The address is 4 Customs Quay, Wrenmouth.
Where is the Ropewalk Theatre? | 30 Hemp St. | ok
Hello | Hello! One moment, I have two or three ideas for you. | ok
Tell me about Heron Park. | 1. It is free. 2. It is on Mill Lane. | ok
Tell me about Heron Park. | Here you go: **Phone:** 555-0136 | =Here you go: **Phone:** 555-0135
"""

CHINESE = """
竹纸博物馆的电话是多少？ | 电话是555-0161，你记一下。 | ok
竹纸博物馆的电话是多少？ | 电话是５５５－０１６１。 | ok
竹纸博物馆的电话是多少？ | 电话是555-0172，你记一下。 | =电话是555-0161，你记一下。
竹纸博物馆电话？ / 555-0161。 / 那听雨剧院呢？ | 555-0161。 | =555-0177。
 | 杏庐诊所的电话是555-0172，听雨剧院的电话是555-0177。 | ok
 | 杏庐诊所的电话是555-0172，听雨剧院的电话是555-0172。 | =杏庐诊所的电话是555-0172，听雨剧院的电话是555-0177。
竹纸博物馆几点开门？ | 早上9点到下午5点，周一闭馆。 | ok
竹纸博物馆几点开门？ | 上午九点开门，下午五点关门，早一点去比较好。 | ok
竹纸博物馆几点开门？ | 下午五点开门。 | 9:00-17:00
竹纸博物馆几点开门？ | 17:00。 | 9:00-17:00
竹纸博物馆几点开门？ | 开放时间是早上8点到下午5点。 | 周二至周日 9:00-17:00 ; -8点
竹纸博物馆几点开门？ | 周一至周日 9:00-17:00。 | 周二至周日 9:00-17:00 ; -周一
半盏咖啡馆营业到几点？ | 晚上九点半。 | ok
半盏咖啡馆营业到几点？ | 营业到晚上十点，你可以晚一点去。 | 21:30 ; -晚一点去 ; -十点
萤溪公园门票多少钱？ | 十块钱一个人，十分划算，咱们一块去吧。 | ok
萤溪公园门票多少钱？ | ¥10。 | ok
萤溪公园门票多少钱？ | 门票四十块钱，不算贵。 | 10元 ; -四十 ; -不算贵
萤溪公园门票多少钱？ | 门票是免费的。 | 10元 ; -免费
萤溪公园门票多少钱？ | 不要钱。 | 10元 ; -不要钱
栖澜图书馆（东街分馆）要门票吗？ | 不要钱，随便进。 | ok
栖澜图书馆（东街分馆）要门票吗？ | 门票20元。 | 免费 ; -20
竹纸博物馆门票多少？ | 成人50元，学生半价。 | 成人30元，学生半价 ; -50
听雨剧院门票多少？ | 门票80元起。 | 60元起 ; -80 ; -起起
萤溪公园门票是20元吗？ | 不是20元，是10元。 | ok
萤溪公园门票是20元吗？ | 对，是20元。 | 10元 ; -20
我们3个人去萤溪公园，门票多少？ | 你们3个人的话，每人10元。 | ok
杏庐诊所门票多少？ | 门票是15元。电话是555-0172。 | 没有 ; 555-0172 ; -15元
栖澜镇有多少人口？ | 有32000人。 | ok
栖澜镇有多少人口？ | 三万二千人。 | ok
栖澜镇有多少人口？ | 人口有4.2万。 | =人口有3.2万。
竹纸博物馆哪年开馆的？ | 一九八七年开馆的。 | ok
竹纸博物馆哪年开馆的？ | 87年。 | ok
竹纸博物馆哪年开馆的？ | 是1956年开馆的。 | =是1987年开馆的。
听雨剧院有多少座位？ | 一共300个座位。 | =一共280个座位。
介绍一下萤溪公园 | 占地400亩，走一圈要一个半小时。 | ok
介绍一下萤溪公园 | 占地900亩。夏天有萤火虫。 | 萤火虫 ; -900
竹纸博物馆的馆长是谁？ | 馆长是祁望舒，创办人是闻砚秋。 | ok
竹纸博物馆的馆长是谁？ | 馆长是闻砚秋。 | =馆长是祁望舒。
竹纸博物馆的馆长是谁？ | 是裴知简。 | =是祁望舒。
竹纸博物馆的馆长是谁？ | 馆长是王建国。 | =馆长是祁望舒。
竹纸博物馆的馆长是谁？ | 是王建国。 | =是祁望舒。
竹纸博物馆的馆长是谁？ | 馆长是个很和气的人。 | ok
 | 听雨剧院由李明远创办。 | =听雨剧院由骆云笙创办。
 | 骆云笙创办了听雨剧院，他出生在鹿鸣坞。 | ok
 | 闻砚秋是听雨剧院的创办人。 | 骆云笙 ; -闻砚秋
竹纸博物馆的馆长是哪里出生的？ | 他出生在雁泊县。 | ok
竹纸博物馆的馆长是哪里出生的？ | 他出生在澄屿市。 | =他出生在雁泊县。
听雨剧院附近有什么？ | 附近有杏庐诊所，电话是555-0172。 | ok
听雨剧院附近有什么？ | 萤溪公园很值得一去。 | =杏庐诊所很值得一去。
听雨剧院附近有什么？ | 听雨剧院附近有杏庐诊所和萤溪公园。 | 杏庐诊所 ; -萤溪公园
杏庐诊所有哪些科室？ | 有全科、儿科和针灸科。 | ok
杏庐诊所有哪些科室？ | 有全科、儿科和牙科。 | -牙科 ; 儿科
竹纸博物馆在哪？ | 在槽坊巷六号。 | ok
竹纸博物馆在哪？ | 地址是栖澜镇槽坊巷16号。 | =地址是栖澜镇槽坊巷6号。
竹纸博物馆在哪？ | 它位于栖澜镇药王路18号，很好找。 | =它位于栖澜镇槽坊巷6号，很好找。
What does 萤溪公园 cost? | It costs 10 yuan. | ok
What does 萤溪公园 cost? | It costs 15 yuan. | 10元 ; -15
"""


@cache
def tools(name):
    graph = Graph.load(files("krpds") / "assets" / name)
    linker = Linker(graph)
    return linker, plain_verifier(graph, linker)


def judge(line, linker, verifier):
    conversation, draft, wanted = (part.strip() for part in line.split("|"))
    texts = conversation.split(" / ") if conversation else []
    turns = linker.link([Turn(text, place % 2 == 0) for place, text in enumerate(texts)])
    verdict = verifier.check(turns, draft)
    assert verdict.ok == (wanted == "ok") == (verdict.text == draft) == (not verdict.repairs), verdict
    assert verifier.check(turns, verdict.text).ok, verdict
    if wanted.startswith("="):
        assert verdict.text == wanted[1:], verdict
    elif wanted != "ok":
        for piece in wanted.split(" ; "):
            assert (piece.removeprefix("-") in verdict.text) != piece.startswith("-"), verdict


@pytest.mark.parametrize("line", ENGLISH.strip("\n").splitlines())
def test_english_draft(line):
    judge(line, *tools("sample.jsonl"))


@pytest.mark.parametrize("line", CHINESE.strip("\n").splitlines())
def test_chinese_draft(line):
    judge(line, *tools("sample-zh.jsonl"))


ODD_NAMES = """
Tell me about Elm Tower / It is tall. / Was it completed in 1892? | Elm Tower was completed in 1928. | ok
Tell me about Elm Tower / It is tall. / Was it completed in 1892? | Elm Tower was completed in 1931. | 1928 ; -1931
What was completed in 1892? | Elm Tower was completed in 1892. | -Elm Tower was completed in 1892
When is Elm Tower closed? | Elm Tower is closed on Wednesday. | ok
When is Elm Tower closed? | Elm Tower is closed on Friday. | Wednesday ; -Friday
山岚车的公休日是哪天？ | 山岚车的公休日是周三。 | ok
山岚车的公休日是哪天？ | 山岚车的公休日是周五。 | 周三 ; -周五
山岚车的4S店呢？ | 山岚车的4S店是南屏一店。 | ok
山岚车的评分是多少？ | 山岚车的评分 (满分5)是4.2。 | ok
山岚车的评分是多少？ | 山岚车的评分 (满分5)是4.8。 | 4.2 ; -4.8
山岚车要保养吗？ | 可以查到的有：用途、限载、4S店。 | ok
"""


@pytest.mark.parametrize("line", ODD_NAMES.strip("\n").splitlines())
def test_relations_whose_names_hold_numbers_units_or_a_closing(line):
    towers = {"Elm Tower": ("1928", "Wednesday"), "Ash Hall": ("1892", "Monday")}
    cars = {
        "山岚车": ("周三", "南屏一店", "4.2", "通勤", "90", "550升"),
        "逐浪车": ("周一", "素问汽贸", "3.9", "越野", "120", "718升"),
    }
    tables = (
        (towers, ("completed", "closed on")),
        (cars, ("公休日", "4S店", "评分（满分5）", "用途", "限载（kg）", "容积")),
    )
    graph = Graph.from_triples(
        (name, *fact)
        for rows, columns in tables
        for name, row in rows.items()
        for fact in zip(columns, row, strict=True)
    )
    linker = Linker(graph)
    judge(line, linker, plain_verifier(graph, linker))


@pytest.mark.parametrize(
    "line",
    [
        "哪些航班是北川通航的？ | 执飞单位是北川通航的有云雁号、梧桐号。 | ok",
        "梧桐号直飞吗？ | 梧桐号是直飞的。 | -是直飞的",
        "梧桐号直飞吗？ | 梧桐号不是直飞的。 | ok",
        "白鹭号直飞吗？ | 白鹭号是直飞的。 | ok",
        "How long does Spruce last? | Spruce's t1/2 is 4 h. | ok",
        "How long does Spruce last? | Spruce's t1/2 is 9 h. | 4 h ; -9 h",
    ],
)
def test_a_word_of_the_sentence_or_of_a_relation_is_no_value(line):
    flights = [(name, "执飞单位", "北川通航") for name in ("云雁号", "梧桐号")]
    flags = [("云雁号", "是否直飞", "是"), ("梧桐号", "是否直飞", "否"), ("白鹭号", "是否直飞", "有")]
    graph = Graph.from_triples([*flights, *flags, ("Spruce", "t1/2 (h)", "4 h"), ("Spruce", "ref", "B7")])
    linker = Linker(graph)
    judge(line, linker, plain_verifier(graph, linker))


@pytest.mark.parametrize(
    "line",
    [
        "青石馆 / 好的。 / 这个场馆的电话是多少？ | 电话是010-55501002。 | =电话是010-55501001。",
        "青石馆附近场馆的电话是多少？ | 电话是010-55501002。 | ok",
        "白沙馆的地址在哪？ / 在青石馆以北三百米的河边。 / 它的电话是多少？ | 电话是010-55501001。 | =电话是010-55501002。",
        "青石馆几点开放？ | 开放时间是8:00-16:00。 | 8:30-16:30 ; -8:00",
        "青石馆几点开放？ | 开放时间是8:30-16:30。 | ok",
    ],
)
def test_a_value_is_not_passed_for_a_neighbour_or_by_one_end(line):
    graph = Graph.from_triples(
        [
            ("青石馆", "电话", "010-55501001"),
            ("青石馆", "开放时间", "8:30-16:30（16:00停止入场）"),
            ("青石馆", "附近场馆", "白沙馆"),
            ("白沙馆", "电话", "010-55501002"),
            ("白沙馆", "开放时间", "9:00-17:00"),
            ("白沙馆", "地址", "青石馆以北三百米的河边"),
        ]
    )
    linker = Linker(graph)
    judge(line, linker, plain_verifier(graph, linker))
