"""The HTTP API on loopback, with the server and its clients sharing two cores.

ZABAR_LOAD_SECONDS says how long the 32 clients keep asking.
"""

import json
import os
import statistics
import subprocess
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from http.client import HTTPConnection, HTTPException
from itertools import chain, cycle, islice, takewhile
from urllib.parse import urlsplit

from benchmarks.harness import ZABAR, Bench, Row, cores
from zabar.text.orthography import load_orthography

CLIENTS = 32
SENTENCES = 300
UPLOAD_BYTES = 10_000_000

Request = tuple[str, bytes]
Connect = Callable[[], closing[HTTPConnection]]


@contextmanager
def _server(bench: Bench) -> Iterator[Connect]:
    command = [*ZABAR, "serve", "--port", "0", "-l", ",".join(bench.languages)]
    without_dictionaries = os.environ | {"XDG_CONFIG_HOME": str(bench.scratch)}
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=without_dictionaries) as server:
        assert server.stdout
        try:
            address = urlsplit(server.stdout.readline().split()[-1]).netloc
            yield lambda: closing(HTTPConnection(address))
        finally:
            server.terminate()


def _post(connection: HTTPConnection, request: Request) -> bytes:
    connection.request("POST", *request, headers={"Content-Type": "application/json"})
    response = connection.getresponse()
    body = response.read()
    if response.status != 200:
        raise HTTPException(f"{response.status}: {body[:200]!r}")
    return body


def _seconds(connection: HTTPConnection, request: Request) -> float:
    start = time.perf_counter()
    _post(connection, request)
    return time.perf_counter() - start


def _p95(seconds: Sequence[float]) -> float:
    return statistics.quantiles(seconds, n=20)[-1] * 1000


def _request(language: str, text: str, **options: bool) -> Request:
    body = json.dumps({"lang": language, "text": text, **options}).encode()
    return f"/v1/{load_orthography(language).task}", body


def _under_load(connect: Connect, requests: Sequence[Request]) -> Iterator[Row]:
    duration = float(os.environ.get("ZABAR_LOAD_SECONDS", 5))
    with connect() as connection:
        serial = [(request, _post(connection, request)) for request in requests]
    deadline = time.perf_counter() + duration

    def keep_asking(client: int) -> list[str]:
        outcomes = []
        with connect() as connection:
            for request, expected in islice(cycle(serial), client * len(serial) // CLIENTS, None):
                if time.perf_counter() > deadline:
                    break
                try:
                    outcomes.append("same" if _post(connection, request) == expected else "different")
                except (HTTPException, OSError):
                    outcomes.append("error")
                    connection.close()
        return outcomes

    with ThreadPoolExecutor(CLIENTS) as pool:
        outcomes = [outcome for client in pool.map(keep_asking, range(CLIENTS)) for outcome in client]
    yield Row(f"{CLIENTS} clients for {duration:g} s", len(outcomes) / duration, "requests/s")
    yield Row("  errors", outcomes.count("error"), "requests")
    yield Row("  answers that differ from the serial ones", outcomes.count("different"), "requests")


def _beside_upload(connect: Connect, language: str, text: str, typing: Sequence[Request]) -> Iterator[Row]:
    document = (text.encode() * (UPLOAD_BYTES // len(text) + 1))[:UPLOAD_BYTES].rpartition(b"\n")[0]
    with connect() as typist, connect() as uploader, ThreadPoolExecutor(1) as pool:
        alone = Row("  the same alone", _p95([_seconds(typist, request) for request in typing]), "ms")
        upload = pool.submit(_seconds, uploader, (f"/v1/document?lang={language}&name=a.txt", document))
        beside = [
            _seconds(typist, request) for request in takewhile(lambda _: not upload.done(), cycle(typing))
        ]
        yield Row(f"{language} upload of {UPLOAD_BYTES / 1e6:g} MB", upload.result(), "s")
    yield Row("  one sentence meanwhile, 95th percentile", _p95(beside), "ms")
    yield alone
    yield Row("  the slowest meanwhile", max(beside) * 1000, "ms")


def run(bench: Bench) -> Iterator[Row]:
    lines = {language: bench.lines(language, 200_000) for language in bench.languages}
    requests = {
        language: [_request(language, line) for line in lines[language] if len(line) <= 260][:SENTENCES]
        for language in bench.languages
    }
    with cores(2), _server(bench) as connect:
        for language, sentences in requests.items():
            with connect() as connection:
                _post(connection, _request(language, "a"))
                seconds = [_seconds(connection, request) for request in sentences]
            yield Row(f"{language} one unseen sentence, median", statistics.median(seconds) * 1000, "ms")
            yield Row(f"{language} one unseen sentence, 95th percentile", _p95(seconds), "ms")
        yield from _under_load(connect, list(chain.from_iterable(zip(*requests.values(), strict=False))))
        language = "sk" if "sk" in lines else bench.languages[0]
        text = "".join(f"{line}\n" for line in lines[language])
        yield from _beside_upload(connect, language, text, requests[language])
        with connect() as connection:
            for words in True, False:
                seconds_taken = _seconds(connection, _request(language, text, words=words))
                label = f"{language} one long text, {'with' if words else 'without'} words"
                yield Row(label, len(text) / seconds_taken, "characters/s")
