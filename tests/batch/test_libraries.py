"""The uses with pandas and Hugging Face `datasets` that docs/batch.md shows."""

import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

PAGE = Path(__file__).parents[2] / "docs/batch.md"


@pytest.mark.parametrize("library", ["pandas", "datasets"])
def test_the_example_in_the_docs(library, tmp_path, monkeypatch):
    examples = [
        block.partition("```")[0] for block in PAGE.read_text(encoding="utf-8").split("```python\n")[1:]
    ]
    (tmp_path / "example.py").write_text(next(code for code in examples if library in code), encoding="utf-8")
    texts = ["Dakujem, uz som doma.", None, "dobry vecer", ""]
    pd.DataFrame({"id": range(4), "text": texts}).to_parquet(tmp_path / "corpus.parquet")
    monkeypatch.setenv("HF_HOME", str(tmp_path))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    subprocess.run([sys.executable, "example.py"], cwd=tmp_path, check=True)
    restored = pd.read_parquet(tmp_path / "restored.parquet")
    assert restored["id"].tolist() == [0, 1, 2, 3]
    assert restored["text"].fillna("none").tolist() == ["Ďakujem, už som doma.", "none", "dobrý večer", ""]
