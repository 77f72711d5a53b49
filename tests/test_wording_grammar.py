import pytest

from krpds.store import Triple
from krpds.wording.templates import state_plainly

ENGLISH = [
    ("Phone No.", "555", "The phone number of Elm is 555."),
    ("OPENING_HOURS", "9:00-17:00", "The opening hours for Elm are 9:00-17:00."),
    ("dob", "1990-01-02", "Elm's date of birth is 1990-01-02."),
    ("author", "Ann|Bo|Cy", "The authors of Elm are Ann, Bo and Cy."),
    ("authors", "Ann", "The author of Elm is Ann."),
    ("address", "1 High St, Rye|2 Low Rd", "The addresses of Elm are 1 High St, Rye; and 2 Low Rd."),
    ("equipment", "rope|nets", "Elm's equipment includes rope and nets."),
    ("allergens", "none", "Elm's allergens are listed as none."),
    ("num_pages", "300", "Elm has 300 pages."),
    ("num_pages", "300 pages", "Elm has 300 pages."),
    ("bedrooms", "1", "Elm has 1 bedroom."),
    ("goals_scored", "0", "For Elm, the number of goals scored is 0."),
    ("host_won", "0", "For Elm, host won: 0."),
    ("host_won", "no", "For Elm, host won: no."),
    ("teaches_course", "Logic", "For Elm, teaches course: Logic."),
    ("Minutes", "90", "For Elm, minutes: 90."),
    ("longest", "90", "For Elm, longest: 90."),
    ("returned_yn", "1", "For Elm, returned yn: 1."),
    ("PermitExpires", "2030-01-05", "For Elm, permit expires: 2030-01-05."),
    ("Author(s)", "B52 Books", "The author of Elm is B52 Books."),
    ("stocked_at", "North Depot", "Elm is stocked at North Depot."),
    ("taughtBy", "Ann", "Elm is taught by Ann."),
    ("born", "12 March 1950", "Elm was born on 12 March 1950."),
    ("born", "Rye", "Elm was born in Rye."),
    ("died", "1999", "Elm died in 1999."),
    ("founded", "unknown", "For Elm, founded: unknown."),
    ("harvested", "May", "Elm is harvested in May."),
    ("created_at", "2024-01-05 10:00", "Elm was created on 2024-01-05 10:00."),
    ("year_founded", "1990", "Elm was founded in 1990."),
    ("member_since", "2001", "Elm has been a member since 2001."),
    ("closed", "Mondays", "Elm is closed on Mondays."),
    ("opens", "daily", "Elm opens daily."),
    ("work_at", "Acme", "Elm works at Acme."),
    ("taught_in_room", "12", "For Elm, taught in room: 12."),
    ("nearby", "Oak", "Elm is near Oak."),
    ("suitable_for", "kids", "Elm is suitable for kids."),
    ("capital_of", "Rye", "Elm is the capital of Rye."),
    ("isPartOf", "Acme", "Elm is part of Acme."),
    ("hasAuthor", "Ann", "The author of Elm is Ann."),
    ("is_a", "oak", "Elm is an oak."),
    ("photos_by", "Ann", "For Elm, photos by: Ann."),
    ("uses", "pain relief", "For Elm, uses: pain relief."),
    ("is_vegan", "no", "Elm is not vegan (no)."),
    ("is_member", "1", "Elm is a member (1)."),
    ("has_pool", "FALSE", "Elm does not have a pool (FALSE)."),
    ("can_fly", "no", "Elm cannot fly (no)."),
    ("allows_pets", "N", "Elm does not allow pets (N)."),
    ("pets_allowed", "yes", "For Elm, pets are allowed (yes)."),
    ("has_parking", "Yes, at the back", "Elm's parking is: Yes, at the back."),
    ("Is it vegan?", "yes", "Elm is vegan (yes)."),
    ("Can I bring a dog?", "yes", "For Elm, Can I bring a dog: yes."),
    ("Weight (kg)", "3", "The weight of Elm is 3 kg."),
    ("Weight (kg)", "3 kg", "The weight of Elm is 3 kg."),
    ("Price ($)", "4", "The price of Elm is $4."),
    ("Rating (out of 5)", "4", "Elm's rating (out of 5) is 4."),
    ("refund_policy", "Returns are free.", "On the refund policy for Elm: Returns are free."),
    ("联系电话", "123", "For Elm, 联系电话: 123."),
]
CHINESE = [
    ("联系电话", "010-1234", "甲的联系电话是010-1234。"),
    ("周边景点", "乙园|丙山", "甲的周边景点有乙园、丙山。"),
    ("毕业于", "乙校", "甲毕业于乙校。"),
    ("成立", "1990年", "甲成立于1990年。"),
    ("朝向", "南", "甲的朝向是南。"),
    ("附近", "乙园", "甲附近有乙园。"),
    ("门票", "免费", "甲的门票免费。"),
    ("价格（元）", "40", "甲的价格是40元。"),
    ("价格（元）", "40元", "甲的价格是40元。"),
    ("是否有停车场", "否", "甲没有停车场（否）。"),
    ("是否上市", "是", "甲是否上市：是。"),
    ("早餐是否免费", "否", "甲的早餐不免费（否）。"),
    ("健身房", "是", "甲的健身房：是。"),
    ("电梯", "有", "甲有电梯。"),
    ("OA", "否", "甲的 OA：否。"),
    ("地址", "甲的东门外，沿河走到头。", "关于甲的地址：甲的东门外，沿河走到头。"),
    ("几点开门？", "9:00", "甲几点开门：9:00。"),
    ("作者", "Ann Lee", "甲的作者是 Ann Lee。"),
    ("opening_hours", "9:00", "甲的“opening hours”是9:00。"),
]


@pytest.mark.parametrize(("relation", "values", "sentence"), ENGLISH)
def test_english(relation, values, sentence):
    assert state_plainly([Triple("Elm", relation, value) for value in values.split("|")], "en") == sentence


@pytest.mark.parametrize(("relation", "values", "sentence"), CHINESE)
def test_chinese(relation, values, sentence):
    assert state_plainly([Triple("甲", relation, value) for value in values.split("|")], "zh") == sentence


def test_a_name_that_takes_no_apostrophe_follows_its_noun():
    assert (
        state_plainly([Triple("Ann's Cakes", "status", "open")], "en") == "The status of Ann's Cakes is open."
    )
