"""XML that is read as it streams, with nothing fetched and no entity expanded."""

from xml.parsers import expat


def xml_parser() -> expat.XMLParserType:
    def refuse(*_: object) -> None:
        raise expat.ExpatError("entities of its own are not supported")

    parser = expat.ParserCreate()
    parser.buffer_text = True
    parser.EntityDeclHandler = refuse
    return parser


def local(name: str) -> str:
    """A tag or attribute without its prefix."""
    return name.rpartition(":")[2]
