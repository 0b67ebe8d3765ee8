"""Counts the words and characters that a transliteration has right, by Dakshina's protocols."""

import re
import unicodedata
from collections.abc import Iterator

import regex
from rapidfuzz.distance import Levenshtein

from zabar.engine.analysis import Analysis, Word
from zabar.evaluation.alignment import aligned
from zabar.evaluation.gold import Example
from zabar.evaluation.outcomes import Counts, Outcome, Verdict
from zabar.text.orthography import Orthography

_TOKEN = re.compile(r"\S+")
_SCORED_TOKEN = re.compile(r"[A-Za-z]+")
_PUNCTUATION = regex.compile(r"\p{P}")


def _standard(orthography: Orthography, text: str) -> str:
    return orthography.normalize(unicodedata.normalize("NFC", text.strip()))


def judge_word(orthography: Orthography, example: Example, output: Analysis) -> Verdict:
    """Any attested spelling is right, and edits are counted to the closest one."""
    predicted = _standard(orthography, output.text)
    references = [_standard(orthography, reference) for reference in example.references]
    closest = min(references, key=lambda reference: Levenshtein.distance(reference, predicted))
    edits = Levenshtein.distance(closest, predicted)
    as_coded = min(example.references, key=lambda reference: Levenshtein.distance(reference, output.text))
    counts: Counts = {
        "inputs_right_as_coded": as_coded == output.text,
        "input_edits_as_coded": Levenshtein.distance(as_coded, output.text),
        "input_characters_as_coded": len(as_coded),
        "inputs": 1,
        "inputs_right": not edits,
        "input_edits": edits,
        "input_characters": len(closest),
        "input_edit_rates": edits / max(len(closest), 1),
    }
    word = output.words[0] if len(output.words) == 1 else None
    return Verdict(example, output, counts, [Outcome(closest, predicted, not edits, word)])


def judge_sentence(orthography: Orthography, example: Example, output: Analysis) -> Verdict:
    outcomes = list(_token_outcomes(orthography, example, output))
    gold, predicted = (
        orthography.skeleton(_PUNCTUATION.sub(" ", text)).split()
        for text in (example.references[0], output.text)
    )
    counts: Counts = {
        "lines": 1,
        "tokens": len(outcomes),
        "tokens_right": sum(outcome.right for outcome in outcomes),
        "token_edits": sum(Levenshtein.distance(outcome.gold, outcome.predicted) for outcome in outcomes),
        "token_characters": sum(len(outcome.gold) for outcome in outcomes),
        "wer_words": len(gold),
        "wer_edits": Levenshtein.distance(gold, predicted),
    }
    return Verdict(example, output, counts, outcomes)


def _token_outcomes(orthography: Orthography, example: Example, output: Analysis) -> Iterator[Outcome]:
    """The tokens of Roman letters alone, in a sentence whose two sides have equally many tokens."""
    typed = list(_TOKEN.finditer(example.typed))
    gold = [_standard(orthography, token) for token in example.references[0].split()]
    if len(typed) != len(gold):
        return
    analysed = {word.start: word for word in output.words}
    # A file of predictions does not say what each token became, so its tokens are aligned with the gold ones.
    written = [] if analysed else [_standard(orthography, token) for token in output.text.split()]
    partners = dict(enumerate(range(len(gold))) if len(written) == len(gold) else aligned(gold, written))
    for index, token in enumerate(typed):
        if _SCORED_TOKEN.fullmatch(token[0]):
            word: Word | None = analysed.get(token.start())
            if analysed:
                predicted = _standard(orthography, word.text) if word else token[0]
            else:
                predicted = "" if (partner := partners[index]) is None else written[partner]
            yield Outcome(gold[index], predicted, predicted == gold[index], word)
