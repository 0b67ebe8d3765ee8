"""Cuts text into blocks that can be handled apart with the same result as the whole."""

import re
from collections.abc import Iterable, Iterator

LINE_BREAKS = "\n\r\v\f\x1c\x1d\x1e\x85\u2028\u2029"

BLOCK_SIZE = 1 << 16
"""A block ends at its last line break within this size; a longer line is cut at its next space."""
_LONGEST_UNSPACED_RUN = 1 << 20

_SPACE = re.compile(r"\s")


def _last_line_end(text: str, start: int, end: int) -> int:
    return max(text.rfind(line_break, start, end) for line_break in LINE_BREAKS) + 1


def _block_end(text: str, start: int) -> int | None:
    """Where the block at `start` ends, or None if more text is needed to tell."""
    limit = start + BLOCK_SIZE
    if line_end := _last_line_end(text, start, limit):
        return line_end
    if space := _SPACE.search(text, limit, limit + _LONGEST_UNSPACED_RUN):
        return space.end()
    return limit + _LONGEST_UNSPACED_RUN if len(text) >= limit + _LONGEST_UNSPACED_RUN else None


def blocks(text: str) -> Iterator[str]:
    """`text` in pieces of bounded size. Where a long line is cut depends on that line alone."""
    start = 0
    while len(text) - start > BLOCK_SIZE and (end := _block_end(text, start)):
        yield text[start:end]
        start = end
    if start < len(text):
        yield text[start:]


def blocks_of_stream(chunks: Iterable[str]) -> Iterator[str]:
    """Regroup text that arrives in arbitrary chunks into blocks, each as soon as it is complete."""
    pending = ""
    for chunk in chunks:
        pending += chunk
        start = 0
        while end := _block_end(pending, start):
            yield pending[start:end]
            start = end
        pending = pending[start:]
    if pending:
        yield pending
