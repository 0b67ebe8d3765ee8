"""What a run has done so far, kept in a hidden folder of its output so that a rerun can go on."""

import json
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from zabar.batch.pieces import Converted
from zabar.errors import InputError

FOLDER = ".zabar"

# The exclusive lock keeps a second run out, and lets the write-ahead log work on network disks.
_SETUP = """
PRAGMA locking_mode = EXCLUSIVE; PRAGMA auto_vacuum = FULL;
PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;
BEGIN EXCLUSIVE;
CREATE TABLE IF NOT EXISTS run (settings TEXT);
CREATE TABLE IF NOT EXISTS shards (name BLOB PRIMARY KEY, version TEXT, state TEXT);
CREATE TABLE IF NOT EXISTS pieces (shard BLOB, number INT, doubt TEXT, output BLOB, UNIQUE (shard, number));
CREATE TABLE IF NOT EXISTS bad_records (shard BLOB, report TEXT);
CREATE INDEX IF NOT EXISTS by_shard ON bad_records (shard);
COMMIT;
"""


def _version(source: Path) -> str:
    status = source.stat()
    return f"{status.st_size} {status.st_mtime_ns}"


class Journal:
    """Shards go by their name below the output folder."""

    def __init__(self, database: sqlite3.Connection, output: Path) -> None:
        self._database, self._output = database, output
        self.drafts = output / FOLDER / "drafts"
        shutil.rmtree(self.drafts, ignore_errors=True)
        self.drafts.mkdir()

    def _one(self, query: str, *values: object) -> Any:
        return self._database.execute(query, values).fetchone()

    def check_settings(self, settings: dict[str, Any]) -> None:
        """Refuse to mix the results of different settings in one folder."""
        earlier = json.loads((self._one("SELECT settings FROM run") or ["{}"])[0])
        if not (changed := [name for name in settings if settings[name] != earlier.get(name)]):
            return
        begun = "state = 'started' AND name IN (SELECT shard FROM pieces)"
        if self._one(f"SELECT 1 FROM shards WHERE state = 'finished' OR {begun}"):
            raise InputError(
                f"{self._output} holds a run with another {' and '.join(changed)}: "
                "run it as before, or give a new folder"
            )
        with self._database:
            self._database.execute("UPDATE shards SET version = ''")
            self._database.execute("DELETE FROM run")
            self._database.execute("INSERT INTO run VALUES (?)", (json.dumps(settings),))

    def knows(self, name: Path) -> bool:
        return self._one("SELECT 1 FROM shards WHERE name = ?", bytes(name)) is not None

    def is_finished(self, name: Path, source: Path) -> bool:
        if not (source.is_file() and (self._output / name).is_file()):
            return False
        query = "SELECT 1 FROM shards WHERE name = ? AND version = ? AND state = 'finished'"
        return self._one(query, bytes(name), _version(source)) is not None

    def start(self, name: Path, source: Path) -> int:
        """The number of pieces that an interrupted run on the same source has done already."""
        key, version = bytes(name), _version(source)
        with self._database:
            if not self._one(
                "SELECT 1 FROM shards WHERE name = ? AND version = ? AND state != 'finished'", key, version
            ):
                self._database.execute("DELETE FROM pieces WHERE shard = ?", (key,))
                self._database.execute("DELETE FROM bad_records WHERE shard = ?", (key,))
            self._database.execute("REPLACE INTO shards VALUES (?, ?, 'started')", (key, version))
        return int(self._one("SELECT count(*) FROM pieces WHERE shard = ?", key)[0])

    def save(self, name: Path, number: int, converted: Converted) -> None:
        reports = ((bytes(name), report) for report in converted.bad_records)
        with self._database:
            self._database.execute(
                "INSERT INTO pieces VALUES (?, ?, ?, ?)",
                (bytes(name), number, converted.doubt, converted.output),
            )
            self._database.executemany("INSERT INTO bad_records VALUES (?, ?)", reports)

    def saved(self, name: Path, number: int) -> Converted:
        query = "SELECT output, doubt FROM pieces WHERE shard = ? AND number = ?"
        output, doubt = self._one(query, bytes(name), number)
        return Converted(output, doubt=doubt)

    def fail(self, name: Path) -> None:
        with self._database:
            self._database.execute("UPDATE shards SET state = 'failed' WHERE name = ?", (bytes(name),))

    def finish(self, name: Path) -> None:
        with self._database:
            self._database.execute("DELETE FROM pieces WHERE shard = ?", (bytes(name),))
            self._database.execute("UPDATE shards SET state = 'finished' WHERE name = ?", (bytes(name),))

    def bad_records(self, name: Path) -> Iterator[str]:
        query = "SELECT report FROM bad_records WHERE shard = ? ORDER BY rowid"
        return (report for (report,) in self._database.execute(query, (bytes(name),)))


@contextmanager
def open_journal(output: Path) -> Iterator[Journal]:
    path = output / FOLDER / "journal.sqlite"
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with closing(sqlite3.connect(path, timeout=1)) as database:
            database.executescript(_SETUP)
            yield Journal(database, output)
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorname == "SQLITE_BUSY":
            raise InputError(f"another run is writing to {output}: wait for it to end") from error
        raise InputError(f"cannot use {path} ({error}): free some space, or give a new folder") from error
