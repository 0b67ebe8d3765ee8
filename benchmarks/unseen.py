"""Transliteration of distinct words that were not in training: the inputs of Dakshina's test lexicon."""

from collections.abc import Iterator

import zabar
from benchmarks import peers
from benchmarks.harness import Bench, Row, cpu_seconds
from zabar.evaluation import read_gold


def _language(bench: Bench, language: str) -> Iterator[Row]:
    model = zabar.load(language)
    gold = read_gold(peers.lexicon_path(bench, language, "test"), model.orthography)
    words = [example.typed for example in gold.examples]
    rival = peers.phonetisaurus(bench, language, words) if language == "ur" else None
    if rival:
        yield rival
    seconds = cpu_seconds(lambda: list(model.stream(words)))
    yield Row(f"{language}: stream, {len(words):,} distinct words", len(words) / seconds, "words/s", rival)
    model, few = zabar.load(language), words[::10]
    seconds = cpu_seconds(lambda: list(map(model, few)))
    yield Row(f"{language}: a call per word", len(few) / seconds, "words/s", rival)


def run(bench: Bench) -> Iterator[Row]:
    for language in bench.languages:
        if peers.lexicon_path(bench, language, "test").exists():
            yield from _language(bench, language)
