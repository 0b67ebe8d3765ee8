"""Reads filled review sheets back into mean ratings and the raters' agreement."""

import json
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np

from zabar.documents.tables import read_table
from zabar.errors import InputError
from zabar.evaluation.metrics import Metric
from zabar.evaluation.resampling import Difference, Estimate, compare, estimate
from zabar.evaluation.tally import Tally
from zabar.files import read_chunks

Key = dict[str, list[str]]
"""For each system, the code of its output for each input."""

_RATING = re.compile(r"(\d+(?:[.,]\d+)?)\s*%?")
_MEAN = [Metric("mean", "mean rating", "high", lambda totals: totals["rating"] / totals["rated"])]


@dataclass(frozen=True)
class Summary:
    """Agreement is None unless some item has two ratings; alpha also needs ratings that differ."""

    raters: int
    items: int
    ratings: int
    means: dict[str, Estimate]
    difference: Difference | None
    alpha: float | None
    mean_disagreement: float | None

    def to_dict(self) -> dict[str, Any]:
        return vars(self) | {
            "means": {name: mean._asdict() for name, mean in self.means.items()},
            "difference": self.difference and self.difference._asdict(),
        }


def read_sheet(path: Path) -> dict[str, float | None]:
    """The rating of each item, or None where the rater gave none."""
    table = read_table(path, ("item", "rating"))
    if not table.header:
        raise InputError(f"{path} is empty: give a filled copy of the sheet")
    item, rating, typed = table.column("item"), table.column("rating"), table.find("input")
    ratings: dict[str, float | None] = {}
    for line, cells in table.rows:
        code, written = cells[item].strip().upper(), cells[rating].strip()
        if not code or (typed is not None and not cells[typed].strip()):
            continue  # a rater's note or average below the items
        if code in ratings:
            raise InputError(f"{path}, line {line}: the item {code} stands twice: keep one of its rows")
        number = _RATING.fullmatch(written)
        value = float(number[1].replace(",", ".")) if number else None
        # A spreadsheet stores 80% as 0.8, which cannot be told from a rating of nearly 0.
        if written and (value is None or value > 100 or 0 < value < 1):
            raise InputError(
                f"{path}, line {line}: {written!r} is no rating: write a whole number from 0 to 100"
            )
        ratings[code] = value
    if all(value is None for value in ratings.values()):
        raise InputError(f"{path} has no ratings: fill in its rating column, and save it")
    return ratings


def read_key(path: Path) -> Key:
    text = "".join(read_chunks(path))
    try:
        key = {name: [code.upper() for code in codes] for name, codes in json.loads(text).items()}
        (_,) = set(map(len, key.values()))
    except (ValueError, AttributeError, TypeError) as error:
        raise InputError(
            f"{path} is no key: give the .key.json file that `zabar review draw` wrote"
        ) from error
    return key


def krippendorff_alpha(items: Sequence[Sequence[float]]) -> float | None:
    """For interval data: 1 - variance within items / variance of all. Each item has two or more ratings."""
    pooled = [rating for ratings in items for rating in ratings]
    if len(set(pooled)) < 2:
        return None
    within = sum(len(ratings) * np.var(ratings, ddof=1) for ratings in items) / len(pooled)
    return float(1 - within / np.var(pooled, ddof=1))


def summarize(sheets: Sequence[Path], key: Key | None = None, seed: int = 0) -> Summary:
    """Each sheet is one rater's. Items count equally, however many raters each had."""
    if len({sheet.resolve() for sheet in sheets}) < len(sheets):
        raise InputError("a sheet is given twice: give each rater's sheet once")
    known = {code for codes in (key or {}).values() for code in codes}
    ratings: defaultdict[str, list[float]] = defaultdict(list)
    for sheet in sheets:
        for code, rating in read_sheet(sheet).items():
            if rating is not None:
                if key and code not in known:
                    raise InputError(
                        f"{sheet}: the key has no item {code}: give the key that was drawn with this sheet"
                    )
                ratings[code].append(rating)
    tallies = {
        name: Tally(
            ["rating", "rated"],
            np.array([(fmean(ratings[c]), 1) if c in ratings else (0, 0) for c in codes], float),
        )
        for name, codes in (key or {"all items": sorted(ratings)}).items()
    }
    means = {
        name: found
        for name, tally in tallies.items()
        if (found := estimate(tally, _MEAN, seed=seed).get("mean"))
    }
    first, *others = tallies.values()
    shared = [values for values in ratings.values() if len(values) > 1]
    gaps = [abs(one - other) for values in shared for one, other in combinations(values, 2)]
    return Summary(
        raters=len(sheets),
        items=len(ratings),
        ratings=sum(map(len, ratings.values())),
        means=means,
        difference=compare(first, others[0], _MEAN, seed=seed).get("mean") if others else None,
        alpha=krippendorff_alpha(shared),
        mean_disagreement=fmean(gaps) if gaps else None,
    )
