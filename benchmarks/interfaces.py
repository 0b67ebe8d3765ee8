"""Each language through each interface. Every figure starts from a newly loaded model, with empty caches."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

import zabar
from benchmarks import peers
from benchmarks.harness import Bench, Row, converter, cpu_seconds, run_command, speed

_LARGE = {"sk": 6_000_000, "ks": 1_500_000}
_UNSEEN = {"sk": 1_000_000, "ks": 600_000}
_USUAL = 800_000
_BY_SENTENCE = 200_000


def _seconds(language: str, work: Callable[[zabar.Model], object]) -> float:
    return cpu_seconds(partial(work, zabar.load(language)))


def _beside(row: Row, rivals: Sequence[Row]) -> list[Row]:
    return [row._replace(against=rival) for rival in rivals] or [row]


def _language(bench: Bench, language: str) -> Iterator[Row]:
    few = bench.lines(language, _BY_SENTENCE)
    yield from (rivals := peers.by_sentence(bench, language))
    seconds = _seconds(language, lambda model: list(map(model, few)))
    yield from _beside(speed(f"{language}: a call per sentence", few, seconds), rivals)
    seconds = _seconds(language, lambda model: list(map(model.analyze, few)))
    yield speed(f"{language}: analyze per sentence", few, seconds)

    lines = bench.lines(language, _LARGE.get(language, _USUAL))
    path = bench.file("large.txt", lines)
    yield from (rivals := peers.in_bulk(bench, language))
    seconds = _seconds(language, lambda model: list(model.stream(lines)))
    yield from _beside(speed(f"{language}: stream, {len(lines):,} lines", lines, seconds), rivals)
    yield Row(f"{language}: stream", sum(len(line.split()) for line in lines) / seconds, "words/s")
    if language in _LARGE:
        # The large input runs on into training text, all of whose words the lexicon has.
        unseen = bench.lines(language, _UNSEEN[language])
        seconds = _seconds(language, lambda model: list(model.stream(unseen)))
        yield from _beside(speed(f"{language}: stream, test and dev text only", unseen, seconds), rivals)
    on_file = run_command(*converter(language), path)
    on_pipe = run_command(*converter(language), piped=path.read_bytes())
    for name, usage in ("file", on_file), ("pipe", on_pipe):
        yield from _beside(
            speed(f"{language}: command on a {name}, with its start", lines, usage.cpu_seconds), rivals
        )
    yield Row(f"{language}: command, peak memory", max(on_file.peak_megabytes, on_pipe.peak_megabytes), "MB")


def run(bench: Bench) -> Iterator[Row]:
    for language in bench.languages:
        yield from _language(bench, language)
