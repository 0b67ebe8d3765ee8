"""Finds models, and opens each with its back end."""

from functools import lru_cache, partial
from pathlib import Path
from typing import Unpack

from zabar.engine.folder import MANIFEST, Manifest, open_folder, read_manifest
from zabar.engine.lattice import Backend
from zabar.engine.model import Model
from zabar.engine.options import Options
from zabar.errors import ModelError, needs_extra
from zabar.text.orthography import Orthography

_INSTALLED = Path(__file__).with_name("models")


def installed_models() -> dict[str, Manifest]:
    """The models in the package, by language code."""
    return {path.parent.name: read_manifest(path.parent) for path in sorted(_INSTALLED.glob(f"*/{MANIFEST}"))}


def model_folder(model: str | Path) -> Path:
    """The folder of an installed language code, or the folder that was named."""
    if isinstance(model, str) and model.isalpha() and (_INSTALLED / model.lower() / MANIFEST).is_file():
        return _INSTALLED / model.lower()
    if not model or not Path(model).is_dir():
        codes = ", ".join(installed_models())
        raise ModelError(f"{str(model)!r} is no installed language or model folder: use {codes}, or a folder")
    return Path(model).resolve()


def load(model: str | Path, **options: Unpack[Options]) -> Model:
    """Open a model by its language code or folder.

    >>> load("sk")("Dakujem, uz som doma.")
    'Ďakujem, už som doma.'
    """
    folder = model_folder(model)
    manifest, orthography = open_folder(folder)
    backend = _open_backend(folder, manifest, orthography)
    if any(name.startswith("writer.") for name in manifest.files):
        from zabar.engine.adapted import Adapted
        from zabar.engine.in_hand import HAND, InHand

        backend = Adapted.open(folder, backend)
        if HAND in manifest.files:
            backend = InHand.open(folder, backend)
    # An installed model travels by its code, since another machine keeps it elsewhere.
    reopen = partial(_load_once, folder.name if folder.parent == _INSTALLED else folder, manifest.fingerprint)
    return Model(backend, manifest.calibration, fingerprint=manifest.fingerprint, reopen=reopen).with_options(
        **options
    )


@lru_cache(8)
def _load_once(model: str | Path, fingerprint: str) -> Model:
    loaded = load(model)
    if loaded.fingerprint != fingerprint:
        raise ModelError(f"the model {str(model)!r} differs from the one that was pickled: use the same one")
    return loaded


def _open_backend(folder: Path, manifest: Manifest, orthography: Orthography) -> Backend:
    if manifest.backend == "engine":
        from zabar.engine.backend import open_engine

        return open_engine(folder, manifest, orthography)
    with needs_extra("pretrained"):
        from zabar.pretrained import open_backend

        return open_backend(folder, manifest, orthography)
