"""Sources that are URLs, against a server on loopback."""

import bz2
import json
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

import pytest

PAIRS = "a,b\nNas kon bezi.,Náš kôň beží.\n".encode()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        path = unquote(urlsplit(self.path).path)
        body = self.server.pages.get(path)
        self.send_response(404 if body is None else 200)
        self.send_header("Content-Length", str(len(body or b"") + 100 * ("cut" in path)))
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body or b"")

    do_HEAD = do_GET

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.pages, server.url = {}, f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def test_a_dump_from_a_url_gives_the_same_bytes_as_from_a_file(prepare, server, dump, articles, tmp_path):
    server.pages["/latest/sk wiki.xml.bz2"] = packed = bz2.compress(dump(*articles))
    fetched = prepare("wikipedia", f"{server.url}/latest/sk%20wiki.xml.bz2?token=1", output="fetched")
    assert [path.name for path in tmp_path.iterdir()] == ["fetched"]
    assert fetched.files == prepare("wikipedia", files={"sk wiki.xml.bz2": packed}).files


def test_a_table_from_a_url(prepare, server):
    server.pages["/pairs.csv"] = PAIRS
    assert prepare("pairs", f"{server.url}/pairs.csv").targets == ["Náš kôň beží."]


@pytest.mark.parametrize("name", ["missing.csv", "cut.csv"])
def test_a_failed_download_is_one_line_without_the_secret(prepare, server, name):
    server.pages["/cut.csv"] = PAIRS
    corpus = prepare("pairs", f"{server.url}/{name}?token=secret")
    assert (corpus.status, corpus.output.count("\n"), corpus.files) == (1, 1, {})
    assert name in corpus.output
    assert "secret" not in corpus.output


def test_a_hugging_face_data_set(server, tmp_path):
    files = {"README.md": b"# Pairs", "data/train.csv": PAIRS}
    tree = [
        {"type": "file", "path": name, "size": len(data), "oid": "0" * 40} for name, data in files.items()
    ]
    tree.append({"type": "directory", "path": "data", "oid": "0" * 40})
    server.pages = {
        "/api/datasets/owner/pairs": b'{"id": "owner/pairs"}',
        "/api/datasets/owner/pairs/tree/main": json.dumps(tree).encode(),
        **{f"/datasets/owner/pairs/resolve/main/{name}": data for name, data in files.items()},
    }
    # huggingface_hub reads its endpoint as it is imported, so this needs a process of its own.
    environment = {name: value for name, value in os.environ.items() if not name.startswith("HF_")}
    environment |= {"HF_ENDPOINT": server.url, "HF_HOME": str(tmp_path), "HF_HUB_DISABLE_TELEMETRY": "1"}
    command = [
        "prepare",
        "pairs",
        "hf://datasets/owner/pairs",
        "-l",
        "sk",
        "--split=1,0",
        "-o",
        tmp_path / "out",
    ]
    subprocess.run([sys.executable, "-m", "zabar", *command], env=environment, check=True)
    assert (
        tmp_path / "out/train.tsv"
    ).read_bytes().decode() == "input\ttarget\nNas kon bezi.\tNáš kôň beží.\n"
