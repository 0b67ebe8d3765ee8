"""From a MediaWiki dump to sentence pairs."""

import importlib
from collections import Counter
from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from zabar.batch.workers import local_workers
from zabar.corpus.cleaning import Pair, make_pair, standardize
from zabar.corpus.dump import Dump
from zabar.corpus.output import Output, new_corpus, words_of
from zabar.corpus.sentences import SentenceFilter, split_sentences
from zabar.corpus.wikitext import paragraphs
from zabar.errors import InputError
from zabar.files import COMPRESSIONS
from zabar.text.orthography import Orthography

_JOB_CHARACTERS = 1 << 18
_VALIDATION_SHARE = 0.1


class _Job(NamedTuple):
    articles: list[str]
    hidden_namespaces: frozenset[str]


class _Cleaned(NamedTuple):
    articles: list[list[Pair]]
    dropped: Counter[str]
    words: set[str]


def _article_pairs(
    text: str, hidden: frozenset[str], rules: SentenceFilter, dropped: Counter[str]
) -> Iterator[Pair]:
    orthography = rules.orthography
    for paragraph in paragraphs(text, hidden, dropped):
        paragraph = standardize(paragraph, orthography)
        for sentence in split_sentences(paragraph, orthography):
            if not (fault := rules.fault_of_form(sentence)):
                pair = make_pair(sentence, orthography)
                fault = rules.fault_of_language(pair, paragraph)
            if fault:
                dropped[fault] += 1
            else:
                yield pair


@lru_cache(1)
def _filter(orthography_source: str, min_chars: int, max_chars: int) -> SentenceFilter:
    """Built once in each worker, where it keeps its caches from job to job."""
    return SentenceFilter(Orthography(orthography_source), min_chars, max_chars)


def _clean(settings: tuple[str, int, int], job: _Job) -> _Cleaned:
    rules = _filter(*settings)
    dropped: Counter[str] = Counter()
    articles = [list(_article_pairs(text, job.hidden_namespaces, rules, dropped)) for text in job.articles]
    return _Cleaned(articles, dropped, words_of((p for pairs in articles for p in pairs), rules.orthography))


def _jobs(dump: Dump, dropped: Counter[str]) -> Iterator[_Job]:
    articles: list[str] = []
    size = 0
    for page in dump.pages():
        if not page.is_article or page.is_redirect:
            dropped["redirect" if page.is_article else "other_namespace"] += 1
            continue
        articles.append(page.text)
        size += len(page.text) + 1
        if size >= _JOB_CHARACTERS:
            yield _Job(articles, dump.hidden_namespaces)
            articles, size = [], 0
    yield _Job(articles, dump.hidden_namespaces)


def _split_for(sentences: int, output: Output) -> str:
    """An article goes to validation when that is short of its share and the article would not swamp it.

    Unlike a hash, this keeps the shares even in a small dump. The slack grows with the corpus, so that
    long articles soon have the same chance as short ones.
    """
    total = output.pairs.total() + sentences
    lacking = _VALIDATION_SHARE * total - output.pairs["val"]
    slack = total / 500
    is_short = lacking > _VALIDATION_SHARE * sentences
    return "val" if is_short and sentences / 2 <= lacking + slack else "train"


def _attribution(dump: Dump, name: str) -> str:
    site = dump.site.get("sitename") or "Wikipedia"
    host = urlsplit(dump.site.get("base", "")).hostname
    origin = f"{site} (https://{host}/)" if host else site
    return (
        f"Sentences from {origin}, written by its contributors, who are listed in each article's history. "
        f"Taken from the dump {name}, with the markup removed and a stripped copy added. Wikipedia's text is "
        "under CC BY-SA 4.0 (https://creativecommons.org/licenses/by-sa/4.0/), and so is this corpus."
    )


def prepare_wikipedia(
    path: Path,
    orthography: Orthography,
    folder: Path,
    *,
    min_chars: int = 50,
    max_chars: int = 2000,
    workers: int | None = None,
    progress: Callable[[int], object] = lambda size: None,
) -> dict[str, Any]:
    """Write the corpus and return its stats. `progress` is told of each further number of bytes read.

    After a fault in the dump the pairs so far are kept, with `partial` and `fault` set in the stats.
    """
    clean = partial(_clean, (orthography.source, min_chars, max_chars))
    with path.open("rb") as file, new_corpus(folder, [path]) as output, local_workers(workers) as pool:
        # Unpacked here, since only the position in the packed file tells how much is left.
        packing = COMPRESSIONS.get(path.suffix.lower())
        dump = Dump(importlib.import_module(packing).open(file) if packing else file)
        output.table("train")
        output.table("val")
        articles = position = 0
        for _, cleaned in pool.run((None, partial(clean, job)) for job in _jobs(dump, output.dropped)):
            assert cleaned
            output.dropped.update(cleaned.dropped)
            output.add_words(cleaned.words)
            for pairs in cleaned.articles:
                new = [pair for pair in pairs if output.is_new(pair.key)]
                output.dropped["duplicate"] += len(pairs) - len(new)
                split = _split_for(len(new), output)
                articles += bool(new)
                for pair in new:
                    output.add(split, pair)
            if file.seekable():
                progress(file.tell() - position)
                position = file.tell()
        if dump.fault and not articles:
            raise InputError(
                f"{path.name}: {dump.fault}; no pair was made, so give a whole MediaWiki XML dump"
            )
        stats = output.sentence_stats() | {"articles": articles, "language": orthography.code}
        stats |= {"partial": bool(dump.fault)} | ({"fault": dump.fault} if dump.fault else {})
        return output.finish(stats, _attribution(dump, path.name))
