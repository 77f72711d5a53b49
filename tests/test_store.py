"""Finding records in the store: by id, name, code and words."""

import pytest
from small_files import load

from krpds.linking.mentions import MentionFinder

FILES = (
    "@crew.csv id,first name,last name,barcode,manager_id / 1,Ida,Moss,KX-41, / 2,Jon,Pike,KX-52,1 "
    "@orders.csv order_id,crew_id,note / 812,2,Two blue tarpaulins / 813,2, "
    "@tickets.csv ticket_id,hours / 4417,1 / 4418,2 "
    "@ports.csv code,name / FAR,Tarn Quay / WLD,Wold Slip "
    '@guests.csv name,nights / "Nash, Lou",2 / "Wood, Kay",3 '
    "@订单.csv 订单号,数量 / 66,1 / 67,2"
)


@pytest.fixture(scope="module")
def graph(tmp_path_factory):
    return load(tmp_path_factory.mktemp("store"), FILES)


@pytest.mark.parametrize(
    ("message", "found"),
    [
        ("who took order 812?", ["order 812"]),
        ("who took order no. 812?", ["order 812"]),
        ("who took #812?", ["order 812"]),
        ("anything over 812?", []),
        ("how long did 4417 take?", ["ticket 4417"]),
        ("who wears kx-52?", ["Jon Pike"]),
        ("is Pike, Jon in?", ["Jon Pike"]),
        ("is Lou Nash in?", ["Nash, Lou"]),
        ("where is FAR?", ["Tarn Quay"]),
        ("how far is it?", []),
        ("66号订单有多少", ["订单66"]),
    ],
)
def test_ids_codes_and_names_in_either_order_find_records(graph, message, found):
    mentions = [
        mention for mention in MentionFinder(graph).find(message) if mention.how in ("exact", "short")
    ]
    assert [name for mention in mentions for name in mention.names] == found


def test_a_record_knows_the_relations_that_it_fills_and_that_reach_it(graph):
    def steps(label):
        return {hop.step for hop in graph.store.hops_of(graph.store.labelled(label).id)}

    own = {"id", "first name", "last name", "barcode"}
    assert steps("Ida Moss") == own | {"~crew.manager"}
    assert steps("Jon Pike") == own | {"manager", "~orders.crew"}
    assert steps("order 813") == {"order_id", "crew"}


def test_a_value_or_a_word_finds_the_relations_that_hold_it(graph):
    assert [relation.name for relation in graph.store.holders("jon  PIKE")] == ["crew"]
    assert {relation.name: n for relation, n in graph.store.containing("blue tarpaulin").items()} == {
        "note": 1
    }
    assert not graph.store.containing('tarp" OR *')


def test_a_fact_gives_the_row_that_it_came_from(graph):
    assert graph.outgoing("order 813")["crew"][0] == ("order 813", "crew", "Jon Pike", "orders.csv:3")
