"""Confidences match how often the model is right."""

import pytest

from zabar.engine.calibration import calibrated, fit_curves

CHANCES = [0.5, 0.7, 0.9, 0.99, 0.9999]


@pytest.mark.parametrize("agreeing", [1, 0.9, 0.8])
def test_confidence_stops_at_the_share_of_writers_who_agree(agreeing):
    curve = fit_curves(("words", p, n < 1000 * agreeing * p) for p in CHANCES for n in range(1000))["words"]
    assert [calibrated(p, curve) for p in CHANCES] == pytest.approx(
        [agreeing * p for p in CHANCES], abs=0.015
    )


@pytest.mark.parametrize("right", [True, False])
def test_a_group_that_is_always_right_or_wrong_gets_a_curve(right):
    curve = fit_curves(("words", p, right) for p in CHANCES * 200)["words"]
    assert calibrated(0.9, curve) == pytest.approx(float(right), abs=0.02)
