"""Find the nodes and edges among the tables of all the files."""

from krpds.readers.graphs.assembly import graph_tables
from krpds.readers.graphs.declared import declared_tables, is_declared
from krpds.readers.graphs.lists import as_graph, may_list_edges
from krpds.readers.graphs.rag import extracted
from krpds.readers.reading import Reading
from krpds.readers.table import Table
from krpds.readers.triples import read_triple_table, triple_layout


def find_graphs(reading: Reading) -> None:
    """Replace those tables by a table for each kind of node and edge. Edges of no graph may be triples."""
    parts: list[Table] = []
    plain: list[Table] = []
    guessing = reading.options.layout is None
    for table in reading.tables:
        if is_declared(table.headings):
            parts += (extracted(part) or part for part in declared_tables(table))
        elif guessing and _is_loose(table) and (part := extracted(table)):
            parts.append(part)
        else:
            plain.append(table)
    loose = [table for table in plain if guessing and _is_loose(table)]
    edge_lists = {id(table): table for table in loose if may_list_edges(table)}
    others = [table for table in loose if id(table) not in edge_lists]
    taken: dict[int, Table] = {}
    for table in edge_lists.values():
        if graph := as_graph(table, others):
            taken |= {id(table): graph[0]} | graph[1]
    reading.tables = []
    for table in plain:
        if id(table) in taken:
            parts.append(taken[id(table)])
        elif id(table) in edge_lists and (columns := triple_layout(table.headings, reading)):
            read_triple_table(table, columns, reading)
        else:
            reading.tables.append(table)
    reading.tables += graph_tables(parts, reading)


def _is_loose(table: Table) -> bool:
    """Whether the file has left the table's identity and links unsaid."""
    return not (table.key or table.references or table.rows[0].id)
