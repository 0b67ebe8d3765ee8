"""What a system wrote for each example: by running a model, or from a file of predictions."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import replace

from zabar.engine.analysis import Analysis
from zabar.engine.model import Model

_LINES_AT_ONCE = 256


def analyses(model: Model, texts: Sequence[str]) -> Iterator[Analysis]:
    """`model.analyze` of each text, computed in batches."""
    for first in range(0, len(texts), _LINES_AT_ONCE):
        lines = [text.replace("\n", " ") for text in texts[first : first + _LINES_AT_ONCE]]
        batch = model.analyze("\n".join(lines))
        starts = [word.start for word in batch.words]
        start = output_start = 0
        for line, output in zip(lines, batch.text.split("\n"), strict=True):
            words = (
                replace(
                    word,
                    start=word.start - start,
                    end=word.end - start,
                    output_start=word.output_start - output_start,
                    output_end=word.output_end - output_start,
                )
                for word in batch.words[bisect_left(starts, start) : bisect_left(starts, start + len(line))]
            )
            yield Analysis(output, tuple(words))
            start += len(line) + 1
            output_start += len(output) + 1
