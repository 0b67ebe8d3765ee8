"""Folders that a release wrote still open. `stored/` holds toy models, as that release made them."""

import shutil
from pathlib import Path

import pytest

import zabar


@pytest.mark.parametrize(
    ("stored", "typed", "written", "least_confidence"),
    [
        (
            "format-1/restoring",
            "Koko ta mala zizazikozi. Rere on mala zuk.",
            "Koko ta małą żizażikożi. Rere on mala zuk.",
            0.9494,
        ),
        (
            "format-1/adapted",
            "Koko ta mala zuk. Rere on mala bobo.",
            "Koko ta małą żuk. Rere on mała bobo.",
            0.9999,
        ),
        ("format-1/transliterating", "Shakibamolu niki?", "شاکیبامولو نیکی؟", 0.9998),
        (
            "format-1-hand/adapted",
            "Ni, zolakode ta mala.\nBo zolakode kozolapu.",
            "Ni, żolakode ta mala.\nBo zołakode kozołapu.",
            0.9986,
        ),
    ],
)
def test_format_1_gives_what_it_gave(tmp_path, stored, typed, written, least_confidence):
    archive, name = stored.split("/")
    shutil.unpack_archive(Path(__file__).with_name("stored") / f"{archive}.zip", tmp_path)
    analysis = zabar.load(tmp_path / name).analyze(typed)
    assert analysis.text == written
    assert min(word.confidence for word in analysis.words) == pytest.approx(least_confidence, abs=2e-4)
