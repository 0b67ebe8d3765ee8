"""All that `zabar evaluate` finds out about one gold file."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from zabar.evaluation.breakdown import Breakdown
from zabar.evaluation.results import Result
from zabar.evaluation.sweep import Sweep


class Chapter(NamedTuple):
    """For a report, there is a breakdown for each of the result's systems."""

    result: Result
    breakdowns: Sequence[Breakdown] = ()
    sweep: Sweep | None = None

    def to_dict(self) -> dict[str, Any]:
        return self.result.to_dict() | ({"sweep": self.sweep.to_dict()} if self.sweep else {})
