import pytest

from krpds import Graph, KrpdsError

PREFIXES = (
    "@prefix : <http://example.org/> . @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> ."
    "@prefix skos: <http://www.w3.org/2004/02/skos/core#> .\n"
)


@pytest.fixture
def load(tmp_path):
    def load(*texts):
        paths = [tmp_path / f"g{number or ''}.ttl" for number in range(len(texts))]
        for path, text in zip(paths, texts, strict=True):
            path.write_text(PREFIXES + text, "utf-8")
        return Graph.load(paths)

    return load


def facts(graph):
    return {"|".join(triple.bare) for triple in graph}


def test_the_sign_of_a_triple_term_is_plain_text_in_a_literal_or_a_comment(load):
    graph = load('# <<(\n:a :r \'1<<(n)\', """"2\n<<(n)""" ; :s "\\"<<(" .')
    assert facts(graph) == {"a|r|1<<(n)", 'a|r|"2\n<<(n)', 'a|s|"<<('}


def test_labels_become_names_and_other_labels_aliases(load):
    graph = load(
        ':a rdfs:label "诊所"@zh, "Harbour Clinic"@en ; skos:altLabel "HC" ;\n'
        "   :p1 :b ;\n"
        "   :entryFee 1.50 ; a :Clinic .\n"
        ':b rdfs:label "Northgate"@en . :p1 rdfs:label "near"@en ; rdfs:domain :Clinic .'
    )
    assert list(graph) == [
        ("Harbour Clinic", "alias", "诊所", "g.ttl:2"),
        ("Harbour Clinic", "alias", "HC", "g.ttl:2"),
        ("Harbour Clinic", "near", "Northgate", "g.ttl:3"),
        ("Harbour Clinic", "entryFee", "1.50", "g.ttl:4"),
        ("Harbour Clinic", "type", "Clinic", "g.ttl:4"),
    ]
    assert "skipped line 5" in graph.notes[0]


def test_resources_that_share_a_label_stay_apart(load):
    graph = load(':n rdfs:label "Mill" ; :age 1 .\n:s rdfs:label "Mill" ; :age 2 ; :near :n .')
    assert facts(graph) == {"Mill (n)|age|1", "Mill (s)|age|2", "Mill (s)|near|Mill (n)"}
    assert graph.warnings[0].startswith("g.ttl:3: 2 resources share the name 'Mill'")
    assert len(load(":a :age 1 . <http://example.net/a> :age 2 .").entities) == 2


def test_one_file_may_label_the_resources_of_another(load):
    assert facts(load(":a :near :b .", ':a rdfs:label "A" . :b rdfs:label "B" .')) == {"A|near|B"}


def test_nameless_nodes_lists_and_links(load):
    graph = load(
        ':a :address [ :city "Wren" ; :gps [ :n 5 ] ] ; :tags ( "x" "y" ) ; :none () ;'
        ":mail <mailto:a@b.example> ; :homepage <http://a.example/about> ; :in :Caf%C3%A9 ."
    )
    assert facts(graph) == {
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
    assert facts(load(f':a :note """{long}""" .')) == {f"a|note|{long}"}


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
