"""Tables as people lay them out: nothing is dropped, and nothing is taken for a record that is none."""

import pytest
from saved_graphs import kinds, said, saved

from krpds import Graph


@pytest.fixture
def load(tmp_path):
    return lambda text, name="g.csv": Graph.load(saved(tmp_path, {name: text.replace(" / ", "\n")}))


@pytest.mark.parametrize(
    "text",
    [
        "Team,Player,Shirt / Reds,Ann,1 / Reds,Bo,2",
        "Orchestra,Soloist,Instrument / Halle,Ann,Oboe / Halle,Bo,Viola / Ulster,Cy,Harp",
        "ward,nurse,shift / east,ann,day / east,bo,night / west,ann,night / west,bo,day",
        "party,seat,elected / whig,bath,may 1807 / whig,hull,june 1812",
        "Dish,cuisine,Origin / Pho,asian,Hanoi / Laksa,asian,Penang",
        "genus,species,habitat / Salix,alba,rivers / Salix,caprea,woods",
        "科室,医生,诊室 / 内科,张明,101 / 内科,李华,102",
        "部门,员工,特长 / 销售,张明,英语 / 销售,李华,日语",
    ],
)
def test_a_header_of_three_columns_is_no_triple(load, text):
    assert "read as a table" in load(text).notes[0]


@pytest.mark.parametrize(
    "text",
    [
        "Fen Mill,owner,Ann Lee / Quay Inn,rooms,12",
        "Fen Mill,OWNED_BY,Ann / Quay Inn,BUILT_IN,1890",
        "Fen Mill,Owner,Ann / Quay Inn,Phone,555",
        "Ann,Likes,Bo / Bo,Knows,Cy",
        "北门,地址,长街1号 / 南塔,电话,555",
    ],
)
def test_triples_need_no_header_and_no_repeats(load, text):
    assert said(load(text)) == set(text.replace(",", "|").split(" / "))


@pytest.mark.parametrize(
    ("text", "facts"),
    [
        ("head,relation,tail,unit / Mill,height,30,m / Mill,owner,Ann,", "Mill|height|30 m; Mill|owner|Ann"),
        ("head,relation,tail,since / Ann,works at,Mill,2019", "Ann|works at|Mill; Ann|works at since|2019"),
        (
            "head,relation,tail,since / Ann,likes,tea,2019 / Ann,likes,jam,2021",
            "Ann|likes|tea; Ann|likes|jam; Ann|likes since|2019 (tea); Ann|likes since|2021 (jam)",
        ),
        ("head,head_type,relation,tail / Ann,cook,likes,tea", "Ann|likes|tea; Ann|type|cook"),
    ],
)
def test_the_further_columns_of_triples_are_kept(load, text, facts):
    assert said(load(text)) == set(facts.split("; "))


@pytest.mark.parametrize(("heading", "one", "other"), [("year", "2021", "2022"), ("region", "East", "West")])
def test_figures_for_several_periods_stay_with_their_period(load, heading, one, other):
    rows = f"Mill,sales,5,t,{one} / Mill,staff,3,,{one} / Mill,sales,8,t,{other} / Inn,sales,2,t,{other}"
    graph = load(f"subject,property,value,unit,{heading} / {rows}")
    records = [
        {relation: facts[0].tail for relation, facts in own.items()} for own in graph.entities.values()
    ]
    assert [(own[heading], own["sales"], own.get("staff")) for own in records] == [
        *((one, "5 t", "3"), (other, "8 t", None), (other, "2 t", None))
    ]


@pytest.mark.parametrize(
    ("rows", "names"),
    [
        ("A,x,1 / B,x,2 / Total,,3", "A B"),
        ("A,x,1 / B,x,2 / Total,,9", "A B"),
        ("A,x,1 / B,x,2 / ,,3", "A B"),
        ("Total,,3 / A,x,1 / B,x,2", "A B"),
        ("A,x,1 / B,x,2 / ,x Total,3 / C,y,4 / ,y Total,4 / Grand Total,,7", "A B C"),
        ('A,x,"$1,000" / B,x,$2.50 / Total x,x,"$1,002.50" / C,y,$4', "A B C"),
        ("A,x,1 / B,x,2 / Average,x,1.5", "A B"),
        ("甲,东,1 / 乙,东,2 / 东区小计,东,3 / 丙,西,5 / 合计,,8", "甲 乙 丙"),
        ("A,x,4 / B,x,2 / C,y,3 / Total War,y,5 / Total Eclipse,x,3", "A B C Total War Total Eclipse"),
        ("A,x,1 / B,x,2 / Total,y,90", "A B Total"),
        ("A,x,4 / B,x,6 / Mean Streak,y,5 / C,y,5", "A B Mean Streak C"),
        ("A,x,4 / B,x,6 / Total War,y,10 / C,y,5", "A B Total War C"),
        ("A,x,4 / Total Recall,,4", "A Total Recall"),
        ("A,x,4 / B,x,6 / Total income,,10 / C,y,5 / D,y,1 / Total costs,,6 / E,z,4", "A B C D E"),
        ("A,x,1 / Total Recall,y,7 / B,x,2 / Sum 41,y,1", "A Total Recall B Sum 41"),
    ],
)
def test_a_total_is_known_by_its_sum(load, rows, names):
    assert " ".join(load(f"name,zone,sales / {rows}").entities) == names


@pytest.mark.parametrize(
    ("text", "sizes", "fact"),
    [
        ("name,a / A,1 /  / name,b / B,2", {"g": 1, "g 2": 1}, "B|b|2"),
        (
            "Cup,Litres / Mug,1 / Jug,2 /  / Boat,Hull / Tern,oak / Wren,ash",
            {"g": 2, "g 2": 2},
            "Wren|Hull|ash",
        ),
        (
            "Shops / name,rent / Mill,5 /  / Vans / van,seats,doors / Ford,3,4",
            {"Shops": 1, "Vans": 1},
            "Ford|doors|4",
        ),
        ("Shop,Town / Mill,Wren /  / Supplier,City / Acme,Leeds", {"g": 1, "g 2": 1}, "Acme|City|Leeds"),
        ("Shop,Rent / Mill,5 / Inn,6 /  / Van,Seats / Ford,3 / Fiat,2", {"g": 2, "g 2": 2}, "Ford|Seats|3"),
        (
            "name,rent,,van,seats / Mill,5,,Ford,3 / Inn,6,,Fiat,2 / Spa,7,,,",
            {"g": 3, "g 2": 2},
            "Ford|seats|3",
        ),
        ("name,rent,,town,seats / Mill,5,,Wren,3 / Inn,6,,Fen,2", {"g": 2}, "Mill|seats|3"),
        (
            "Tree,Habit / Oak,tall / Yew,dense /  / Tool,Use / Hoe,weeding",
            {"g": 2, "g 2": 1},
            "Hoe|Use|weeding",
        ),
        ("zone,shop,rent / East,Mill,1 / ,Inn,2 / East Total,,3 / West,Spa,4", {"g": 3}, "Inn|zone|East"),
        ("name,rent / Mill,5 /  / Inn,TBC / Spa,7", {"g": 3}, "Spa|rent|7"),
        ("name,town / Mill,Wren /  / Inn,Fen / Spa,Ely", {"g": 3}, "Inn|town|Fen"),
        ("name,rent / Mill,5 / Inn,6 /  / Rents are weekly.", {"g": 2}, "Inn|rent|6"),
        ("name,fee / Teas, / Mint,2 / Chai,3 / Cakes, / Bun,1 / Pie,4", {"g": 4}, "Bun|section|Cakes"),
    ],
)
def test_each_table_on_a_sheet_has_its_own_headings(load, text, sizes, fact):
    graph = load(text)
    assert kinds(graph) == sizes
    assert fact in said(graph)


@pytest.mark.parametrize(
    "header",
    [
        "name,Day,,Night, / ,min,max,min,max",
        ",Day,,Night, / name,min,max,min,max",
        "name,Day,Day,Night,Night / ,min,max,min,max",
        "Prices,,,, / name,Day,,Night, / ,min,max,min,max",
    ],
)
def test_two_rows_of_headings_are_joined(load, header):
    assert said(load(f"{header} / A,1,2,3,4")) == {
        "A|Day min|1",
        "A|Day max|2",
        "A|Night min|3",
        "A|Night max|4",
    }


@pytest.mark.parametrize("units", [",kg,km/h", "Units,kg,km/h", "-,[kg],[km/h]", ",(kg),(km/h)"])
def test_a_row_of_units_goes_into_the_headings(load, units):
    graph = load(f"name,mass,speed / {units} / A,2,30 / B,4,50")
    assert said(graph) == {"A|mass (kg)|2", "A|speed (km/h)|30", "B|mass (kg)|4", "B|speed (km/h)|50"}


def test_group_headings_over_a_whole_header_are_passed_over(load):
    assert said(load("About,,Size / pond,warden,acres / Mere,Ann,3")) == {"Mere|warden|Ann", "Mere|acres|3"}


@pytest.mark.parametrize(
    "text",
    [
        "Name,Mill / Phone,555-0101 / Town,Wren",
        "Name:,Mill / Phone:,555-0101 / Town:,Wren",
        "Field,Value / Name,Mill / Phone,555-0101 / Town,Wren",
        ",Mill,Inn / Phone,555-0101,555-0102 / Town,Wren,Fen",
        "Shop,Mill,Inn / Phone,555-0101,555-0102 / Town,Wren,Fen",
    ],
)
def test_headings_may_run_down_the_side(load, text):
    line = len(text.split(" / "))
    assert {("Mill", "Town", "Wren", f"g.csv:{line}")} == {t for t in load(text) if t.tail == "Wren"}


@pytest.mark.parametrize(
    ("text", "fact"),
    [
        ("Name,Budget / Office,5 / Phone,3 / Staff,4", "Office|Budget|5"),
        ("Column,Meaning / price,what it costs / town,where it is", "town|Meaning|where it is"),
        ("Field,Value / Parking,free / Pets,no", "Pets|Value|no"),
        ("Runner,100m,200m / Ann,12.1,25.0", "Ann|200m|25.0"),
        ("Depot,31/01/2024,01/02/2024,02/02/2024 / Fen,4,5,6", "Fen|01/02/2024|5"),
        ("Ann Lee,31,Leeds,555-0101 / Bo Ray,45,York,555-0102", "Ann Lee|column 3|Leeds"),
        ("Segment,2023/24 / Retail,41 / Trade,22", "Retail|2023/24|41"),
        ("Film,3D / Reeds,yes / Flint,no", "Reeds|3D|yes"),
        ("门店,1月 / 东门,1 / 西门,4", "东门|1月|1"),
        ("Valley,2021 / Tarn,41 / Wold,1950", "Tarn|2021|41"),
        ("Reeds,1995,Moss,Crime / Flint,1979,Pike,Crime", "Reeds|column 2|1995"),
        ("Name,Default / size,10 / colour,red / weight,3", "size|Default|10"),
        ("Mug,2.50 / Jug,4.00", "Mug|value|2.50"),
        ("Parking:,free / Pets:,no", "Parking|value|free"),
        ("name,tel,mail,tel / Ann,1,x,2", "Ann|tel 2|2"),
        ("Name,Q1 / Full name,Your age / Ann,31 / Bo,45", "Ann|Q1 (Your age)|31"),
    ],
)
def test_the_first_row_is_a_header_unless_it_is_a_record(load, text, fact):
    assert fact in said(load(text))


@pytest.mark.parametrize(
    ("ending", "more"),
    [
        (",Subtotal,7 / ,Tax,1 / ,Total,8", []),
        (" / Notes,, / [1],Estimate, / [2],Provisional,", []),
        (" / Record count,2, / Checked,Ann,", []),
        ("Printed by hand,4,", ["Printed by hand"]),
    ],
)
def test_what_ends_a_table_is_told_from_its_last_record(load, ending, more):
    graph = load(f"item,qty,price / Mug,1,3 / Jug,2,4 / {ending}")
    assert [record.label for record in graph.store.records()] == ["Mug", "Jug", *more]


def test_a_closing_balance_is_no_record(load):
    graph = load(
        "date,payee,note,amount / 2024-01-02,Mill,rent,-80 / 2024-01-03,Inn,tea,-3 /  / Balance,,,917"
    )
    assert list(graph.entities) == ["Mill", "Inn"]
    assert "skipped line 5 (below the table)" in graph.notes[0]


def test_a_heading_that_a_second_table_shares_makes_no_triples(load):
    graph = load("Page,Views,Exits / home,12,4 / shop,3,1 / help,5,2 /  / Day,Views / Mon,9 / Tue,11")
    assert said(graph) >= {"home|Views|12", "Tue|Views|11"}


def test_a_rule_inside_a_quoted_cell_is_text(load):
    assert said(load('name|note / A|"x / --- / y" / B|z')) == {"A|note|x\n---\ny", "B|note|z"}


def test_a_first_record_of_words_is_no_row_of_units(load):
    assert kinds(load("name,size,fee / A,M,free / B,4,5 / C,6,7")) == {"g": 3}


def test_empty_cells_at_the_end_of_a_row_may_be_missing_or_extra(load):
    assert said(load("name,a,b / A,1 / B,2,3,, / C,4,5")) == {"A|a|1", "B|a|2", "B|b|3", "C|a|4", "C|b|5"}


def test_a_quotation_mark_never_fuses_rows_of_a_tsv_file(load):
    assert said(load('name\tsize\tx / A\t"3\t1 / B\t4"\t2', "g.tsv")) == {
        'A|size|"3',
        "A|x|1",
        'B|size|4"',
        "B|x|2",
    }
    assert said(load('name\tsize / A\t"3 / B\t4"', "g.tsv")) == {'A|size|"3', 'B|size|4"'}
    assert said(load('name\tnote / A\t"one / two" / B\tx', "g.tsv")) == {"A|note|one\ntwo", "B|note|x"}
