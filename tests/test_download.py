"""Downloads, from a server on this machine."""

import hashlib
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pooch
import pytest

import fwtut as fw
from fwtut.datasets import download

CONTENT = b"year\n2013\n"
ANSWERS = {"good": (200, CONTENT), "changed": (200, b"log in"), "forbidden": (403, b"")}


@pytest.fixture
def copies(monkeypatch, tmp_path):
    """Offer data.csv in the named folders. Returns the folders that were then asked."""
    asked = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path.split("/")[1])
            status, body = ANSWERS[asked[-1]]
            self.send_response(status)
            self.end_headers()
            self.wfile.write(body)

    def copies(*folders):
        urls = [f"http://127.0.0.1:{server.server_port}/{folder}" for folder in folders]
        monkeypatch.setitem(download.FOLDERS, ".csv", urls)
        monkeypatch.setitem(download.SHA256, "data.csv", hashlib.sha256(CONTENT).hexdigest())
        return asked

    monkeypatch.delenv("FWTUT_DATA", raising=False)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(pooch, "os_cache", lambda _: tmp_path)
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield copies
        server.shutdown()


def test_the_first_copy_is_fetched_once(copies):
    asked = copies("good", "forbidden")
    assert download.fetch("data.csv").read_bytes() == CONTENT
    assert download.fetch("data.csv").read_bytes() == CONTENT
    assert asked == ["good"]


@pytest.mark.parametrize("first", ["forbidden", "changed"])
def test_the_second_copy_stands_in(copies, first):
    asked = copies(first, "good")
    assert download.fetch("data.csv").read_bytes() == CONTENT
    assert asked == [first, "good"]


def test_a_failure_gives_each_cause_and_keeps_nothing(copies, tmp_path):
    copies("forbidden", "changed")
    with pytest.raises(fw.datasets.FieldDataError, match=r"(?s)FWTUT_DATA.*403.*checksum"):
        download.fetch("data.csv")
    assert list(tmp_path.iterdir()) == []


def test_a_changed_local_file_is_refused(tmp_path, monkeypatch):
    (tmp_path / download.RMBL).write_bytes(CONTENT)
    monkeypatch.setenv("FWTUT_DATA", str(tmp_path))
    with pytest.raises(fw.datasets.FieldDataError, match="differs"):
        fw.datasets.rmbl()
