"""What each kind of shard gives a run: pieces to convert, and a way to write the results."""

from collections.abc import Callable, Iterable, Iterator
from typing import IO, Any, NamedTuple, Protocol

from zabar.engine.model import Model

PIECE_SIZE = 1 << 18
"""In characters: a fraction of a second of work, so that workers finish together and a kill loses little."""


class Converted(NamedTuple):
    output: bytes
    bad_records: tuple[str, ...] = ()
    """The place and the reason for each."""
    doubt: str = ""
    """Why the piece seems to be read wrongly, such as by a mistyped field. Other pieces may dispel it."""


class Piece(NamedTuple):
    convert: Callable[[Model], Converted]
    """Goes to a worker, with its text."""
    size: int
    """About how many bytes of the shard it stands for."""
    kept: Any = None
    """Stays behind, for writing."""


class Shard(Protocol):
    def pieces(self) -> Iterator[Piece]:
        """At least one, and the same ones on every run."""

    def write(self, results: Iterable[tuple[Piece, bytes]], file: IO[bytes]) -> None: ...
