"""Processes that die midway, on a real Dask cluster and on local cores."""

import json
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path
from types import SimpleNamespace

import psutil
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from zabar.batch.run import run_batch
from zabar.batch.shards import find_shards
from zabar.loading import load

ON_LOOPBACK = ["--host=127.0.0.1", "--no-dashboard", "--dashboard-address=127.0.0.1:0"]


def start(stack, module, *arguments, **options):
    command = [sys.executable, Path(__file__).with_name("loopback.py"), module, *arguments]
    process = stack.enter_context(subprocess.Popen(list(map(str, command)), **options))
    stack.callback(process.kill)
    return process


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


@pytest.fixture(scope="module")
def job(tmp_path_factory, lines):
    """A corpus of all three kinds, and what a single process makes of it. `a.txt` is done first."""
    source, expected = tmp_path_factory.mktemp("in"), tmp_path_factory.mktemp("expected")
    (source / "a.txt").write_text("\n".join(lines[:100]))
    (source / "big.txt").write_text("\n".join(lines * 2))
    (source / "records.jsonl").write_text("".join(json.dumps({"text": line}) + "\n" for line in lines[:8000]))
    pq.write_table(pa.table({"id": range(8000), "text": lines[:8000]}), source / "table.parquet")
    run_batch(load("sk"), find_shards([source], expected)[0], expected, workers=1)
    return SimpleNamespace(source=source, expected=expected)


@pytest.fixture
def processes():
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def cluster(processes, tmp_path):
    file = tmp_path / "scheduler.json"
    scheduler = start(processes, "dask", "scheduler", "--port=0", "--scheduler-file", file, *ON_LOOPBACK)
    options = [
        "--scheduler-file",
        file,
        "--nthreads=1",
        "--no-nanny",
        "--local-directory",
        tmp_path,
        *ON_LOOPBACK,
    ]
    logs = [tmp_path / f"worker-{number}.log" for number in range(2)]
    workers = [
        start(processes, "dask", "worker", *options, stderr=processes.enter_context(log.open("w")))
        for log in logs
    ]
    wait_until(lambda: all("Registered to" in log.read_text() for log in logs))
    return SimpleNamespace(
        scheduler=scheduler, workers=workers, address=json.loads(file.read_text())["address"]
    )


@pytest.fixture
def midway(processes, job, tmp_path):
    """Starts a run, and returns its process once it is within the large file."""

    def run(*options):
        output = tmp_path / "out"
        arguments = ["batch", "-l", "sk", job.source, "-o", output, *options]
        client = start(processes, "zabar", *arguments, stderr=subprocess.PIPE, text=True)
        drafts = output / ".zabar/drafts"
        wait_until(
            lambda: client.poll() is not None or any(path.stat().st_size for path in drafts.glob(".big*"))
        )
        assert client.poll() is None, client.stderr.read()
        return client

    return run


def test_a_cluster_worker_is_killed(cluster, midway, job, shards_in, tmp_path):
    client = midway("--scheduler", cluster.address)
    cluster.workers[0].kill()
    assert not (tmp_path / "out/table.parquet").exists()
    assert client.wait(120) == 0
    assert shards_in(tmp_path / "out") == shards_in(job.expected)


def test_the_client_is_killed_and_run_again(cluster, midway, batch, job, shards_in, tmp_path):
    client = midway("--scheduler", cluster.address)
    client.kill()
    client.wait()
    left, expected = shards_in(tmp_path / "out"), shards_in(job.expected)
    assert left.items() < expected.items()
    result = batch(job.source, "--scheduler", cluster.address, workers=None)
    assert f"{len(left)} already done" in result.output
    assert shards_in(tmp_path / "out") == expected


def test_local_workers_end_with_a_killed_client(midway):
    client = midway("-j2")
    workers = psutil.Process(client.pid).children()
    assert len(workers) >= 2
    client.kill()
    client.communicate(timeout=60)  # the workers share its standard error, which stays open while any lives


def test_a_killed_local_worker_ends_the_run_and_a_rerun_completes_it(midway, batch, job, shards_in, tmp_path):
    client = midway("-j2")
    psutil.Process(client.pid).children()[-1].kill()
    assert "a worker process failed" in client.communicate(timeout=60)[1]
    assert client.returncode == 1
    batch(job.source)
    assert shards_in(tmp_path / "out") == shards_in(job.expected)
