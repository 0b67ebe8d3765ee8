"""From the Dakshina data set (Roark et al. 2020), in its own layout, to word and sentence pairs."""

import lzma
import shutil
import tarfile
import zlib
from collections import Counter
from collections.abc import Iterable
from itertools import combinations
from pathlib import Path, PurePosixPath
from typing import Any

from zabar.corpus.cleaning import tidy
from zabar.corpus.output import Output, new_corpus
from zabar.corpus.readers import roman_twin, sentence_pairs, word_pairs
from zabar.errors import InputError
from zabar.text.orthography import Orthography

_ATTRIBUTION = (
    "From the Dakshina data set (Roark et al. 2020, https://github.com/google-research-datasets/dakshina), "
    "rearranged. It is licensed under CC BY-SA 4.0 (https://creativecommons.org/licenses/by-sa/4.0/), "
    "and so is this corpus."
)
_THEIR_SPLITS = {"train": "train", "val": "dev", "test": "test"}


def _unpack(archive: Path, names: Iterable[str], folder: Path) -> None:
    """Copy out the files of these names in one pass. The archive's own paths are never used."""
    wanted = set(names)
    try:
        with tarfile.open(archive, "r|*") as members:
            for member in members:
                name = PurePosixPath(member.name).name
                if name in wanted and member.isfile() and (content := members.extractfile(member)):
                    with (folder / name).open("wb") as file:
                        shutil.copyfileobj(content, file)
                    wanted.remove(name)
                    if not wanted:
                        return
    except (tarfile.TarError, EOFError, zlib.error, lzma.LZMAError) as error:
        raise InputError(
            f"{archive} is no whole tar file ({error}): give Dakshina's tar or folder"
        ) from error


def _write_words(path: Path, split: str, orthography: Orthography, output: Output) -> set[str]:
    """Returns the native words."""
    counts: Counter[tuple[str, str]] = Counter()
    for roman, native, weight in word_pairs(path, orthography):
        if (roman, native) in counts:
            output.dropped["duplicate"] += 1
        counts[roman, native] += weight
    if not counts:
        raise InputError(f"{path.name} holds no words: use Dakshina's unchanged files")
    rows = (f"{roman}\t{native}\t{count}\n" for (roman, native), count in counts.items())
    output.table(split, "input\ttarget\tcount").writelines(rows)
    output.pairs[split] = len(counts)
    return {native for _, native in counts}


def _write_sentences(path: Path, split: str, output: Output) -> int:
    pairs = [(tidy(roman), tidy(native)) for roman, native in sentence_pairs(path)]
    rows = [f"{roman}\t{native}\n" for roman, native in pairs if roman and native]
    output.dropped["empty"] += len(pairs) - len(rows)
    output.table(f"{split}-sentences").writelines(rows)
    return len(rows)


def _check_apart(words: dict[str, set[str]]) -> None:
    for one, other in combinations(words, 2):
        if shared := words[one] & words[other]:
            raise InputError(
                f"the {_THEIR_SPLITS[one]} and {_THEIR_SPLITS[other]} lexicons share {len(shared)} native "
                f"word(s), such as {min(shared)}, which would inflate scores: use Dakshina's unchanged files"
            )


def prepare_dakshina(source: Path, orthography: Orthography, folder: Path) -> dict[str, Any]:
    """Write the corpus and return its stats. `source` is the tar file, or any folder above the files."""
    code = orthography.code
    if orthography.task != "transliterate":
        raise InputError(
            f"{orthography.name} is not typed in Roman letters: give a language such as ur or hi"
        )
    lexicons = {split: f"{code}.translit.sampled.{theirs}.tsv" for split, theirs in _THEIR_SPLITS.items()}
    sentences = {s: f"{code}.romanized.rejoined.{_THEIR_SPLITS[s]}.native.txt" for s in ("val", "test")}
    with new_corpus(folder, [source]) as output:
        root = source if source.is_dir() else output.draft
        if root != source:
            twins = (roman_twin(Path(name)).name for name in sentences.values())
            _unpack(source, [*lexicons.values(), *sentences.values(), *twins], root)
        found = {path.name: path for path in sorted(root.rglob(f"{code}.*"))}
        if missing := [name for name in lexicons.values() if name not in found]:
            raise InputError(f"{source} holds no {missing[0]}: give Dakshina's tar or folder, and check -l")
        words = {s: _write_words(found[name], s, orthography, output) for s, name in lexicons.items()}
        _check_apart(words)
        trained = set(map(orthography.skeleton, words["train"]))
        stats: dict[str, Any] = {"language": code, "total_word_pairs": output.pairs.total()}
        for split in lexicons:
            stats |= {f"{split}_pairs": output.pairs[split], f"{split}_native_words": len(words[split])}
        for split, name in sentences.items():
            respelled = sum(orthography.skeleton(word) in trained for word in words[split])
            stats[f"{split}_words_in_train_with_other_marks"] = respelled
            if name in found:
                stats[f"{split}_sentences"] = _write_sentences(found[name], split, output)
        return output.finish(stats, _ATTRIBUTION)
