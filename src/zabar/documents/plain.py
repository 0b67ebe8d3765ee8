"""Plain text: all is prose but the protected spans."""

from collections.abc import Iterable, Iterator

from zabar.documents.job import Job
from zabar.text.lines import blocks_of_stream


def convert(job: Job, chunks: Iterable[str]) -> Iterator[tuple[str, str]]:
    for block in blocks_of_stream(chunks):
        yield block, job.editor(block)
