"""A file past a stated limit is refused in one line, by a process with too little memory to read it."""

import io
import os
import subprocess
import sys
import zipfile
import zlib

import openpyxl
import pytest

from krpds.readers.limits import MAX_FILE_BYTES, MAX_LINE_CHARACTERS, MAX_UNPACKED_BYTES

resource = pytest.importorskip("resource")
pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap on memory")
MIB = 2**20


def capped(*arguments):
    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (512 * MIB, 512 * MIB))
        resource.setrlimit(resource.RLIMIT_CPU, (20, 20))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))

    command = [sys.executable, "-m", "krpds", *arguments]
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}  # each thread reserves memory
    return subprocess.run(command, preexec_fn=cap, env=environment, capture_output=True, text=True)


def refusal(*arguments):
    done = capped(*arguments)
    assert (done.returncode, done.stdout) == (1, ""), done.stderr
    (line,) = done.stderr.splitlines()
    return line


def zipped(parts):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return packed.getvalue()


def workbook_parts(row=b""):
    book, saved = openpyxl.Workbook(), io.BytesIO()
    book.active.append([1, 2])
    book.save(saved)
    with zipfile.ZipFile(saved) as archive:
        end = b"</sheetData>"
        return {name: archive.read(name).replace(end, row + end) for name in archive.namelist()}


def bloated_workbook(stated_size):
    """Its shared strings unpack to over a gibibyte of spaces, whatever size the archive states."""
    parts, name = workbook_parts(), "xl/sharedStrings.xml"
    parts.pop(name, None)
    deflater, packed = zlib.compressobj(wbits=-15), io.BytesIO(zipped(parts))
    block = deflater.compress(b" " * MIB) + deflater.flush(zlib.Z_FULL_FLUSH)
    with zipfile.ZipFile(packed, "a") as archive:
        archive.writestr(name, block * (MAX_UNPACKED_BYTES // MIB + 1) + deflater.flush())
        part = archive.getinfo(name)
        part.compress_type, part.file_size = zipfile.ZIP_DEFLATED, stated_size
    return packed.getvalue()


def ods(rows, columns, value):
    """A table of one fact, and then a block of equal cells."""
    cell = '<table:table-cell office:value-type="string" office:string-value="{}"/>'.format
    repeated = f'<table:table-cell table:number-columns-repeated="{columns}" {value}/>'
    content = (
        f'<table:table table:name="Shops"><table:table-row>{cell("name")}{cell("fee")}</table:table-row>'
        f"<table:table-row>{cell('Mill')}{cell('4')}</table:table-row>"
        f'<table:table-row table:number-rows-repeated="{rows}">{repeated}</table:table-row></table:table>'
    )
    kind = "application/vnd.oasis.opendocument.spreadsheet"
    return zipped({"mimetype": kind, "META-INF/manifest.xml": "<manifest/>", "content.xml": content})


FAR_BLANK = b'<row r="90000"><c r="ALL90000" t="inlineStr"><is><t> </t></is></c></row>'
LAUGHS = b'<!DOCTYPE r [<!ENTITY e0 "laugh">%s]><r>&e9;</r>' % b"".join(
    b'\n<!ENTITY e%d "%s">' % (n + 1, b"&e%d;" % n * 20) for n in range(9)
)
PAST_A_LIMIT = {
    "long.csv": (lambda: b"name,x\nA," + b"x" * MAX_LINE_CHARACTERS, "line 2: longer than the limit"),
    "open.csv": (lambda: b'name,x\nA,"' + (b"x" * 999 + b"\n") * 10_001, "line 2: a quote is not closed"),
    "deep.json": (lambda: b"[" * 10 * MIB, "line 1: nested deeper than the limit"),
    "deep.ttl": (lambda: b"<a> <b> " + b"<<( <a> <b> " * 200_000 + b"1" + b" )>>" * 200_000 + b" .", "star"),
    "large.xlsx": (lambda: bloated_workbook(MAX_UNPACKED_BYTES + MIB), "unpacks to"),
    "understated.xlsx": (lambda: bloated_workbook(100), "a damaged one"),
    "far.xlsx": (lambda: zipped(workbook_parts(FAR_BLANK)), "row 90000: the sheet spans more"),
    "repeated.ods": (lambda: ods(20_000, 500, 'office:value="1"'), "the limit of 5,000,000 values"),
    "wordy.ods": (lambda: ods(9000, 9, f'office:string-value="{"x" * 9999}"'), "250,000,000 characters"),
    "laughs.rdf": (lambda: LAUGHS, "line 3: an XML entity is longer than the limit"),
    "laughs.graphml": (lambda: LAUGHS, "line 1: not valid XML: entities"),
    "full.ods": (lambda: ods(10**6, 90, 'office:value="1"'), "'Shops', row 1000002: the sheet spans more"),
}


@pytest.mark.parametrize("name", PAST_A_LIMIT)
def test_a_graph_past_a_limit_is_refused(tmp_path, name):
    content, cause = PAST_A_LIMIT[name]
    (tmp_path / name).write_bytes(content())
    line = refusal("graph", "info", "-g", tmp_path / name)
    assert name in line
    assert cause in line


def test_a_huge_file_is_refused_unread(tmp_path):
    path = tmp_path / "huge.csv"
    path.touch()
    os.truncate(path, MAX_FILE_BYTES + 1)
    cause = f"huge.csv: {MAX_FILE_BYTES + 1:,} bytes is over the limit"
    assert cause in refusal("graph", "info", "-g", path)
    assert cause in refusal("score", "--references", path, "--replies", path)


def test_the_empty_cells_that_a_spreadsheet_saves_cost_nothing(tmp_path):
    (tmp_path / "a.ods").write_bytes(ods(1_048_574, 16_384, ""))
    (tmp_path / "b.csv").write_bytes(
        b"name,fee" + b"," * 16_382 + b"".join(b"\nQuay %d,5" % n for n in range(3000))
    )
    done = capped("graph", "export", "-g", tmp_path / "a.ods", "-g", tmp_path / "b.csv")
    assert done.stdout.splitlines()[:2] == [
        '{"head": "Mill", "relation": "fee", "tail": "4"}',
        '{"head": "Quay 0", "relation": "fee", "tail": "5"}',
    ], done.stderr
