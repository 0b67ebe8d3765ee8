import json

import pytest
from click.testing import CliRunner

import zabar
from zabar.cli import main
from zabar.engine.lattice import Lattice, Proposal
from zabar.text.orthography import load_orthography


class TableBackend:
    """Proposes the listed forms with the listed weights, and leaves any other word as it is."""

    def __init__(self, language, table, joins=()):
        self.orthography, self.table, self.joins = load_orthography(language), table, joins

    def read(self, passage):
        proposals, rows = [], []
        for token in passage.tokens:
            forms = self.table.get(token, {token: 1})
            source = "lexicon" if token in self.table else "network"
            is_word = self.orthography.word_pattern.fullmatch(token)
            proposals.append(Proposal(tuple(forms), (source,) * len(forms) if is_word else ()))
            rows.append(list(forms.values()))
        return Lattice.from_rows(proposals, rows)


@pytest.fixture
def table_model():
    return lambda *arguments: zabar.Model(TableBackend(*arguments))


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Writes lines to a file in the working folder, and gives its name."""
    monkeypatch.chdir(tmp_path)

    def write_lines(name, *lines):
        (tmp_path / name).write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
        return name

    return write_lines


@pytest.fixture
def run():
    def invoke(*arguments, status=0):
        result = CliRunner().invoke(main, arguments, catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result.output

    return invoke


@pytest.fixture
def refusal(run):
    def message(*arguments):
        (line,) = run(*arguments, status=1).splitlines()
        return line

    return message


@pytest.fixture
def evaluated(run):
    """The JSON of `zabar evaluate` for one gold file."""
    return lambda *arguments: json.loads(run("evaluate", "--json", "--resamples", "200", *arguments))[0]


@pytest.fixture
def scores(evaluated):
    def values(*arguments):
        return {name: score["value"] for name, score in evaluated(*arguments)["systems"][0]["scores"].items()}

    return values
