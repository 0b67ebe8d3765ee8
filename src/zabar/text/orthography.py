"""A language's letters and marks, read from a TOML file, and what can be done to text with them alone."""

import tomllib
import unicodedata
from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, Literal, NamedTuple

import regex

from zabar.errors import InputError

Task = Literal["restore", "transliterate"]

_FOLDER = Path(__file__).with_name("orthographies")
_PRESENTATION_FORMS = "\ufb50-\ufdf2\ufe80-\ufefc"
_PRESENTATION_FORM = regex.compile(f"[{_PRESENTATION_FORMS}]")
_CACHED_CLUSTERS = 8192


class Letter(NamedTuple):
    """One character of normalized text, with its marks as a sorted string of one character each."""

    base: str
    marks: str


def _nfc(text: str) -> str:
    return unicodedata.normalize("NFC", text)


def _in_order(marks: Iterable[str]) -> str:
    return "".join(sorted(set(marks), key=lambda mark: (unicodedata.combining(mark), mark)))


def _expand(cluster: str) -> str:
    return _PRESENTATION_FORM.sub(lambda form: unicodedata.normalize("NFKC", form[0]), cluster)


class Orthography:
    """With `marked_letters`, only those letters are marked ones. Without, any mark may sit on any letter."""

    def __init__(self, source: str) -> None:
        self.source = source
        try:
            self._configure(tomllib.loads(source))
        except (KeyError, TypeError, ValueError, AttributeError, regex.error) as error:
            raise InputError(f"the orthography is malformed ({error!r}): see docs/training.md") from error
        self._letters = lru_cache(_CACHED_CLUSTERS)(self._cluster_letters)
        self._stripped = lru_cache(_CACHED_CLUSTERS)(self._strip_cluster)
        self.mark_letter = lru_cache(_CACHED_CLUSTERS)(self._mark_cluster)
        self._normalized = lru_cache(_CACHED_CLUSTERS)(self._normalize_cluster)
        self.write = lru_cache(_CACHED_CLUSTERS)(self._write_letter)

    def _configure(self, spec: dict[str, Any]) -> None:
        self.code: str = spec["code"]
        self.name: str = spec["name"]
        self.script: str = spec["script"]
        self.direction: str = spec.get("direction", "ltr")
        self.task: Task = "transliterate" if "typed_in" in spec else "restore"
        self.marks: dict[str, str] = spec.get("marks", {})
        self.often_omitted = self.marks_named(spec.get("often_omitted", ()))
        self.disagreement: float = spec.get("disagreement", 0.002)
        self.punctuation: dict[str, str] = spec.get("punctuation", {})
        self.inner_forms: dict[str, str] = spec.get("inner_forms", {})
        self.digits: str = spec.get("digits", "")
        self._style = [(regex.compile(old), new) for old, new in spec.get("style", ())]
        self._forgiven = [(regex.compile(old), new) for old, new in spec.get("forgiven", ())]
        self._look_alikes: dict[str, str] = spec.get("look_alikes", {})
        self._combining_forms = {self.marks[name]: c for name, c in spec.get("combining_forms", {}).items()}
        self._other_marks: str = spec.get("other_marks", "")
        self._ignored: str = spec.get("ignored", "")
        self._fillers: str = spec.get("fillers", "")
        self._all_marks = frozenset(self.marks.values())
        self._listed_only = "marked_letters" in spec

        folds = {c: Letter(base, self.marks[name]) for c, (base, name) in spec.get("folds", {}).items()}
        for letter in spec.get("marked_letters", "").split():
            parts = unicodedata.normalize("NFD", letter)
            folds.setdefault(_nfc(letter), Letter(parts[0], _in_order(parts[1:])))
        capitals = {_nfc(c.upper()): Letter(base.upper(), marks) for c, (base, marks) in folds.items()}
        self._folds = {c: letter for c, letter in capitals.items() if c != letter.base} | folds
        self._composed = {letter: c for c, letter in self._folds.items()}

        trailing = rf"[\p{{M}}{self._fillers}]"
        special = regex.escape("".join([*self._folds, *(c for c in self._look_alikes if len(c) == 1)]))
        special += _PRESENTATION_FORMS
        holding_marks = [
            *self._folds,
            *(c for c, standard in self._look_alikes.items() if len(standard) > len(c)),
        ]
        self._any_mark = regex.compile(
            rf"[\p{{M}}{regex.escape(''.join(holding_marks))}{_PRESENTATION_FORMS}]"
        )
        self._cluster = regex.compile(rf"(?s).{trailing}*")
        self._special_cluster = regex.compile(rf"(?s).{trailing}+|[{special}]|{trailing}")
        self._special_character = regex.compile(rf"[\p{{M}}{self._fillers}{special}]")
        self.word_pattern = word_pattern(spec.get("typed_in", self.script), self.task == "transliterate")
        self.native_word_pattern = word_pattern(self.script, apostrophes=False)

    def __reduce__(self) -> tuple[Any, ...]:
        return Orthography, (self.source,)

    @cached_property
    def markable(self) -> frozenset[str] | None:
        """The bare letters that can carry a mark, or None where any letter can."""
        return frozenset(letter.base for letter in self._composed) if self._listed_only else None

    @property
    def has_styles(self) -> bool:
        """Whether writers differ in ways that the orthography lists."""
        return bool(self._style or self._forgiven)

    def is_plain(self, text: str) -> bool:
        """Whether each character is one bare letter in its standard code point."""
        return text.isascii() or self._special_character.search(text) is None

    def marks_named(self, names: str | Iterable[str]) -> frozenset[str]:
        """The marks with these names, given as a list or separated by commas."""
        listed = names.split(",") if isinstance(names, str) else names
        wanted = [name.strip().lower().replace("-", "_") for name in listed if name.strip()]
        if unknown := [name for name in wanted if name not in self.marks]:
            known = ", ".join(self.marks) or "(it has none)"
            raise InputError(f"{self.name} has no mark named {unknown[0]!r}: choose from {known}")
        return frozenset(self.marks[name] for name in wanted)

    def strip(self, text: str, only: frozenset[str] | None = None) -> str:
        """Drop every mark, or `only` those, and keep each typed base letter. Addresses are stripped too."""
        if text.isascii():
            return text
        return self._special_cluster.sub(lambda cluster: self._stripped(cluster[0], only), text)

    def has_marks(self, text: str) -> bool:
        """A quick check that errs towards yes."""
        return not text.isascii() and self._any_mark.search(text) is not None

    def normalize(self, text: str) -> str:
        """The standard code points for the same letters and marks."""
        if text.isascii():
            return text
        return self._special_cluster.sub(lambda cluster: self._normalized(cluster[0]), text)

    def letters(self, text: str) -> list[Letter]:
        """Every character of the normalized text, spaces included, each with its marks."""
        return [letter for cluster in self._cluster.findall(text) for letter in self._letters(cluster)]

    def skeleton(self, text: str) -> str:
        """The normalized text without marks: equal for all spellings of the same letters."""
        return text if text.isascii() else "".join([letter.base for letter in self.letters(text)])

    def spell(self, letters: Iterable[tuple[str, str]]) -> str:
        """The standard spelling of letters with their marks; the reverse of `letters`."""
        return "".join([self.write(base, marks) for base, marks in letters])

    def in_house_style(self, text: str) -> str:
        """Normalized text, rewritten to the majority's usage where writers differ."""
        return _rewrite(self.normalize(text), self._style)

    def without_style(self, text: str) -> str:
        """Normalized text with every difference of style levelled, for lenient scores."""
        return _rewrite(self.in_house_style(text), self._forgiven)

    def add_marks(self, typed: str, marks: Sequence[str]) -> str:
        """`typed` with more marks, given for each of its `letters`. Nothing typed is changed or lost."""
        written, position = [], 0
        for cluster in self._cluster.findall(typed):
            count = len(self._letters(cluster))
            position += count
            wanted = marks[position - 1] if count else ""
            written.append(self.mark_letter(cluster, wanted) if wanted else cluster)
        return "".join(written)

    def _cluster_letters(self, cluster: str) -> tuple[Letter, ...]:
        text = _nfc("".join(c for c in _expand(cluster) if c not in self._fillers + self._ignored))
        if self._listed_only:
            known = self._folds.get(text)
            return (known,) if known else tuple(Letter(self._look_alikes.get(c, c), "") for c in text)
        letters: list[Letter] = []
        typed_base = ""
        for typed in text:
            if letters and (pair := self._pair_look_alike(typed_base + typed, letters[-1].base + typed)):
                letters[-1] = Letter(pair[0], _in_order(letters[-1].marks + pair[1:]))
                continue
            for c in self._look_alikes.get(typed, typed):
                if c in self._all_marks and unicodedata.combining(c):
                    if letters:
                        letters[-1] = Letter(letters[-1].base, _in_order(letters[-1].marks + c))
                elif c not in self._other_marks:
                    letters.append(self._folds.get(c) or Letter(c, ""))
                    typed_base = typed
        return tuple(letters)

    def _pair_look_alike(self, typed: str, standard: str) -> str | None:
        return self._look_alikes.get(typed) or self._look_alikes.get(standard)

    def _write_letter(self, base: str, marks: str) -> str:
        if whole := self._composed.get(Letter(base, marks)):
            return whole
        for mark in marks:
            if not self._listed_only and (composed := self._composed.get(Letter(base, mark))):
                base, marks = composed, marks.replace(mark, "")
                break
        written = "".join(self._combining_forms.get(mark, mark) for mark in marks)
        return _nfc(base + "".join(filter(unicodedata.combining, written)))

    def _normalize_cluster(self, cluster: str) -> str:
        return self.spell(self._letters(cluster)) + "".join(c for c in cluster if c in self._ignored)

    def _strip_cluster(self, cluster: str, only: frozenset[str] | None) -> str:
        unwanted = self._all_marks if only is None else only
        if self._listed_only:
            letter = self._folds.get(_nfc(cluster))
            if letter is None or unwanted.isdisjoint(letter.marks):
                return cluster
            return self.write(letter.base, "".join(mark for mark in letter.marks if mark not in unwanted))
        if (expanded := _expand(cluster)) != cluster:
            bare = self.strip(expanded[: len(expanded) - len(cluster) + 1], only)
            if not expanded.startswith(bare) or len(bare) + len(cluster) - 1 < len(expanded):
                cluster = bare + cluster[1:]
        return "".join(self._strip_character(c, cluster[0], unwanted, only is None) for c in cluster)

    def _strip_character(self, c: str, base: str, unwanted: frozenset[str], everything: bool) -> str:
        if c in self._other_marks:
            return "" if everything else c
        if c in self._folds:
            return self._folds[c].base if self._folds[c].marks in unwanted else c
        standard = self._look_alikes.get(c, c)
        if not unicodedata.combining(c):
            return standard[0] if standard[1:] in unwanted else c
        # A pair's standard spelling says what the mark stands for here: another mark, or part of the letter.
        pair = self._pair_look_alike(base + c, self._look_alikes.get(base, base)[0] + c)
        return "" if (pair[1:] if pair else standard) in unwanted else c

    def _mark_cluster(self, cluster: str, wanted: str) -> str:
        base, present = self._letters(cluster)[-1]
        new = [mark for mark in wanted if mark not in present]
        if not new:
            return cluster
        if cluster == self.write(base, present):
            marked = self.write(base, _in_order(present + wanted))
        else:
            stem = cluster.rstrip(self._fillers + self._ignored)
            added = "".join(filter(unicodedata.combining, (self._combining_forms.get(m, m) for m in new)))
            marked = stem + added + cluster[len(stem) :]
        # The one place where marks enter a user's text, so the promise is checked here.
        return marked if self.strip(marked) == self.strip(cluster) else cluster


def _rewrite(text: str, rules: list[tuple[regex.Pattern[str], str]]) -> str:
    for pattern, replacement in rules:
        text = pattern.sub(replacement, text)
    return text


def word_pattern(script: str, apostrophes: bool) -> regex.Pattern[str]:
    """Matches one word of a Unicode script."""
    letter = rf"[\p{{L}}&&\p{{scx={script}}}]"
    run = rf"{letter}[{letter}\p{{M}}]*+"
    return regex.compile(rf"{run}(?:['’‘ʼ]{run})*+" if apostrophes else run, regex.V1)


def known_orthographies() -> list[str]:
    return sorted(path.stem for path in _FOLDER.glob("*.toml"))


@lru_cache
def _packaged(code: str) -> Orthography:
    return Orthography((_FOLDER / f"{code}.toml").read_text(encoding="utf-8"))


def load_orthography(language: str | Path) -> Orthography:
    """The orthography of a language code, a TOML file or a model folder."""
    if isinstance(language, str) and language.lower() in known_orthographies():
        return _packaged(language.lower())
    path = Path(language)
    if path.is_dir() and not (path / "orthography.toml").is_file():
        raise InputError(f"{path} is not a model folder: give one that zabar wrote")
    file = path / "orthography.toml" if path.is_dir() else path
    if not file.is_file():
        codes = ", ".join(known_orthographies())
        raise InputError(f"unknown language {str(language)!r}: use {codes}, or an orthography file")
    return Orthography(file.read_text(encoding="utf-8-sig"))
