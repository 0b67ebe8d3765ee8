"""Expands a Hunspell dictionary into its word forms. Compounds and second-level affixes are left out."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from zabar.errors import InputError
from zabar.files import read_lines

_LONGEST_CONDITION = 8


class _Rule(NamedTuple):
    stripped: str
    added: str
    condition: re.Pattern[str]
    tags: str


def _tags(fields: list[str]) -> str:
    return " ".join(field for field in fields if field.startswith(("po:", "is:")))


class _Affixes:
    def __init__(self, path: Path) -> None:
        self.rules: dict[str, defaultdict[str, list[_Rule]]] = {
            "PFX": defaultdict(list),
            "SFX": defaultdict(list),
        }
        self.crossing: set[tuple[str, str]] = set()
        self.options: dict[str, str] = {}
        self.aliases: list[str] = []
        self.suffixes = lru_cache(1 << 16)(self._suffixes)
        for number, line in enumerate(read_lines(path), 1):
            try:
                self._read(line.split())
            except (ValueError, re.error) as error:
                raise InputError(f"{path}, line {number}: this is no Hunspell affix rule") from error

    def _read(self, fields: list[str]) -> None:
        if len(fields) < 2:
            return
        kind, flag, *rest = fields
        if kind == "AF":
            self.aliases.append(flag)
        elif kind not in self.rules:
            self.options[kind] = flag
        elif flag not in self.rules[kind]:
            self.rules[kind][flag] = []
            if rest[:1] == ["Y"]:
                self.crossing.add((kind, flag))
        else:
            stripped, added, *others = rest
            condition = (others or ["."])[0].replace("-", r"\-")
            pattern = re.compile(f"{condition}$" if kind == "SFX" else f"^{condition}")
            stripped, added = ("" if text == "0" else text for text in (stripped, added.partition("/")[0]))
            self.rules[kind][flag].append(_Rule(stripped, added, pattern, _tags(others)))

    def flags(self, text: str) -> list[str]:
        if self.aliases and text.isdecimal():
            text = self.aliases[int(text)]
        if self.options.get("FLAG") == "num":
            return text.split(",")
        return re.findall(".." if self.options.get("FLAG") == "long" else ".", text)

    def _suffixes(self, flag: str, ending: str) -> list[_Rule]:
        rules = self.rules["SFX"].get(flag, ())
        return [rule for rule in rules if ending.endswith(rule.stripped) and rule.condition.search(ending)]


def hunspell_forms(dic: Path) -> Iterator[list[tuple[str, str]]]:
    """For each stem of `X.dic`, its forms with their grammatical tags. `X.aff` must lie beside it."""
    affixes = _Affixes(dic.with_name(".aff".join(dic.name.rsplit(".dic", 1))))
    for line in read_lines(dic):
        entry, *fields = line.split() or [""]
        stem, _, flag_text = entry.partition("/")
        flags, stem_tags = affixes.flags(flag_text), _tags(fields)
        if not stem or stem.isdecimal() or affixes.options.get("FORBIDDENWORD") in flags:
            continue
        forms = [] if affixes.options.get("NEEDAFFIX") in flags else [(stem, stem_tags)]
        crossing = [(stem, stem_tags)]
        for flag in flags:
            for rule in affixes.suffixes(flag, stem[-_LONGEST_CONDITION:]):
                forms.append((stem.removesuffix(rule.stripped) + rule.added, f"{stem_tags} {rule.tags}"))
                if ("SFX", flag) in affixes.crossing:
                    crossing.append(forms[-1])
        for flag in flags:
            for rule in affixes.rules["PFX"].get(flag, ()):
                if stem.startswith(rule.stripped) and rule.condition.search(stem):
                    bases = crossing if ("PFX", flag) in affixes.crossing else crossing[:1]
                    forms += [(rule.added + form.removeprefix(rule.stripped), tags) for form, tags in bases]
        yield forms
