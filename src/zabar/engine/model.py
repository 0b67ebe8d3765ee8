"""A loaded model: everything between a back end's lattice and the user's text."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate
from typing import Any, Unpack

import numpy as np

from zabar.engine.analysis import Alternative, Analysis, Word
from zabar.engine.calibration import ALONE, Calibration, calibrated
from zabar.engine.dictionary import Dictionary
from zabar.engine.evidence import limit_marks, weigh_typed_marks
from zabar.engine.gaps import rewrite_gaps
from zabar.engine.lattice import Backend, Lattice, Proposal
from zabar.engine.options import Options, Settings
from zabar.text.edits import Edit
from zabar.text.lines import BLOCK_SIZE, LINE_BREAKS, blocks
from zabar.text.orthography import Orthography, Task
from zabar.text.passage import Passage, split_passage


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """Restores or transliterates text. Get one from `zabar.load`; it is thread-safe and picklable."""

    backend: Backend
    calibration: Calibration = field(default_factory=dict)
    settings: Settings = field(default_factory=Settings)
    fingerprint: str = ""
    """Differs between models whose files differ."""
    reopen: Callable[[], "Model"] | None = None
    """Loads the same model again; a pickle holds this in place of the weights."""

    @property
    def orthography(self) -> Orthography:
        return self.backend.orthography

    @property
    def task(self) -> Task:
        return self.orthography.task

    def with_options(self, **options: Unpack[Options]) -> "Model":
        """The same model with other options. It shares weights and caches, so it costs next to nothing."""
        return replace(self, settings=self.settings.updated(self.orthography, options)) if options else self

    def __call__(self, text: str) -> str:
        return "".join(["".join(self._convert(block)[2]) for block in blocks(text)])

    def stream(self, lines: Iterable[str]) -> Iterator[str]:
        """One result for each item, as a call would give it. Reads ahead by a block, for speed."""
        batch: list[str] = []
        size = 0
        for line in lines:
            batch.append(line)
            size += len(line) + 1
            if size >= BLOCK_SIZE // 2:
                yield from self._convert_all(batch)
                batch, size = [], 0
        yield from self._convert_all(batch)

    def edits(self, text: str) -> list[Edit]:
        """The changes that a call would make, in order."""
        edits: list[Edit] = []
        position = 0
        for block in blocks(text):
            passage, _, written = self._convert(block)
            for old, new in zip(passage.parts, written, strict=True):
                if old != new:
                    edits.append(Edit(position, position + len(old), new))
                position += len(old)
        return edits

    def analyze(self, text: str) -> Analysis:
        """The result, with each word's offsets, alternatives, confidence and source."""
        words: list[Word] = []
        output: list[str] = []
        starts = output_starts = [0]
        for block in blocks(text):
            passage, lattice, written = self._convert(block)
            starts = list(accumulate(map(len, passage.parts), initial=starts[-1]))
            output_starts = list(accumulate(map(len, written), initial=output_starts[-1]))
            output += written
            weighed = zip(lattice.proposals, self._weighed(passage, lattice), strict=True)
            for part, (proposal, alternatives) in zip(range(1, len(written), 2), weighed, strict=True):
                if proposal.sources:
                    source = proposal.sources[proposal.forms.index(alternatives[0].text)]
                    confidence = next((p for form, p in alternatives if form == written[part]), 0.0)
                    typed = starts[part], starts[part + 1], passage.parts[part]
                    result = written[part], output_starts[part], output_starts[part + 1]
                    words.append(Word(*typed, *result, confidence, source, alternatives))
        return Analysis("".join(output), tuple(words))

    def _weighed(self, passage: Passage, lattice: Lattice) -> Iterator[tuple[Alternative, ...]]:
        """Each token's forms with calibrated confidences, the likeliest first."""
        edges = [True, *(token in LINE_BREAKS for token in passage.tokens), True]
        for at, (proposal, row) in enumerate(zip(lattice.proposals, lattice.rows(), strict=True)):
            own = edges[at] and edges[at + 2] and proposal.group + ALONE in self.calibration
            yield self._alternatives(proposal, row, self.calibration.get(proposal.group + ALONE * own))

    @staticmethod
    def _alternatives(
        proposal: Proposal, row: list[float], curve: Sequence[float] | None
    ) -> tuple[Alternative, ...]:
        top = max(row)
        confidence = calibrated(top, curve)
        if len(row) == 1:
            return (Alternative(proposal.forms[0], round(confidence, 4)),)
        # The others share what is left, but never overtake the first or gain more than it lost.
        scale = min(confidence / top, (1 - confidence) / max(1 - top, 1e-9))
        first, *others = sorted(zip(proposal.forms, row, strict=True), key=lambda pair: -pair[1])
        rest = (Alternative(form, round(probability * scale, 4)) for form, probability in others)
        return Alternative(first[0], round(confidence, 4)), *rest

    def _convert_all(self, texts: list[str]) -> Iterator[str]:
        lines = iter(self("\n".join(texts)).split("\n"))
        for text in texts:
            yield "\n".join([next(lines) for _ in range(text.count("\n") + 1)])

    def _convert(self, block: str) -> tuple[Passage, Lattice, list[str]]:
        """The block's parts, their lattice, and the parts as they are to be written."""
        passage = split_passage(block, self.orthography.word_pattern)
        lattice = self._lattice(block, passage)
        chosen = self._choose(passage, lattice)
        written = passage.parts.copy()
        written[1::2] = chosen
        if self.task == "transliterate":
            rewrite_gaps(
                self.orthography,
                passage.parts,
                written,
                lattice.proposals,
                self.backend.joins,
                punctuation=not self.settings.keep_punctuation,
                digits=self.settings.native_digits,
            )
        return passage, lattice, written

    def _lattice(self, block: str, passage: Passage) -> Lattice:
        orthography, settings = self.orthography, self.settings
        lattice = self.backend.read(passage)
        if (
            self.task == "restore"
            and len(lattice.doubtful)
            and (settings.none_bias or orthography.has_marks(block))
        ):
            weigh_typed_marks(orthography, passage.tokens, lattice, settings.none_bias)
        if settings.dictionary:
            _follow_dictionary(settings.dictionary, passage.tokens, lattice)
        if settings.only is not None:
            lattice = limit_marks(orthography, passage.tokens, lattice, settings.only)
        return lattice

    def _choose(self, passage: Passage, lattice: Lattice) -> list[str]:
        proposals = lattice.proposals
        if floor := self.settings.min_confidence:
            best = (alternatives[0] for alternatives in self._weighed(passage, lattice))
            return [
                form if sure >= floor else typed
                for typed, (form, sure) in zip(passage.tokens, best, strict=True)
            ]
        chosen = [proposal.forms[0] for proposal in proposals]
        for index, form in zip(
            lattice.doubtful.tolist(), lattice.probabilities.argmax(1).tolist(), strict=True
        ):
            if form:
                chosen[index] = proposals[index].forms[form]
        return chosen

    def __repr__(self) -> str:
        return f"<zabar.Model: {self.task} {self.orthography.name}>"

    def __reduce__(self) -> tuple[Any, ...]:
        if self.reopen is None:
            return Model, (self.backend, self.calibration, self.settings, self.fingerprint)
        return _reopened, (self.reopen, self.settings)


def _reopened(reopen: Callable[[], Model], settings: Settings) -> Model:
    return replace(reopen(), settings=settings)


def _follow_dictionary(dictionary: Dictionary, tokens: list[str], lattice: Lattice) -> None:
    spellings = {token: dictionary.spelling_of(token) for token in set(tokens)}
    listed = [index for index, token in enumerate(tokens) if spellings[token] is not None]
    for index in listed:
        lattice.proposals[index] = Proposal((spellings[tokens[index]] or "",), ("user",), "user")
    still_doubtful = ~np.isin(lattice.doubtful, listed)
    lattice.doubtful, lattice.probabilities = (
        lattice.doubtful[still_doubtful],
        lattice.probabilities[still_doubtful],
    )
