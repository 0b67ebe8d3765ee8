"""The folder that `zabar prepare` writes: the splits, stats.json and the attribution."""

import json
import sqlite3
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Any, TextIO

from zabar.corpus.cleaning import Pair
from zabar.errors import InputError
from zabar.text.orthography import Orthography

STATS = "stats.json"
ATTRIBUTION = "ATTRIBUTION.txt"
SPLITS = ("train", "val", "test")
_OWN_FILES = [STATS, ATTRIBUTION, *(f"{split}{kind}.tsv" for split in SPLITS for kind in ("", "-sentences"))]
_REMEMBERED_WORDS = 50_000


def words_of(pairs: Iterable[Pair], orthography: Orthography) -> set[str]:
    return set(orthography.native_word_pattern.findall(" ".join(pair.marked for pair in pairs).lower()))


def mark_density(marks: int, letters: int) -> float:
    return round(100 * marks / max(letters, 1), 2)


class Output:
    """A corpus in the making. What grows with the corpus is kept on disk, so memory stays flat."""

    def __init__(self, draft: Path, files: ExitStack) -> None:
        self.draft = draft
        self.dropped: Counter[str] = Counter()
        self.pairs: Counter[str] = Counter()
        self._characters = self._marks = self._letters = 0
        self._files = files
        self._tables: dict[str, TextIO] = {}
        self._recent_words: set[str] = set()
        self._sets = files.enter_context(closing(sqlite3.connect(draft / "sets.sqlite")))
        self._sets.executescript(
            """
            PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA cache_size = -16000;
            CREATE TABLE seen (key BLOB PRIMARY KEY) WITHOUT ROWID;
            CREATE TABLE words (word TEXT PRIMARY KEY) WITHOUT ROWID;
            """
        )

    def is_new(self, key: bytes) -> bool:
        """True only the first time that it is asked."""
        return self._sets.execute("INSERT OR IGNORE INTO seen VALUES (?)", (key,)).rowcount == 1

    def table(self, name: str, header: str = "input\ttarget") -> TextIO:
        if name not in self._tables:
            file = (self.draft / f"{name}.tsv").open("w", encoding="utf-8", newline="\n")
            self._tables[name] = self._files.enter_context(file)
            file.write(header + "\n")
        return self._tables[name]

    def add(self, split: str, pair: Pair) -> None:
        self.table(split).write(f"{pair.bare}\t{pair.marked}\n")
        self.pairs[split] += 1
        self._characters += len(pair.marked)
        self._marks += pair.marks
        self._letters += pair.letters

    def add_words(self, words: set[str]) -> None:
        new = words - self._recent_words
        self._sets.executemany("INSERT OR IGNORE INTO words VALUES (?)", ((word,) for word in new))
        if len(self._recent_words) < _REMEMBERED_WORDS:
            self._recent_words |= new

    def sentence_stats(self) -> dict[str, Any]:
        """Under the names that the Slovak AI Olympiad gives them."""
        total = self.pairs.total()
        return {
            "total_sentence_pairs": total,
            **{f"{split}_pairs": self.pairs[split] for split in self._tables},
            "avg_sentence_length_chars": round(self._characters / max(total, 1), 2),
            "total_characters": self._characters,
            "diacritic_characters_count": self._marks,
            "unique_words": self._sets.execute("SELECT count(*) FROM words").fetchone()[0],
            "marks_per_100_letters": mark_density(self._marks, self._letters),
        }

    def finish(self, stats: dict[str, Any], attribution: str = "") -> dict[str, Any]:
        """Add the counts of what was dropped to `stats`, and write them. An empty corpus is refused."""
        stats = stats | {"dropped": dict(sorted((+self.dropped).items()))}
        if not self.pairs.total():
            counts = ", ".join(f"{reason} {count}" for reason, count in (+self.dropped).most_common(4))
            cause = f"everything was dropped ({counts})" if counts else "the input holds no text"
            raise InputError(f"{cause}: check the input, the language and the limits on length")
        if attribution:
            stats["attribution"] = attribution
            (self.draft / ATTRIBUTION).write_bytes(attribution.encode() + b"\n")
        (self.draft / STATS).write_bytes(json.dumps(stats, ensure_ascii=False, indent=1).encode() + b"\n")
        return stats


def check_destination(folder: Path, inputs: Iterable[Path] = ()) -> None:
    """Only an earlier corpus may be replaced, and never one that is being read."""
    if folder.is_file():
        raise InputError(f"{folder} is a file: give a folder for the corpus")
    present = [folder / name for name in _OWN_FILES if (folder / name).exists()]
    if present and not ((folder / STATS).is_file() and b'"dropped"' in (folder / STATS).read_bytes()):
        raise InputError(
            f"{present[0]} would be overwritten, and zabar did not write it: give another folder"
        )
    for path in inputs:
        if any(path.samefile(own) for own in present):
            raise InputError(f"{path} is an input and would be overwritten: give another folder")


@contextmanager
def new_corpus(folder: Path, inputs: Iterable[Path]) -> Iterator[Output]:
    """The files reach `folder` only once the block ends without an error."""
    check_destination(folder, inputs)
    with scratch_beside(folder) as draft:
        with ExitStack() as files:
            yield Output(draft, files)
        folder.mkdir(exist_ok=True)
        for name in _OWN_FILES:
            if (draft / name).exists():
                (draft / name).replace(folder / name)
            else:
                (folder / name).unlink(missing_ok=True)


@contextmanager
def scratch_beside(folder: Path) -> Iterator[Path]:
    """A temporary folder on the disk that is to hold the corpus, as the system's own is often small."""
    home = folder if folder.is_dir() else folder.parent
    home.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".zabar-prepare-", dir=home) as scratch:
        yield Path(scratch)
