"""Works out a language's orthography from its marked text."""

import json
import unicodedata
from collections import Counter
from collections.abc import Iterable

import regex

from zabar.errors import InputError
from zabar.text.orthography import Orthography

_LETTER = regex.compile(r"\p{L}\p{M}*")
_STROKED = regex.compile(r"(LATIN SMALL LETTER) (?:DOTLESS (\w)|(\w) WITH (?:STROKE|HOOK|BAR))")
_ALPHABETS = ("Latin", "Cyrillic", "Greek")
# Rarer letters are taken for foreign names, and left alone.
_RAREST_SHARE = 2e-5
_ENOUGH_LETTERS = 5_000_000


def _toml(value: str) -> str:
    return (
        json.dumps(value, ensure_ascii=False)
        if value.isprintable() and value[0].isalpha()
        else json.dumps(value)
    )


def _mark_name(mark: str) -> str:
    name = unicodedata.name(mark).removeprefix("COMBINING ").removesuffix(" ACCENT")
    return (
        regex.sub(r"^(?:ARABIC|HEBREW POINT|SYRIAC) ", "", name).lower().replace(" ", "_").replace("-", "_")
    )


def _stroked_base(letter: str) -> str | None:
    """The bare letter of one such as ł or đ, which Unicode does not decompose."""
    name = _STROKED.fullmatch(unicodedata.name(letter[0], ""))
    return (name[2] or name[3]).lower() if name else None


def derive_orthography(code: str, name: str, lines: Iterable[str]) -> Orthography:
    counts: Counter[str] = Counter()
    for line in lines:
        counts.update(_LETTER.findall(unicodedata.normalize("NFC", line.lower())))
        if counts.total() > _ENOUGH_LETTERS:
            break
    scripts: Counter[str] = Counter()
    for letter, count in counts.items():
        scripts[unicodedata.name(letter[0], "?").split()[0].title()] += count
    script = max(scripts, key=scripts.__getitem__, default="Latin")
    letters = sorted(
        letter
        for letter, count in counts.items()
        if count > _RAREST_SHARE * counts.total()
        and unicodedata.name(letter[0], "").startswith(script.upper())
    )
    marks_on = {
        letter: [c for c in unicodedata.normalize("NFD", letter) if unicodedata.combining(c)]
        for letter in letters
    }
    marked = [letter for letter in letters if marks_on[letter]]
    marks = {_mark_name(mark): mark for letter in marked for mark in marks_on[letter]}
    folds = {
        letter: (base, "stroke") for letter in letters if len(letter) == 1 and (base := _stroked_base(letter))
    }
    if folds:
        marks["stroke"] = "\ue000"
    if not marks:
        raise InputError(
            f"the {name} text has no marked letters to learn from: give text with its diacritics"
        )

    source = [f"code = {json.dumps(code)}", f"name = {json.dumps(name)}", f'script = "{script}"']
    if any(unicodedata.bidirectional(letter[0]) in ("R", "AL") for letter in letters):
        source.append('direction = "rtl"')
    if script in _ALPHABETS:
        source.append(f"marked_letters = {_toml(' '.join(marked) or ' ')}")
    else:
        decomposed = ((letter[0], unicodedata.normalize("NFD", letter[0])) for letter in marked)
        folds |= {
            whole: (parts[0], _mark_name(parts[1]))
            for whole, parts in decomposed
            if len(parts) == 2 and unicodedata.combining(parts[1])
        }
    source += ["", "[marks]", *(f"{mark_name} = {_toml(mark)}" for mark_name, mark in sorted(marks.items()))]
    source += [
        "",
        "[folds]",
        *(f'"{letter}" = ["{base}", "{mark}"]' for letter, (base, mark) in folds.items()),
    ]
    return Orthography("\n".join(source) + "\n")
