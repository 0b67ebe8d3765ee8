"""The words that teach a restoring model's speller, and how much each counts."""

from collections.abc import Iterator
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from zabar.engine.patterns import marks_at
from zabar.engine.restoring import is_name
from zabar.training.attestation import Attestation
from zabar.training.counts import Form
from zabar.training.speller import STYLES, Example
from zabar.training.spelling_dictionary import Dictionary

_KNOWN_WEIGHT = 0.4


def _style_of(counts: NDArray[np.float32], first_list: int) -> NDArray[np.intp]:
    """For each form, the column of text that has it most, or else the first list that has it."""
    in_text = counts[:, :first_list]
    return np.asarray(np.where(in_text.any(1), in_text.argmax(1), (counts > 0).argmax(1)) % (STYLES - 1))


def speller_examples(attestation: Attestation, dictionary: Dictionary) -> Iterator[Example]:
    """Rare words weigh nearly as much as common ones, since those are what the network is asked about."""
    counts, marked, first_list = attestation.counts, attestation.marked, attestation.first_list
    in_text, as_name = (counts.total[:, first:first_list].sum(1) for first in (0, attestation.capitals))
    weights = np.log1p(in_text.clip(max=20)) * in_text / counts.of_key(in_text).clip(1)
    known_keys = {key for key, _ in dictionary.classes}
    known = np.array([key in known_keys for key, _ in counts.forms], np.bool_)
    vouched = known | (counts.of_key(in_text) > 0)
    # A list's bare word may be careless typing, if the same letters are marked anywhere.
    credible = ~vouched & (marked | ~counts.of_key(marked).astype(bool))
    for column, (data, _) in enumerate(attestation.lists, first_list):
        weights = weights + data.weight * credible * (counts.total[:, column] > 0)
    # The speller is asked about what the dictionary lacks, and that is mostly names.
    listed_names = 0.8 if dictionary.classes else 0.4
    capitalized = np.where(in_text > 0, as_name / in_text.clip(1), listed_names).clip(0.03, 0.95)
    weights = weights * np.where(known & (capitalized < 0.5), _KNOWN_WEIGHT, 1)

    def labels(form: Form) -> list[str]:
        marks = marks_at(form[1])
        return [marks.get(at, "") for at in range(len(form[0]))]

    # The speller is to write as the first group and the dictionary do, not as old books or another language.
    own = attestation.in_first_group | (attestation.in_dictionary & (as_name == 0))
    for column, (data, _) in enumerate(attestation.lists, first_list):
        if data.group and data.group == attestation.first_group:
            own |= credible & (counts.total[:, column] > 0)
    styles = np.where(own, 0, _style_of(counts.total, first_list))
    columns = weights.tolist(), capitalized.tolist(), styles.tolist()
    for form, weight, share, style in zip(counts.forms, *columns, strict=True):
        if weight > 0.02:
            yield Example(form[0], labels(form), weight, share, style)
    for form, weight in dictionary.weights.items():
        # A sample of the forms stands for them all, in far less memory.
        named = is_name(dictionary.classes[form])
        weight *= 1 if named else _KNOWN_WEIGHT
        if crc32("".join(form).encode()) % 1000 < 2000 * weight:
            yield Example(form[0], labels(form), max(weight, 0.5), 0.03 + 0.9 * named, (STYLES - 1) * named)
