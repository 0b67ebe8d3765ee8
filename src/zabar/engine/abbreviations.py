"""Tells an abbreviation from an ordinary word in capitals: `agentúra NASA`, but `NAŠA DOMÁCNOSŤ`."""

from collections.abc import Sequence

from zabar.engine.features import Described
from zabar.engine.lattice import Lattice

_LONGEST = 4
# The chooser meets capitals mostly in whole lines of them, so it takes nearly all for ordinary words.
_ODDS = 40


def looks_abbreviated(token: str) -> bool:
    return len(token) <= _LONGEST and token.isupper()


def _has_small_letters(token: str) -> bool:
    return token != token.upper()


def favour_abbreviations(tokens: Sequence[str], described: Sequence[Described], lattice: Lattice) -> None:
    """Where such a word stands beside small letters, its typed form gains."""
    for row, at in enumerate(lattice.doubtful.tolist()):
        if described[at].may_be_abbreviation and any(
            map(_has_small_letters, tokens[max(at - 1, 0) : at + 2])
        ):
            chances = lattice.probabilities[row]
            chances[described[at].forms.index(tokens[at])] *= _ODDS
            chances /= chances.sum()
