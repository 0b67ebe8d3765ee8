"""What a recipe's `[settings]` may say for each back end. docs/published-systems.md explains them."""

from dataclasses import dataclass, fields

from zabar.errors import InputError
from zabar.pretrained.merge import check_mode
from zabar.text.orthography import Orthography

_ABOVE_ZERO = (
    "passes",
    "epochs",
    "batch",
    "learning_rate",
    "window",
    "width",
    "heads",
    "feed_forward",
    "beams",
    "evaluations",
    "letter_width",
)
_SHARES = ("dropout", "warm_up", "beta2")


@dataclass(frozen=True)
class Checked:
    def __post_init__(self) -> None:
        for name in (setting.name for setting in fields(self)):
            value = getattr(self, name)
            if name in _ABOVE_ZERO and not value > 0:
                raise InputError(f"the setting {name} is {value}: give a number above 0")
            if name in _SHARES and not 0 <= value < 1:
                raise InputError(f"the setting {name} is {value}: give a number from 0 to below 1")
            if name != "none_bias" and isinstance(value, int | float) and value < 0:
                raise InputError(f"the setting {name} is {value}: give 0 or more")
            if name == "merge":
                check_mode(value)


@dataclass(frozen=True)
class MaskedLMSettings(Checked):
    model: str = "gerulata/slovakbert"
    vocabulary_only: bool = False
    passes: int = 3


@dataclass(frozen=True)
class TrainedSettings(Checked):
    model: str = ""
    """The name or folder of the network to fine-tune. With none, one is trained from scratch."""
    layers: int = 0
    """0 keeps all of a pretrained encoder's, and gives a new network four."""
    width: int = 256
    heads: int = 4
    feed_forward: int = 1024
    dropout: float = 0.1

    only: str = ""
    window: int = 200
    merge: str = "model"

    epochs: float = 10.0
    batch: int = 32
    learning_rate: float = 5e-4
    warm_up: float = 0.05
    weight_decay: float = 0.01
    beta2: float = 0.999
    dev_metric: str = ""
    dev_limit: int = 0
    evaluations: int = 10

    def learned(self, orthography: Orthography) -> frozenset[str]:
        """The marks that the network adds. It is given all others as they were typed."""
        return orthography.marks_named(self.only) or frozenset(orthography.marks.values())


@dataclass(frozen=True)
class TaggerSettings(TrainedSettings):
    freeze_embeddings: bool = False
    letter_layers: int = 0
    letter_width: int = 128
    head_learning_rate: float = 0.0
    vocabulary_hints: bool = False
    none_bias: float = 0.0


@dataclass(frozen=True)
class Seq2SeqSettings(TrainedSettings):
    architecture: str = "characters"
    decoder_layers: int = 0
    beams: int = 1
