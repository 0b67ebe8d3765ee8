"""Back ends on `transformers`: a masked language model, an encoder tagger, and sequence to sequence."""

from zabar.pretrained.loading import load_model, open_backend
from zabar.pretrained.training import train

__all__ = ["load_model", "open_backend", "train"]
