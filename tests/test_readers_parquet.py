import sys
from datetime import UTC, date, datetime
from decimal import Decimal

import pyarrow as pa
import pytest
from pyarrow import parquet
from saved_graphs import kinds, said

from krpds import Graph, KrpdsError
from krpds.readers import parquet as reader


@pytest.fixture
def load(tmp_path):
    def load(**columns):
        parquet.write_table(pa.table({"name": ["A"], **columns}), tmp_path / "g.parquet")
        return Graph.load(tmp_path / "g.parquet")

    return load


@pytest.mark.parametrize(
    ("value", "kind", "text"),
    [
        (40.0, None, "40"),
        (0.1, pa.float32(), "0.1"),
        (2**62, None, str(2**62)),
        (Decimal("1.50"), None, "1.50"),
        (False, None, "false"),
        ("red", pa.dictionary(pa.int8(), pa.string()), "red"),
        (date(2019, 3, 5), None, "2019-03-05"),
        (1551774600000000001, pa.timestamp("ns"), "2019-03-05 08:30"),
        (datetime(2019, 3, 5, 8, 30, tzinfo=UTC), None, "2019-03-05 08:30+00:00"),
    ],
)
def test_a_value_reads_as_it_would_be_written(load, value, kind, text):
    assert list(load(x=pa.array([value], kind))) == [("A", "x", text, "g.parquet:#1")]


def test_nested_empty_and_binary_values(load):
    hours = pa.array([[("mon", "9")]], pa.map_(pa.string(), pa.string()))
    graph = load(
        tags=[["x", "y"]],
        at=[{"city": "Wren"}],
        hours=hours,
        gap=[float("nan")],
        logo=[b"\0"],
        vector=[[0.5] * 64],
        __index_level_0__=[7],
    )
    assert said(graph) == {"A|tags|x", "A|tags|y", "A|at city|Wren", "A|hours mon|9"}
    assert "left out 'logo' (binary)" in graph.notes[0]


def test_a_partitioned_folder_is_one_table(tmp_path):
    table = pa.table({"name": ["A", "B"], "town": ["Wren", "Fen End"], "x": [1, 2]})
    parquet.write_to_dataset(table, tmp_path / "shops", partition_cols=["town"])
    graph = Graph.load(tmp_path / "shops")
    assert kinds(graph) == {"shops": 2}
    assert said(graph) == {"A|town|Wren", "A|x|1", "B|town|Fen End", "B|x|2"}


def test_refusals(load, tmp_path, monkeypatch):
    monkeypatch.setattr(reader, "MAX_PARQUET_VALUES", 3)
    with pytest.raises(KrpdsError, match="more than the limit of 3 values"):
        load(x=[[1, 2, 3]])
    path = tmp_path / "g.parquet"
    path.write_bytes(path.read_bytes()[:-9])
    with pytest.raises(KrpdsError, match=r"g\.parquet: not a Parquet file, or a damaged one"):
        Graph.load(path)
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    with pytest.raises(KrpdsError, match=r"krpds\[parquet\]"):
        Graph.load(path)
