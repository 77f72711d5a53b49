import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest
from scripted import invoke

from krpds import KrpdsError
from krpds.research.commands.data import data, data_folder
from krpds.research.corpora import download
from krpds.research.corpora.kdconv import load_kdconv

FILES = {
    "film/dev.json": b'[{"messages": [{"message": "hi"}]}]',
    "film/test.json": b"[]",
    "music/dev.json": b"[ ]",
}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        name = self.path.removeprefix("/data/")
        self.server.asked.append(name)
        content = self.server.files.get(name, 404)
        if content == 404:
            self.send_error(404)
        elif content is not None:  # None hangs up
            self.send_response(200)
            self.send_header("Content-Length", str(max(len(content), len(FILES[name]))))
            self.end_headers()
            self.wfile.write(content)

    def log_message(self, *_):
        pass


@pytest.fixture
def server(tmp_path, monkeypatch):
    """A loopback server in place of the official one."""
    with HTTPServer(("127.0.0.1", 0), Handler) as served:
        served.files, served.asked = dict(FILES), []
        served.url = f"http://127.0.0.1:{served.server_port}/data"
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setenv("KRPDS_DATA", str(tmp_path))
        monkeypatch.setattr(download, "OFFICIAL_URL", served.url)
        monkeypatch.setattr(download, "BLOB_IDS", {name: download.blob_id(FILES[name]) for name in FILES})
        threading.Thread(target=served.serve_forever, args=(0.01,), daemon=True).start()
        yield served
        served.shutdown()


def test_the_check_sum_is_gits():
    assert download.blob_id(b"hello\n") == "ce013625030ba8dba906f756967f9e9ca394464a"  # git hash-object


def test_the_folder_is_the_option_then_the_variable_then_data(monkeypatch):
    monkeypatch.setenv("KRPDS_DATA", "corpora")
    assert (data_folder(Path("here")), data_folder(None)) == (Path("here"), Path("corpora"))
    monkeypatch.setenv("KRPDS_DATA", "")
    assert data_folder(None) == Path("data")


def test_files_land_where_the_reader_looks_and_are_fetched_once(server, tmp_path):
    invoke(data, "film")
    assert load_kdconv(tmp_path, "film", "dev").dialogues[0].texts == ["hi"]
    assert invoke(data).stderr.count("already here") == 2
    assert server.asked == list(FILES)


def test_a_mirror_and_another_folder(server, tmp_path, monkeypatch):
    monkeypatch.setattr(download, "OFFICIAL_URL", f"{server.url}/gone")
    invoke(data, "music", "--from", f"{server.url}/", "--to", tmp_path / "other")
    assert (tmp_path / "other/kdconv/music/dev.json").read_bytes() == FILES["music/dev.json"]


def test_a_different_file_is_replaced_only_by_force_and_by_good_content(server, tmp_path):
    mine = tmp_path / "kdconv/film/dev.json"
    mine.parent.mkdir(parents=True)
    mine.write_bytes(b"mine")
    with pytest.raises(KrpdsError, match=r"dev\.json: not the official content.*--force"):
        invoke(data, "film")
    assert server.asked == ["film/test.json"]
    server.files["film/dev.json"] = b"broken"
    with pytest.raises(KrpdsError, match="check sum"):
        invoke(data, "film", "--force")
    assert mine.read_bytes() == b"mine"
    server.files = FILES
    invoke(data, "film", "--force")
    assert mine.read_bytes() == FILES["film/dev.json"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (404, "answered 404"),
        (None, "could not be downloaded"),
        (b"[", "cut short"),
        (b"x" * 99, "past the limit"),
    ],
)
def test_a_failure_says_what_to_do_and_writes_nothing(server, tmp_path, monkeypatch, content, cause):
    monkeypatch.setattr(download, "MAX_BYTES", 50)
    server.files["music/dev.json"] = content
    with pytest.raises(KrpdsError, match=f"music/dev.json: .*{cause}.*--from URL"):
        invoke(data, "music")
    assert list(tmp_path.iterdir()) == []


def test_bad_arguments_are_refused_before_any_request(server):
    with pytest.raises(KrpdsError, match="unknown domain 'sport'"):
        invoke(data, "film", "sport")
    with pytest.raises(KrpdsError, match="starts with http"):
        invoke(data, "--from", "my-mirror")
    assert server.asked == []
