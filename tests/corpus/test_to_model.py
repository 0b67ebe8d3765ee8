"""From a raw source through `zabar prepare` and `zabar train` to a model that works."""

from click.testing import CliRunner

import zabar
from zabar.cli import main

SMALL = ["speller_width=16", "speller_rows=509", "chooser_width=16", "chooser_rows=509"]


def train(corpus, language):
    folder = corpus.folder.with_name("model")
    words = ["train", "text", "--data", corpus.folder, "-l", language, "-o", folder]
    words += [f"--set={setting}" for setting in SMALL]
    result = CliRunner().invoke(main, list(map(str, words)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return zabar.load(folder)


def test_a_dump_becomes_a_model_that_restores_a_new_sentence(prepare, dump, articles):
    model = train(prepare("wikipedia", files={"d.xml": dump(*articles)}), "sk")
    assert model("Moj mlady ucitel kupil krasny zosit.") == "Môj mladý učiteľ kúpil krásny zošit."
