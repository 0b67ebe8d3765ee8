from dataclasses import replace

import pytest

from zabar.pretrained import load_model, train


@pytest.fixture(scope="module")
def eager(recipe, tmp_path_factory):
    """A tagger that is biased to mark every letter it can, with a lexicon of a few words."""
    folder = tmp_path_factory.mktemp("merge")
    lines = ["má byt", "chce byť", "chce byť", "nový byt", "ten byt", "voda", "žena"]
    (folder / "train.txt").write_text("\n".join(lines), encoding="utf-8")
    biased = recipe("tagger", epochs=1, none_bias=-8.0, merge="known")
    train(replace(biased, folder=folder, dev=()), folder / "model")
    return folder / "model"


def test_the_four_modes(eager):
    modes = ("lexicon", "model", "known", "changed")
    lexicon, model, known, changed = (
        load_model(model=eager, merge=m)("zena voda lano").split() for m in modes
    )
    assert not {"žena", "voda", "lano"} & set(model)
    assert lexicon == ["žena", "voda", "lano"]
    assert known == ["žena", "voda", model[2]]
    assert changed == ["žena", model[1], model[2]]


def test_the_recipe_sets_the_default_mode(eager):
    assert load_model(model=eager)("zena voda lano") == load_model(model=eager, merge="known")(
        "zena voda lano"
    )


@pytest.mark.parametrize(
    ("typed", "right"),
    [("chce byt", "chce byť"), ("Chce BYT", "Chce BYŤ"), ("ma byt", "má byt"), ("chce\nbyt", "chce\nbyt")],
)
def test_the_left_neighbour_on_the_same_line_decides(eager, typed, right):
    assert load_model(model=eager, merge="lexicon")(typed) == right


def test_an_entry_that_disagrees_with_a_typed_mark_is_not_used(eager):
    assert load_model(model=eager, merge="lexicon")("zéna") == "zéna"


def test_under_known_the_none_bias_spares_the_lexicons_words(eager):
    assert load_model(model=eager, merge="known").with_options(none_bias=20)("zena lano") == "žena lano"


def test_a_back_end_without_a_lexicon_is_merged_with_zabars(untrained_restorer):
    assert load_model("sk", untrained_restorer / "network", merge="known")("Dakujem") == "Ďakujem"
