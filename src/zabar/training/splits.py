"""Finds words that are written joined now and then, but nearly always as two."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from zabar.text.orthography import Orthography

_FEWEST_USES = 100
_TIMES_COMMONER = 12
# Two common words often meet by chance, and may then spell a third that has nothing to do with them.
_TIMES_CHANCE = 2
_SHORTEST_PART = 2


def usual_splits(
    orthography: Orthography, bigrams: Mapping[tuple[str, str], float], lists: Sequence[Mapping[str, float]]
) -> dict[str, str]:
    """For each listed word that is a far commoner pair of words run together, that pair."""
    splits, total = {}, sum(bigrams.values())
    as_first: defaultdict[str, float] = defaultdict(float)
    as_second = as_first.copy()
    for (first, second), count in bigrams.items():
        as_first[first] += count
        as_second[second] += count
    for (first, second), count in sorted(bigrams.items(), key=lambda item: (item[1], item[0])):
        by_chance = as_first[first] * as_second[second] / total
        if (
            count >= max(_FEWEST_USES, _TIMES_CHANCE * by_chance)
            and min(len(first), len(second)) >= _SHORTEST_PART
        ):
            joined = first[:-1] + orthography.inner_forms.get(first[-1], first[-1]) + second
            uses = [counts[joined] for counts in lists if joined in counts]
            if uses and max(uses) * _TIMES_COMMONER <= count:
                splits[joined] = f"{first} {second}"
    return splits
