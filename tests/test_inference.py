"""The kinds, names, keys and links that untidy tables are given."""

import random

import pytest
from small_files import facts, links, load, write

from krpds import Graph, KrpdsError
from krpds.store.settings_file import as_toml

NAMES = {
    "a rank is no name": (
        "@race.csv Place,Bib,Runner,Club / 1st,204,Ida Moss,Otters / 2nd,17,Jon Pike,Hares",
        ["Ida Moss", "Jon Pike"],
    ),
    "a repeated job title is no name": (
        "@list.csv Title,Employee,Desk / Welder,Ida Moss,1 / Welder,Jon Pike,2 / Fitter,Kay Wood,3",
        ["Ida Moss", "Jon Pike", "Kay Wood"],
    ),
    "nor is a job title that is unique by chance": (
        "@list.csv Title,Person,Desk / Site Engineer,Ida Moss,1 / Wages Clerk,Jon Pike,2",
        ["Ida Moss", "Jon Pike"],
    ),
    "a book's title is": ("@list.csv Author,Title / Ida Moss,Reeds / Jon Pike,Flint", ["Reeds", "Flint"]),
    "a category gives way to a column that does not repeat": (
        "@list.csv Wing,Resident,Floor / East,Ida Moss,1 / West,Jon Pike,1 "
        "/ Old,Kay Wood,2 / East,Lou Nash,3",
        ["Ida Moss", "Jon Pike", "Kay Wood", "Lou Nash"],
    ),
    "a maker gives way to the work": (
        "@list.csv make,model,doors / Vela,Sprite,3 / Orn,Heath,5",
        ["Sprite", "Heath"],
    ),
    "a place after its code": (
        "@list.csv code,country,capital / PE,Peru,Lima / FJ,Fiji,Suva",
        ["Peru", "Fiji"],
    ),
    "a title, a first and a last name": (
        "@list.csv Title,Surname,Forename / Dr,Moss,Ida / Mr,Pike,Jon",
        ["Ida Moss", "Jon Pike"],
    ),
    "first and last names with a prefix": (
        "@roll.csv form,pupil_first_name,pupil_last_name / 7A,Ida,Moss / 7A,Jon,Pike",
        ["Ida Moss", "Jon Pike"],
    ),
    "a firm's contact is not the firm": (
        "@firms.csv firmName,contactFirstName,contactLastName / Tarn Glass,Ida,Moss / Wold Iron,Jon,Pike",
        ["Tarn Glass", "Wold Iron"],
    ),
    "a room's contact is not the room": (
        "@rooms.csv room,seats,contact / 101,4,Ida Moss / 204,8,Jon Pike",
        ["room 101", "room 204"],
    ),
    "an order is known by its number": (
        "@export.csv Order #,Customer Name,Qty / 812,Ida Moss,5 / 813,Jon Pike,5",
        ["order 812", "order 813"],
    ),
    "ids with a gap still name their rows": (
        "@export.csv id,status,placed / SO-71,sent,1 May 2021 / ,open,2 May 2021 / SO-74,sent,3 May 2021",
        ["SO-71", "row 3", "SO-74"],
    ),
    "as do ids of which one repeats": (
        "@export.csv id,status,mm / " + " / ".join(f"SO-{min(n, 59)},s{n % 2},{n}" for n in range(61)),
        [*(f"SO-{n}" for n in range(59)), "SO-59 (s1)", "SO-59 (s0)"],
    ),
    "a ticket by its subject": (
        "@tickets.csv id,subject,status / 7,Lift stuck,open / 8,No heat,shut",
        ["Lift stuck", "No heat"],
    ),
    "a thing and a year": (
        "@rain.csv year,valley,mm / 2020,Tarn,5 / 2021,Tarn,6 / 2020,Wold,7 / 2021,Wold,9",
        ["Tarn, 2020", "Tarn, 2021", "Wold, 2020", "Wold, 2021"],
    ),
    "a year's winner is not the year": (
        "@cup.csv Year,Winner,Ground / 2001,Otters,Tarn / 2002,Hares,Wold",
        ["year 2001", "year 2002"],
    ),
    "a day's weather is not the day": (
        "@days.csv date,high,sky / 2024-01-01,5,Fair / 2024-01-02,6,Fog",
        ["2024-01-01", "2024-01-02"],
    ),
    "namesakes stay apart": (
        "@list.csv name,ward,born / Ida Moss,East,1970 / Ida Moss,West,1985 / Jon Pike,West,1990",
        ["Ida Moss (East)", "Ida Moss (West)", "Jon Pike"],
    ),
    "rows that differ in nothing stay apart": (
        "@list.csv name,seats / Tarn,1 / Tarn,1 / Wold,2",
        ["Tarn (row 2)", "Tarn (row 3)", "Wold"],
    ),
    "two kinds that share names": (
        "@birds.csv name,wingspan / Kite,1 / Swift,2 @boats.csv name,berths / Kite,4 / Swift,8",
        ["Kite (bird)", "Swift (bird)", "Kite (boat)", "Swift (boat)"],
    ),
    "two tables of the same things": (
        "@birds.csv name,wingspan / Kite,1 / Swift,2 @weights.csv name,weight / Kite,4 / Swift,8",
        ["Kite", "Swift"],
    ),
    "a file for each year, with headings that drift": (
        "@crop_2022.csv Farm,Tonnes / Tarn,1 / Wold,2 @crop_2023.csv farm,tonnes,Hands / Tarn,3,1 / Wold,4,2",
        ["Tarn, 2022", "Wold, 2022", "Tarn, 2023", "Wold, 2023"],
    ),
    "Chinese: a rank": (
        "@榜单.csv 排名,球队,积分,主教练 / 1,青鹭,70,周岚 / 2,赤狐,66,许舟",
        ["青鹭", "赤狐"],
    ),
    "Chinese: a post": (
        "@通讯录.csv 部门,职务,联系人 / 销售部,经理,周岚 / 销售部,会计,许舟",
        ["周岚", "许舟"],
    ),
    "Chinese: an order": ("@订单.csv 订单号,客户,数量 / 812,周岚,5 / 813,许舟,5", ["订单812", "订单813"]),
}

PEOPLE = "@staff.csv id,name / 1,Ida Moss / 2,Jon Pike / 3,Kay Wood"
FIRMS = "@customers.csv ID,Company / 1,Tarn Glass / 2,Wold Iron / 3,Fen Rope"
LINKS = {
    "an abbreviated heading": (
        f"{FIRMS} @jobs.csv JobNo,CustNo,Days / 1,2,3 / 2,2,1",
        {"jobs.customer>customers"},
    ),
    "another word for the table": (
        f"{FIRMS} @bills.csv id,client_id,sum / 1,2,3 / 2,2,1",
        {"bills.client>customers"},
    ),
    "words run together": (
        "@wines.csv wineid,winename,regionid / 1,Fizz,2 / 2,Red,2 "
        "@regions.csv regionid,regionname / 1,Up / 2,Down",
        {"wines.region>regions"},
    ),
    "ids that lost their zeros or gained a point": (
        "@depots.csv depot_id,name / 001,Tarn / 002,Wold "
        "@vans.csv name,depot_id / Bess,1.0 / Tess,2.0 / Jess,",
        {"vans.depot>depots"},
    ),
    "ids that the other table partly lacks": (
        f"{FIRMS} @bills.csv bill_id,customer_id,sum / 1,1,5 / 2,9,6 / 3,8,7",
        {"bills.customer>customers"},
    ),
    "a part that a person plays": (
        f"{PEOPLE} @depots.csv id,name,manager_id,floors / 1,Tarn,3,1 / 2,Wold,1,2 / 3,Fen,2,2",
        {"depots.manager>staff"},
    ),
    "a manager in the same table": ("@crew.csv no,name,mgr / 1,Ida, / 2,Jon,1 / 3,Kay,1", {"crew.mgr>crew"}),
    "a manager by name": ("@crew.csv name,manager / Ida Moss, / Jon Pike,Ida Moss", {"crew.manager>crew"}),
    "a parent": ("@topics.csv id,name,parent_id,level / 1,All,,1 / 2,Art,1,2", {"topics.parent>topics"}),
    "codes under any heading": (
        "@ports.csv code,name / ABD,Tarn / KLM,Wold / PQR,Fen "
        "@trips.csv trip,start,end / T1,ABD,KLM / T2,PQR,ABD",
        {"trips.start>ports", "trips.end>ports"},
    ),
    "serial numbers under one heading": (
        "@horses.csv Chip,Horse / 100234,Bess / 100877,Tess "
        "@shoeings.csv Chip,date,fee / 100234,2024-01-01,1 / "
        "100234,2024-02-01,2 / 100877,2024-01-01,3",
        {"shoeings.Chip>horses"},
    ),
    "e-mail addresses": (
        "@users.csv email,name / a@x.org,Ida / b@x.org,Jon "
        "@logins.csv email,day,tries / a@x.org,2024-01-01,1 / "
        "a@x.org,2024-01-02,1 / b@x.org,2024-01-02,2",
        {"logins.user>users"},
    ),
    "a list of ids": (
        "@tags.csv id,name / 1,red / 2,big @barns.csv name,tag_ids / Tarn,1;2 / Wold,2",
        {"barns.tag>tags"},
    ),
    "names in the other order": (
        '@crew.csv Name,Age / "Moss, Ida",30 / "Pike, Jon",41 '
        "@chores.csv chore,owner / Paint,Ida Moss / Mop,Jon Pike",
        {"chores.owner>crew"},
    ),
    "a bare link table becomes a link": (
        f"{PEOPLE} @clubs.csv id,name / 1,Chess / 2,Choir / 3,Darts "
        "@staff_clubs.csv staff_id,club_id / 1,1 / 1,2 / 2,3",
        {"staff.club>clubs"},
    ),
    "a link table with a column of its own is a kind": (
        f"{PEOPLE} @clubs.csv id,name / 1,Chess / 2,Choir "
        "@dues.csv staff_id,club_id,paid / 1,1,5 / 1,2,5 / 2,1,7",
        {"dues.staff>staff", "dues.club>clubs"},
    ),
    "two ends in one table": (
        f"{PEOPLE} @trusts.csv from_id,to_id / 1,2 / 1,3 / 2,3",
        {"staff.trusts>staff"},
    ),
    "Chinese": (
        "@员工.csv 工号,姓名,部门编号,上级工号 / E01,周岚,D1, / E02,许舟,D1,E01 "
        "@部门.csv 部门编号,部门名称 / D1,销售部 / D2,财务部",
        {"员工.部门>部门", "员工.上级工号>员工"},
    ),
    "two ends by name": (
        f"{PEOPLE} @pairs.csv one,other,since / Ida Moss,Jon Pike,2001 / Ida Moss,Kay Wood,2004",
        {"pairs.one>staff", "pairs.other>staff"},
    ),
    "a place that no row repeats": (
        "@ferries.csv code,calls at,fare / F1,Tarn,5 / F2,Wold,4 @piers.csv pier,depth / Tarn,2 / Wold,3",
        {"ferries.calls at>piers"},
    ),
    "not counts": (f"{FIRMS} @stalls.csv name,customers,customer count / Tarn,1,2 / Wold,2,3", set()),
    "not the ids of a table that is absent": (
        f"{FIRMS} @vans.csv id,name,depot_id / 1,Bess,2 / 2,Tess,1",
        set(),
    ),
    "not managers who are absent": ("@depots.csv id,name,manager_id / 1,Tarn,3 / 2,Wold,1 / 3,Fen,2", set()),
    "not a table's own codes": (
        "@states.csv code,name / AF,Tarn / AS,Wold / NA,Fen @zones.csv code,name / AF,Hot / AS,Wet / NA,Dry",
        set(),
    ),
    "not colours that are fruits": (
        "@fruits.csv name,price / Orange,1 / Lime,2 @vans.csv name,colour / Bess,Orange / Tess,Lime",
        set(),
    ),
    "not cities that are people": ("@crew.csv name,city / Victoria,Sydney / Sydney,Victoria", set()),
}


@pytest.mark.parametrize(("files", "labels"), NAMES.values(), ids=NAMES)
def test_rows_are_named_as_a_person_would(tmp_path, files, labels):
    assert list(load(tmp_path, files).entities) == labels


@pytest.mark.parametrize(("files", "expected"), LINKS.values(), ids=LINKS)
def test_links_are_found_and_none_is_invented(tmp_path, files, expected):
    assert links(load(tmp_path, files)) == expected


@pytest.mark.parametrize(
    "files", [files for files, _ in (*NAMES.values(), *LINKS.values())], ids=[*NAMES, *LINKS]
)
def test_the_schema_file_that_is_written_changes_nothing(tmp_path, files):
    graph = load(tmp_path, files)
    again = load(tmp_path, files, "\n".join(as_toml(graph.settings)).replace("version = 1", ""))
    assert (again.schema(), list(again)) == (graph.schema(), list(graph))


def test_a_row_for_each_record_of_another_table_is_more_columns(tmp_path):
    graph = load(tmp_path, f"{PEOPLE} @wages.csv staff_id,wage / 1,30 / 2,40 / 3,35")
    assert list(graph.store.schema.kinds) == ["staff"]
    assert graph.outgoing("Jon Pike")["wage"][0][2:] == ("40", "wages.csv:3")


def test_a_copy_of_a_linked_name_is_left_out_and_a_figure_is_kept(tmp_path):
    graph = load(
        tmp_path,
        "@parts.csv id,name,price / 1,Cog,2 / 2,Pin,3 "
        "@sales.csv id,part_id,part_name,part_price / 1,1,Cog,2 / 2,2,Pin,3 / 3,1,Cog,2",
    )
    assert facts(graph, "sale 2") == {"part": ["Pin"], "part_price": ["3"]}
    assert "left out 'part_name'" in graph.notes[1]


def test_a_name_that_two_records_share_links_to_neither(tmp_path):
    graph = load(
        tmp_path,
        "@staff.csv name,ward / Ida Moss,East / Ida Moss,West / Jon Pike,West / Kay Wood,Old "
        "@plans.csv name,lead / Roof,Ida Moss / Gate,Jon Pike / Well,Kay Wood",
    )
    lead = graph.store.schema.follow("plans", ("lead",))[0].relation
    cells = [graph.store.cells(record.id, lead)[0] for record in graph.store.records("plans")]
    assert [(cell.text, cell.target is not None) for cell in cells[:2]] == [
        ("Ida Moss", False),
        ("Jon Pike", True),
    ]


def test_an_id_is_text_and_a_list_is_several_values(tmp_path):
    graph = load(tmp_path, "@pots.csv pot_no,name,glazes,litres / 11,Jug,ash; tin,2 / 12,Urn,tin; salt,9")
    types = {r["name"]: r["type"] for r in graph.schema()["kinds"][0]["relations"]}
    assert types == {"pot_no": "text", "name": "text", "glazes": "text", "litres": "number"}
    assert facts(graph, "Jug")["glazes"] == ["ash", "tin"]


def test_any_tables_load_with_a_label_for_every_record(tmp_path):
    headings = (
        "id name Title year date a_id b_id a b parent_id code first last email 编号 名称 # a_name".split()
    )
    cells = [
        "1",
        "2",
        "3",
        "01",
        "2020",
        "2021",
        "A1",
        "B2",
        "Ida",
        "Jon",
        "",
        "N/A",
        "2024-01-02",
        "1;2",
        "周岚",
    ]
    for seed in range(150):
        chance, files = random.Random(seed), []
        for name in chance.sample(["a", "b", "as", "orders", "a_2020", "a_2021"], chance.randint(1, 3)):
            columns = chance.sample(headings, chance.randint(2, 4))
            pools = [chance.sample(cells, chance.randint(1, 5)) for _ in columns]
            rows = [columns, *([chance.choice(pool) for pool in pools] for _ in range(chance.randint(1, 5)))]
            files.append(f"@{name}.csv {' / '.join(map(','.join, rows))}")
        try:
            graph = Graph.load(write(tmp_path, " ".join(files)), layout="table")
        except KrpdsError:
            continue
        labels = [record.label for record in graph.store.records()]
        assert all(labels) and len(set(labels)) == len(labels), files
        assert all(fact.head in graph.entities and fact.relation for fact in graph), files
