import json

import pytest
from saved_graphs import kinds, said, saved

from krpds import Graph, KrpdsError

PREFIXES = (
    "@prefix : <http://example.org/> . @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> ."
    "@prefix skos: <http://www.w3.org/2004/02/skos/core#> ."
    "@prefix owl: <http://www.w3.org/2002/07/owl#> . @prefix xsd: <http://www.w3.org/2001/XMLSchema#> .\n"
)


@pytest.fixture
def load(tmp_path):
    def load(*texts):
        paths = [tmp_path / f"g{number or ''}.ttl" for number in range(len(texts))]
        for path, text in zip(paths, texts, strict=True):
            path.write_text(PREFIXES + text, "utf-8")
        return Graph.load(paths)

    return load


def test_the_sign_of_a_triple_term_is_plain_text_in_a_literal_or_a_comment(load):
    graph = load('# <<(\n:a :r \'1<<(n)\', """"2\n<<(n)""" ; :s "\\"<<(" .')
    assert said(graph) == {"a|r|1<<(n)", 'a|r|"2\n<<(n)', 'a|s|"<<('}


def test_labels_become_names_and_other_labels_aliases(load):
    graph = load(
        ':a rdfs:label "诊所"@zh, "Harbour Clinic"@en ; skos:altLabel "HC" ;\n'
        "   :p1 :b ;\n"
        "   :entryFee 1.50 ; a :Clinic .\n"
        ':b rdfs:label "Northgate"@en . :p1 rdfs:label "near"@en ; rdfs:domain :Clinic .'
    )
    assert set(graph) == {
        ("Harbour Clinic", "alias", "诊所", "g.ttl:2"),
        ("Harbour Clinic", "alias", "HC", "g.ttl:2"),
        ("Harbour Clinic", "near", "Northgate", "g.ttl:3"),
        ("Harbour Clinic", "entryFee", "1.50", "g.ttl:4"),
    }
    assert kinds(graph) == {"Clinic": 1, "g": 1}
    assert "left out 1 statement of the ontology" in graph.notes[0]


def test_resources_that_share_a_label_stay_apart(load):
    graph = load(':n rdfs:label "Mill" ; :at "Wren" .\n:s rdfs:label "Mill" ; :at "Fen" ; :near :n .')
    assert "Mill (Fen)|near|Mill (Wren)" in said(graph)
    assert len(load(":a :age 1 . <http://example.net/a> :age 2 .").entities) == 2


def test_units_come_from_datatypes_and_from_nodes_of_an_amount(load):
    graph = load(
        ':a :area "3"^^<http://dbpedia.org/datatype/squareKilometre> ; :age "4"^^xsd:int ; :big 1.5E3 ;'
        ":mass [ :numericValue 2 ; :unit <http://qudt.org/vocab/unit/KiloGM> ] ; :fee :p ; :sells :cup ."
        ':p a :Price ; :amount 9.50 ; :currency "EUR" . :cup :name "Cup" ; :price 3 ; :currency "EUR" .'
    )
    assert said(graph) == {
        *("a|area|3 square kilometre", "a|age|4", "a|big|1500", "a|mass|2 kg", "a|fee|9.50 EUR"),
        *("a|sells|Cup", "Cup|price|3", "Cup|currency|EUR"),
    }


def test_one_language_is_read_and_another_only_where_it_is_missing(load):
    graph = load(':a rdfs:label "A"@en ; :hue "rouge"@fr, "red"@en, "tan"@en ; :motto "en avant"@fr .')
    assert said(graph) == {"A|hue|red", "A|hue|tan", "A|motto|en avant"}


def test_an_outside_link_stays_whole(load):
    guide, plan = "https://help.example.net/topics/a", "http://example.org/files/plan"
    assert said(load(f":a :guide <{guide}> ; :plan <{plan}> .")) == {f"a|guide|{guide}", f"a|plan|{plan}"}


ONTOLOGY = """
<http://example.org/> a owl:Ontology ; :creator :eve . :eve a :Person ; rdfs:label "Eve" .
:Boat a owl:Class ; rdfs:comment "It floats." .
:Ferry a owl:Class ; rdfs:subClassOf :Boat, [ a owl:Restriction ; owl:onProperty :has ;
    owl:someValuesFrom :Ramp ] .
:has a owl:ObjectProperty ; rdfs:domain [ a owl:Class ; owl:unionOf ( :Boat :Ferry ) ] .
"""


def test_the_ontology_is_left_out_and_a_subclass_counts_as_its_class(load):
    graph = load(ONTOLOGY + ":a a :Boat ; :crew 2 . :b a :Ferry, owl:NamedIndividual . :c a :Boat .")
    assert kinds(graph) == {"Boat": 3}
    assert said(graph) == {"a|crew|2", "a|type|Boat", "b|type|Ferry", "c|type|Boat"}


def test_a_class_with_facts_of_its_own_keeps_them(load):
    assert said(load(":rex a :Dog ; :age 3 . :Dog :legs 4 .")) == {"rex|age|3", "Dog|legs|4"}


def test_an_ontology_alone_is_about_its_classes(load):
    assert said(load(ONTOLOGY)) == {"Boat|comment|It floats.", "Ferry|subclass of|Boat", "Ferry|has|Ramp"}


def test_a_wikibase_dump_gives_its_direct_claims_with_units_and_precision(load):
    paths = {"wd": "entity", "wdt": "prop/direct", "p": "prop", "ps": "prop/statement", "v": "value"}
    paths |= {"psv": "prop/statement/value", "s": "entity/statement"}
    graph = load(
        "".join(f"@prefix {name}: <http://kb.example/{path}/> ." for name, path in paths.items())
        + """@prefix wb: <http://wikiba.se/ontology#> .
        <https://wiki.example/Fen_Tower> a :Article ; :about wd:Q1 ; :name "Fen Tower"@en .
        wd:Q1 a wb:Item ; rdfs:label "Fen Tower"@en ; wb:sitelinks 1 ; wdt:P3 wd:Q2 ; wdt:P9 [] ;
            wdt:P4 "+30"^^xsd:decimal ; p:P4 s:a ; wdt:P5 "1889-01-01T00:00:00Z"^^xsd:dateTime ; p:P5 s:b .
        s:a a wb:Statement ; ps:P4 "+30"^^xsd:decimal ; psv:P4 v:a . s:b psv:P5 v:b .
        v:a wb:quantityAmount "+30"^^xsd:decimal ; wb:quantityUnit wd:Q3 .
        v:b wb:timeValue "1889-01-01T00:00:00Z"^^xsd:dateTime ; wb:timePrecision 9 .
        wd:Q2 a wb:Item ; rdfs:label "tower"@en . wd:Q3 a wb:Item ; rdfs:label "metre"@en .
        wd:P3 rdfs:label "instance of"@en . wd:P4 rdfs:label "height"@en . wd:P5 rdfs:label "built"@en ."""
    )
    assert said(graph) == {"Fen Tower|instance of|tower", "Fen Tower|height|30 metre", "Fen Tower|built|1889"}
    assert kinds(graph)["tower"] == 1


RDF_XML = """<?xml version="1.0" encoding="ISO-8859-1"?>
<!DOCTYPE rdf:RDF [ <!ENTITY ex "http://example.org/"> ]>
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns="http://example.org/">
  <Inn rdf:about="&ex;i"><name>Café Rouge</name>
    <beds><rdf:Bag><rdf:li>twin</rdf:li><rdf:li>king</rdf:li></rdf:Bag></beds></Inn>
</rdf:RDF>""".encode("latin-1")


@pytest.mark.parametrize("name", ["g.rdf", "g.owl", "g.xml"])
def test_rdf_xml(tmp_path, name):
    graph = Graph.load(saved(tmp_path, {name: RDF_XML}))
    assert list(graph) == [("Café Rouge", "beds", bed, f"{name}:5") for bed in ("twin", "king")]


def test_owl_may_be_turtle_but_not_a_syntax_of_its_own(tmp_path):
    assert said(Graph.load(saved(tmp_path, {"g.owl": PREFIXES + ":a :r 1 ."}))) == {"a|r|1"}
    for text in '<?xml version="1.0"?>\n<Ontology xmlns="http://www.w3.org/2002/07/owl#"/>', "Prefix(:=<a>)":
        with pytest.raises(KrpdsError, match="save the ontology as RDF/XML or Turtle"):
            Graph.load(saved(tmp_path, {"g.owl": text}))


@pytest.mark.parametrize("context", ["https://schema.org", ["http://schema.org/", {"@version": 1.1}], {}])
def test_json_ld_of_a_web_page(tmp_path, context):
    inn = {
        "@context": context,
        "@type": "Hotel",
        "name": "Fen Inn",
        "address": {"@type": "PostalAddress", "addressLocality": "Wren"},
        "offers": {"@type": "Offer", "price": 80.5, "priceCurrency": "GBP"},
        "founder": {"@type": "Person", "name": "Ann", "url": "https://ann.example/about"},
    }
    graph = Graph.load(saved(tmp_path, {"g.json": json.dumps([inn], indent=1)}))
    assert kinds(graph) == {"Hotel": 1, "Person": 1}
    assert said(graph) == {
        *("Fen Inn|address addressLocality|Wren", "Fen Inn|offers|80.5 GBP", "Fen Inn|founder|Ann"),
        "Ann|url|https://ann.example/about",
    }
    assert next(fact.source for fact in graph if fact.tail == "Ann") == "g.json:2"


@pytest.mark.parametrize("context", ["terms.jsonld", {"@import": "terms.jsonld"}])
def test_a_context_elsewhere_is_not_fetched(tmp_path, context):
    with pytest.raises(KrpdsError, match=r"'terms\.jsonld' is not in the file, and nothing is fetched"):
        Graph.load(saved(tmp_path, {"g.jsonld": {"@context": context, "name": "A"}}))


def test_one_file_may_label_the_resources_of_another(load):
    assert said(load(":a :near :b .", ':a rdfs:label "A" . :b rdfs:label "B" .')) == {"A|near|B"}


def test_nameless_nodes_lists_and_links(load):
    graph = load(
        ':a :address [ :city "Wren" ; :gps [ :n 5 ] ] ; :tags ( "x" "y" ) ; :none () ;'
        ":mail <mailto:a@b.example> ; :homepage <http://a.example/about> ; :in :Caf%C3%A9 ."
    )
    assert said(graph) == {
        *("a|address city|Wren", "a|address gps n|5", "a|tags|x", "a|tags|y", "a|mail|a@b.example"),
        *("a|homepage|http://a.example/about", "a|in|Café"),
    }
    assert len(load(":a :hours [ :day 1 ], [ :day 2 ] .").entities) == 3
    assert len(load("_:a :next _:b . _:b :next _:a .")) == 2


def test_n_triples_and_long_values(tmp_path, load):
    path = tmp_path / "g.nt"
    path.write_text('\n<urn:x:a> <urn:x:r> "1" .\n<urn:x:a> <urn:x:r> "\\u00e9" .')
    assert list(Graph.load(path)) == [("a", "r", "1", "g.nt:2"), ("a", "r", "é", "g.nt:3")]
    long = "word\n" * 20_000 + "end"
    assert said(load(f':a :note """{long}""" .')) == {f"a|note|{long}"}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (":a :r 1 .\nother:b :r 2 .", "line 3: not valid RDF"),
        (':a :r "open .\n', "line 2: not valid RDF"),
        (':a :r "\\ud800" .', "line 2: not valid RDF"),
        (":a :r <<( :a :r 1 )>> .", "line 2: statements about statements"),
        (':a rdfs:label "A" .', "holds no facts, only labels"),
    ],
)
def test_broken_rdf_names_the_line(load, text, message):
    with pytest.raises(KrpdsError, match=rf"g\.ttl: {message}"):
        load(text)
