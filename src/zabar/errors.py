"""The errors that zabar raises on purpose. Each message is one line: the cause, then the cure."""

from collections.abc import Iterator
from contextlib import contextmanager


class ZabarError(Exception):
    """Something that the user can put right."""


class InputError(ZabarError, ValueError):
    """A file, option or text that zabar cannot use."""


class ModelError(ZabarError):
    """A model that is missing, damaged, too new or of the wrong kind."""


class MissingExtraError(ZabarError, ImportError):
    """A feature whose optional packages are not installed."""


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """Wrap the imports of an optional feature, so that a missing package names its install command."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise MissingExtraError(
            f"this needs the '{extra}' extra ({error.name} is missing): "
            f"run pip install '.[{extra}]' in zabar's source folder"
        ) from error
