"""Joins a back end with a lexicon of words, and of words after their left neighbour."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from zabar.engine.lattice import Backend, Lattice, Proposal
from zabar.engine.lexicon import Lexicon
from zabar.engine.patterns import marks_at, pattern_of
from zabar.errors import InputError
from zabar.pretrained.lines import Window, agrees, as_input, letters_of, or_as_typed, select
from zabar.text.orthography import Orthography
from zabar.text.passage import Passage, is_word

MODES = ("lexicon", "model", "known", "changed")
LEXICON = "lexicon.marisa"

LookUp = Callable[[str, str], str | None]
"""From the word before (or an empty string) and a word, the lexicon's form of the word if it has one."""

_LEAST_PAIR_COUNT = 2


def check_mode(mode: str) -> None:
    if mode not in MODES:
        raise InputError(f"there is no merge mode {mode!r}: choose from {', '.join(MODES)}")


@dataclass(frozen=True)
class NeighbourLexicon:
    """Each word's most frequent marks; and where a left neighbour makes others more frequent, those."""

    orthography: Orthography
    learned: frozenset[str]
    entries: Lexicon

    @classmethod
    def count(
        cls, orthography: Orthography, learned: frozenset[str], lines: Iterable[Window]
    ) -> "NeighbourLexicon":
        counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
        for line in lines:
            left, bare = "", as_input(orthography, line.letters, learned)
            for _, start, end in line.words:
                key = "".join(bare[start:end]).lower()
                pattern = pattern_of([select(marks, learned) for _, marks in line.letters[start:end]])
                counts[key][pattern] += 1
                counts[f"{left} {key}"][pattern] += 1
                left = key
        best = {key: patterns.most_common(1)[0] for key, patterns in counts.items()}
        rows = []
        for key, (pattern, count) in best.items():
            usual = best[key.rpartition(" ")[2]][0]
            if " " not in key or count >= max(_LEAST_PAIR_COUNT, counts[key][usual] + 1):
                rows.append((key, (pattern, "")))
        return cls(orthography, learned, Lexicon.build(rows, 0))

    @classmethod
    def open(cls, orthography: Orthography, learned: frozenset[str], folder: Path) -> "NeighbourLexicon":
        return cls(orthography, learned, Lexicon.open(folder / LEXICON, 0))

    def save(self, folder: Path) -> None:
        self.entries.trie.save(str(folder / LEXICON))

    def __call__(self, left: str, word: str) -> str | None:
        letters, key = letters_of(self.orthography, word), self._key(word)
        for pattern, _ in self.entries.entries(f"{self._key(left)} {key}") + self.entries.entries(key):
            marks = [marks_at(pattern).get(position, "") for position in range(len(letters))]
            if all(map(agrees, (select(typed, self.learned) for _, typed in letters), marks)):
                return self.orthography.add_marks(word, marks)
        return None

    def _key(self, word: str) -> str:
        return "".join(as_input(self.orthography, letters_of(self.orthography, word), self.learned)).lower()


class Merged:
    """`known`: the lexicon wins wherever it has the word. `changed`: only where it adds a mark.

    `lexicon` and `model` use one of the two alone.
    """

    joins: frozenset[str] = frozenset()

    def __init__(self, backend: Backend, look_up: LookUp, mode: str) -> None:
        check_mode(mode)
        self.orthography, self.backend = backend.orthography, backend
        self._look_up, self._mode = look_up, mode

    @property
    def rejected(self) -> int | None:
        """How many lines the back end's guard has given back, if it has one."""
        return getattr(self.backend, "rejected", None)

    def read(self, passage: Passage) -> Lattice:
        if self._mode == "model":
            return self.backend.read(passage)
        tokens, left = passage.tokens, ""
        alone = self._mode == "lexicon"
        lattice = (
            Lattice.from_rows([Proposal((t,)) for t in tokens], []) if alone else self.backend.read(passage)
        )
        proposals, rows = lattice.proposals, lattice.rows()
        for index, token in enumerate(tokens):
            if not is_word(token, self.orthography.word_pattern):
                left = ""
                continue
            form = self._look_up(left, token)
            if alone or (form is not None and (self._mode == "known" or form != token)):
                forms = or_as_typed(token, {form: 1.0} if form else {})
                group = "lexicon" if form else "unknown"
                proposals[index] = Proposal(tuple(forms), tuple("lexicon" for _ in forms), group)
                rows[index] = list(forms.values())
            left = token
        return Lattice.from_rows(proposals, rows)
