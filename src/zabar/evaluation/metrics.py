"""Every score, as a function of counts that are summed over the examples."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Literal, NamedTuple

from zabar.evaluation.confidence import BINS, LEAST_SURE_SHARE
from zabar.evaluation.restoration import LENIENT

Totals = Mapping[str, float]
"""A count that no example has is zero."""

SIZES = ("lines", "words", "inputs", "tokens")
"""The counts that are reported beside the scores."""


class Metric(NamedTuple):
    """`compute` raises ZeroDivisionError where the data holds nothing that it measures."""

    name: str
    label: str
    best: Literal["high", "low", None]
    compute: Callable[[Totals], float]
    decimals: int = 4

    @property
    def mark(self) -> str:
        """The name of the one mark that this scores, if it does."""
        return self.name.partition(":")[2]

    def of(self, totals: Totals) -> float:
        try:
            return self.compute(totals)
        except ZeroDivisionError:
            return float("nan")


def _ratio(part: str, whole: str, scale: float = 1) -> Callable[[Totals], float]:
    return lambda totals: scale * totals[part] / totals[whole]


def _marks(prefix: str = "", mark: str = "") -> Iterator[Metric]:
    suffix, subject = (f":{mark}", mark) if mark else ("", "marks")
    right, wanted, written = (f"{prefix}marks_{kind}{suffix}" for kind in ("right", "wanted", "written"))
    yield Metric(f"{prefix}precision{suffix}", f"{subject}: precision", "high", _ratio(right, written))
    yield Metric(f"{prefix}recall{suffix}", f"{subject}: recall", "high", _ratio(right, wanted))
    yield Metric(
        f"{prefix}f1{suffix}", f"{subject}: F1", "high", lambda t: 2 * t[right] / (t[wanted] + t[written])
    )


def _lines(prefix: str = "") -> Iterator[Metric]:
    def ratio(name: str, label: str, best: Literal["high", "low"], part: str, whole: str) -> Metric:
        return Metric(prefix + name, label, best, _ratio(prefix + part, prefix + whole))

    yield ratio("word_accuracy", "words right", "high", "words_right", "words")
    yield ratio("letter_accuracy", "markable letters right", "high", "markable_right", "markable")
    yield ratio("derm", "DERm", "low", "marked_wrong", "marked")
    yield ratio("dera", "DERa", "low", "letters_wrong", "letters")
    yield ratio("wer", "WER", "low", "wer_edits", "wer_words")
    yield ratio("sentence_accuracy", "sentences right", "high", "lines_right", "lines")
    yield from _marks(prefix)


def mark_metrics(names: Iterable[str]) -> list[Metric]:
    return [metric for name in names for metric in _marks(mark=name)]


RESTORATION = [
    metric
    for strict, lenient in zip(_lines(), _lines(LENIENT), strict=True)
    for metric in (strict, lenient._replace(label=f"{lenient.label}, style forgiven"))
]

WORDS_CHANGED = Metric("words_changed", "words changed", "low", lambda t: 1 - t["words_right"] / t["words"])
"""For input that was already right."""

DENSITY = [
    Metric(
        "marks_per_100",
        "marks per 100 characters",
        None,
        _ratio("predicted_marks", "predicted_characters", 100),
        2,
    ),
    Metric(
        "gold_marks_per_100",
        "marks per 100 in the gold",
        None,
        _ratio("gold_marks", "gold_characters", 100),
        2,
    ),
]

LEXICON = [
    Metric("exact", "words exact", "high", _ratio("inputs_right", "inputs")),
    Metric("cer", "CER", "low", _ratio("input_edits", "input_characters")),
    Metric("mean_word_cer", "mean CER of a word", "low", _ratio("input_edit_rates", "inputs")),
    Metric("exact_as_coded", "words exact, as coded", "high", _ratio("inputs_right_as_coded", "inputs")),
    Metric(
        "cer_as_coded", "CER, as coded", "low", _ratio("input_edits_as_coded", "input_characters_as_coded")
    ),
]

SENTENCES = [
    Metric("token_exact", "aligned tokens exact", "high", _ratio("tokens_right", "tokens")),
    Metric("token_cer", "aligned tokens: CER", "low", _ratio("token_edits", "token_characters")),
    Metric("wer", "WER", "low", _ratio("wer_edits", "wer_words")),
]

CONFIDENCE = [
    Metric(
        "ece",
        "expected calibration error",
        "low",
        lambda totals: sum(abs(totals[f"overconfidence:{n}"]) for n in range(BINS)) / totals["rated"],
    ),
    Metric(
        "errors_in_least_sure",
        f"errors in the least sure {LEAST_SURE_SHARE:.0%}",
        "high",
        _ratio("least_sure_wrong", "rated_wrong"),
    ),
]
