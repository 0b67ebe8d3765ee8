"""A recipe can train a hand that adapting starts from."""

import random

import pytest

import zabar

SYLLABLES = ["ko", "pu", "re", "ni", "de"]


def lines(seed, count, **marked_after):
    """Only a line's first word says how the others are marked, which takes a hand to see."""
    chance = random.Random(seed)

    def line(first):
        words = (chance.sample([marked_after[first], *chance.choices(SYLLABLES, k=3)], 4) for _ in range(6))
        return " ".join([first, *map("".join, words)])

    return "\n".join(map(line, chance.choices([*marked_after], k=count)))


@pytest.fixture(scope="module")
def base(tmp_path_factory, run, small):
    folder = tmp_path_factory.mktemp("hand")
    (folder / "toy.toml").write_text(
        'language = "sk"\n[[data]]\nkind = "text"\nfiles = "a.txt"\nteaches_hand = true\n'
    )
    (folder / "a.txt").write_text(lines(0, 300, bo="ša", tu="sa"), encoding="utf-8")
    result = run("train", folder / "toy.toml", "--data", folder, "-o", folder / "model", *small)
    assert result.exit_code == 0, result.output
    return folder / "model"


def test_a_writer_can_teach_it_marks_that_it_never_saw(base, tmp_path):
    started_with = (base / "hand.npz").read_bytes()
    (tmp_path / "sample.txt").write_text(lines(1, 200, bo="ša", tu="sä"), encoding="utf-8")
    adapted = zabar.adapt(base, tmp_path / "sample.txt", tmp_path / "model").folder
    text = lines(2, 10, bo="ša", tu="sä")
    pairs = zip(zabar.restore(zabar.strip(text, "sk"), adapted).split(), text.split(), strict=True)
    assert sum(written == wanted for written, wanted in pairs) > 0.9 * len(text.split())
    assert (base / "hand.npz").read_bytes() == started_with
    assert not (adapted / "hand.npz").exists()
