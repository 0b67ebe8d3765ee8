"""From marked text, or tables of pairs, to a corpus: the steps of the Koshur Diacritizer's pipeline."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, islice
from pathlib import Path
from typing import Any

from zabar.batch.shards import known_format
from zabar.corpus.cleaning import Pair, digest, make_pair, standardize
from zabar.corpus.columns import every_text, is_table, lines_up, read_columns
from zabar.corpus.marking import UsualMarks
from zabar.corpus.output import ATTRIBUTION, SPLITS, Output, mark_density, new_corpus, words_of
from zabar.corpus.sentences import split_sentences
from zabar.documents.formats import ending_of
from zabar.errors import InputError
from zabar.files import read_lines
from zabar.text.orthography import Orthography

_LINES_AT_ONCE = 2000


@dataclass(frozen=True)
class Rules:
    paired: bool = False
    """The files hold the bare text too, and rows whose two sides differ are dropped."""
    min_chars: int = 1
    max_chars: int = 200
    shares: tuple[float, ...] = (90, 5, 5)
    """Of train, val and test."""
    seed: int = 0
    drop_partly_marked: bool = False
    exclude: Sequence[Path] = ()
    target_column: str | None = None
    input_column: str | None = None
    encoding: str | None = None

    def split_of(self, key: bytes) -> str:
        position = int.from_bytes(digest(f"{self.seed} {key.hex()}")[:6]) / 256**6 * sum(self.shares)
        return next(
            split for split, end in zip(SPLITS, accumulate(self.shares), strict=False) if position < end
        )


def _keys(line: str, orthography: Orthography) -> set[bytes]:
    """Of a line in standard form, and of each sentence in it."""
    parts = {line, *split_sentences(line, orthography)}
    return {make_pair(part, orthography).key for part in parts if any(map(str.isalpha, part))}


def _excluded_keys(path: Path, orthography: Orthography) -> set[bytes]:
    texts = (standardize(text, orthography) for text in every_text(path, orthography))
    if keys := {key for text in texts for key in _keys(text, orthography)}:
        return keys
    raise InputError(f"{path.name} holds no sentence to exclude: check the file")


class _Source:
    """One reading of a file, with the counts of what became of its rows."""

    def __init__(
        self, path: Path, orthography: Orthography, rules: Rules, progress: Callable[[int], object]
    ) -> None:
        self.path, self.orthography, self.rules, self.progress = path, orthography, rules, progress
        self.columns: dict[str, str] = {}
        self.counts: Counter[str] = Counter()
        self.dropped: Counter[str] = Counter()

    def _rows(self) -> Iterator[list[object]]:
        rules = self.rules
        if known_format(self.path) in ("html", "srt", "vtt", "docx") or ending_of(self.path.name) == ".xml":
            raise InputError(f"{self.path.name} is full of markup: save it as plain text")
        if not rules.paired and not is_table(self.path):
            return ([line] for line in read_lines(self.path, rules.encoding) if line.strip())
        self.columns, rows = read_columns(
            self.path,
            self.orthography,
            paired=rules.paired,
            marked=rules.target_column,
            bare=rules.input_column,
            encoding=rules.encoding,
        )
        return rows

    def _pairs_of(self, marked: str, typed: str | None = None) -> list[Pair]:
        orthography = self.orthography
        if typed is None and len(marked) > self.rules.max_chars:
            return [make_pair(sentence, orthography) for sentence in split_sentences(marked, orthography)]
        pair = make_pair(marked, orthography)
        return [pair._replace(bare=typed) if typed and orthography.task == "transliterate" else pair]

    def _fault(self, pair: Pair) -> str | None:
        if not self.orthography.native_word_pattern.search(pair.marked):
            return "no_words"
        if "\N{REPLACEMENT CHARACTER}" in pair.marked:
            return "damaged_characters"
        if len(pair.marked) < self.rules.min_chars:
            return "too_short"
        return "too_long" if len(pair.marked) > self.rules.max_chars else None

    def sound_pairs(self) -> Iterator[Pair]:
        for row in self._rows():
            self.counts["rows"] += 1
            self.progress(1)
            texts = [standardize(cell, self.orthography) for cell in row if isinstance(cell, str)]
            if len(texts) < len(row) or not all(texts):
                self.dropped["malformed" if len(texts) < len(row) else "empty"] += 1
            elif self.rules.paired and not lines_up(texts[1], texts[0], self.orthography):
                self.dropped["misaligned"] += 1
            else:
                for pair in self._pairs_of(*texts):
                    if fault := self._fault(pair):
                        self.dropped[fault] += 1
                    else:
                        yield pair

    def kept_pairs(self, excluded: set[bytes], usual: UsualMarks | None, output: Output) -> Iterator[Pair]:
        for pair in self.sound_pairs():
            if excluded and not excluded.isdisjoint(_keys(pair.marked, self.orthography)):
                self.dropped["excluded"] += 1
            elif usual and usual.is_partly_marked(pair):
                self.dropped["partly_marked"] += 1
            elif not output.is_new(digest(f"{pair.bare}\t{pair.marked}")):
                self.dropped["duplicate"] += 1
            else:
                self.counts.update(pairs=1, marks=pair.marks, letters=pair.letters)
                yield pair

    def stats(self) -> dict[str, Any]:
        return {
            "file": self.path.name,
            **({"columns": self.columns} if self.columns else {}),
            "rows": self.counts["rows"],
            "pairs": self.counts["pairs"],
            "marks_per_100_letters": mark_density(self.counts["marks"], self.counts["letters"]),
            "dropped": dict(sorted(self.dropped.items())),
        }


def _usual_marks(sources: Iterable[_Source], orthography: Orthography) -> UsualMarks:
    usual = UsualMarks(orthography)
    for source in sources:
        for pair in source.sound_pairs():
            usual.learn(pair)
    return usual


def prepare_pairs(
    paths: Sequence[Path],
    orthography: Orthography,
    folder: Path,
    rules: Rules,
    progress: Callable[[int], object] = lambda rows: None,
) -> dict[str, Any]:
    """Write the corpus and return its stats. `progress` is told of each further row."""
    if rules.drop_partly_marked and orthography.task != "restore":
        raise InputError(f"{orthography.name} is transliterated, not marked: leave out --drop-partly-marked")
    with new_corpus(folder, [*paths, *rules.exclude]) as output:
        excluded = {key for path in rules.exclude for key in _excluded_keys(path, orthography)}
        usual = None
        if rules.drop_partly_marked:
            usual = _usual_marks((_Source(path, orthography, rules, progress) for path in paths), orthography)
        for split, share in zip(SPLITS, rules.shares, strict=False):
            if share:
                output.table(split)
        sources = [_Source(path, orthography, rules, progress) for path in paths]
        for source in sources:
            kept = source.kept_pairs(excluded, usual, output)
            while pairs := list(islice(kept, _LINES_AT_ONCE)):
                output.add_words(words_of(pairs, orthography))
                for pair in pairs:
                    output.add(rules.split_of(pair.key), pair)
            output.dropped.update(source.dropped)
        stats = output.sentence_stats() | {"language": orthography.code, "seed": rules.seed}
        return output.finish(stats | {"sources": [source.stats() for source in sources]})


def is_source(path: Path, paired: bool = False) -> bool:
    """Whether to read a file that was found in a folder, where a .json file is likely to be metadata."""
    ending = ending_of(path.name)
    is_text = ending == ".txt" and path.name != ATTRIBUTION
    return (is_table(path) and ending != ".json") or (is_text and not paired)
