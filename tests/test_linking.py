import subprocess
import sys

import pytest

from krpds import Graph
from krpds.linking.linker import Linker
from krpds.messages import Turn

NAMES = [
    "Harbour Clinic", "Harbour Library", "Room 12", "Room 14", "Plan Alpha A", "Art", "C++", "C#",
    "Café Noël", "Mercury (planet)", "Mercury (element)", "The Salt Orchard", "a", "？",
    "天坛公园", "国家图书馆", "真爱至上（电影）",
]  # fmt: skip
GRAPH = Graph.from_triples(
    [
        *((name, "phone", f"555-01{number:02}") for number, name in enumerate(NAMES)),
        ("Harbour Clinic", "alias", "HC; the surgery"),
        ("Harbour Clinic", "nearby", "Harbour Library"),
        ("Harbour Clinic", "nearby", "Café Noël"),
        ("天坛公园", "门票", "旺季（4月至10月）成人每位15元，淡季成人每位10元"),
    ]
)
LINKER = Linker(GRAPH)


def link(*texts):
    return LINKER.link([Turn(text, place % 2 == 0) for place, text in enumerate(texts)])


def sure_names(turn):
    return [mention.names for mention in turn.mentions if mention.is_entity and not mention.weak]


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("phone of harbour  CLINIC?", "Harbour Clinic"),
        ("HarbourClinic's phone", "Harbour Clinic"),
        ("ring the Harbour Clinc", "Harbour Clinic"),
        ("ring Habrour Clinic", "Harbour Clinic"),
        ("ring HC", "Harbour Clinic"),
        ("cafe noel", "Café Noël"),
        ("who teaches c++?", "C++"),
        ("is salt orchard good", "The Salt Orchard"),
        ("room12", "Room 12"),
        ("國家圖書館的電話", "国家图书馆"),
        ("天谈公园的电话", "天坛公园"),
        ("看过真爱至上吗", "真爱至上（电影）"),
        ("听过《？》吗？", "？"),
        ('what is "a"', "a"),
    ],
)
def test_a_name_is_found_as_typed(text, name):
    assert sure_names(link(text)[-1]) == [(name,)]


@pytest.mark.parametrize(
    "text",
    ["a party", "Room 13", "Room 123", "地坛公园的电话", "Plan Alpha B", "Riverside Clinic", "电话呢？"],
)
def test_another_thing_is_not_taken_for_a_name(text):
    assert sure_names(link(text)[-1]) == []


def test_a_name_without_its_bracket_is_ambiguous_until_the_conversation_settles_it():
    assert set(sure_names(link("phone of Mercury")[-1])[0]) == {"Mercury (planet)", "Mercury (element)"}
    assert sure_names(link("Mercury, the element, please")[-1]) == [("Mercury (element)",)]
    assert sure_names(link("Mercury (planet)?", "Yes.", "phone of Mercury")[-1]) == [("Mercury (planet)",)]


def test_facts_said_are_recovered_whole_or_reworded():
    turns = link(
        "Harbour Clinic?", "Call 555 0100, or try Café Noël.", "天坛公园呢", "旺季成人15元，淡季10元。"
    )
    assert [triple.bare for triple in turns[1].said] == [
        ("Harbour Clinic", "phone", "555-0100"),
        ("Harbour Clinic", "nearby", "Café Noël"),
    ]
    assert [triple.relation for triple in turns[3].said] == ["门票"]


def test_the_light_packages_import_no_torch():
    code = "import krpds.cli, krpds.linking.linker, krpds.verification.verifier"
    code += "; import sys; print('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "False\n"
