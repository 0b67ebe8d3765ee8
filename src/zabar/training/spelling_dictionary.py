"""Reads Hunspell dictionaries for training: every form, with its word class."""

from collections import Counter
from dataclasses import dataclass

from zabar.corpus.hunspell import hunspell_forms
from zabar.engine.patterns import key_and_pattern
from zabar.training.counts import Form
from zabar.training.recipe import Recipe

_FIRST_CLASS = 0x22


@dataclass
class Dictionary:
    """Hunspell's forms, each with its word class, and its share of its stem's weight."""

    classes: dict[Form, str]
    weights: dict[Form, float]


def read_dictionary(recipe: Recipe) -> Dictionary:
    tags_of: dict[Form, frozenset[str]] = {}
    common_words: set[Form] = set()
    weights: dict[Form, float] = {}
    merged: dict[tuple[frozenset[str], str], frozenset[str]] = {}
    for data, path in recipe.files("hunspell"):
        for family in hunspell_forms(path):
            weight = data.weight / len(family) ** 0.7
            for word, tags in family:
                if word.isalpha() and len(word) < 40:
                    form = key_and_pattern(recipe.orthography, word)
                    both = tags_of.get(form, frozenset()), tags
                    tags_of[form] = merged.get(both) or merged.setdefault(both, both[0] | set(tags.split()))
                    weights[form] = weight
                    if word[0].islower():
                        common_words.add(form)
    # The commonest classes get the shortest characters.
    ranked = sorted(Counter(tags_of.values()).items(), key=lambda item: (-item[1], sorted(item[0])))
    numbers = {tags: _FIRST_CLASS + 2 * min(rank, 20_000) for rank, (tags, _) in enumerate(ranked)}
    return Dictionary(
        {form: chr(numbers[tags] + (form not in common_words)) for form, tags in tags_of.items()}, weights
    )
