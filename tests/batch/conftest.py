import random

import pytest
from click.testing import CliRunner

from zabar.cli import main

WORDS = "dakujem uz som doma nas kon bezi velmi rychlo a mozno pride zajtra vecer do skoly pretoze ma cas"


@pytest.fixture(scope="session")
def lines():
    """About 1.2 million characters, which make several pieces."""
    choose = random.Random(0)
    return [f"{number} {' '.join(choose.choices(WORDS.split(), k=10))}." for number in range(20_000)]


@pytest.fixture
def corpus(tmp_path):
    """Writes files, given as {name: text or bytes}, into a folder, which it returns."""

    def write(files):
        for name, content in files.items():
            path = tmp_path / "in" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / "in"

    return write


@pytest.fixture
def batch(tmp_path):
    """Runs `zabar batch` into `out`, in this process unless told otherwise."""

    def run(*arguments, language="sk", output="out", workers=1):
        words = [
            "batch",
            *arguments,
            "-l",
            language,
            "-o",
            tmp_path / output,
            *(["-j", workers] if workers else []),
        ]
        return CliRunner().invoke(main, list(map(str, words)), catch_exceptions=False)

    return run


@pytest.fixture
def shards_in():
    """The bytes of every file below a folder, but for the run's own records."""

    def read(folder):
        paths = (path for path in folder.rglob("*") if path.is_file() and ".zabar" not in path.parts)
        return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}

    return read
