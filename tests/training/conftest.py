"""Toy languages, small enough to learn in seconds."""

import random

import pytest
from click.testing import CliRunner

from zabar.cli import main

SMALL = {"speller_width": 24, "speller_rows": 509, "chooser_width": 24, "chooser_rows": 2003, "folds": 3}


@pytest.fixture(scope="session")
def run():
    return lambda *words: CliRunner().invoke(main, list(map(str, words)), catch_exceptions=False)


@pytest.fixture(scope="session")
def small():
    return [f"--set={name}={value}" for name, value in SMALL.items()]


@pytest.fixture(scope="session")
def toy_text():
    """Here `z` is marked before `i` only, and `mala` is marked after `ta` only."""
    chance = random.Random(0)
    syllables = ["żi", "za", "zo", "ko", "pu", "re", "ni", "bo", "de"]

    def word():
        return "".join(chance.choices(syllables, k=chance.randint(2, 4)))

    return [
        f"{word().title()} {word()} {chance.choice(['ta małą', 'on mala'])} {word()} {word()}."
        for _ in range(600)
    ]
