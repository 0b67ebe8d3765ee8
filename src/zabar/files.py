"""Reading text files, and writing files whole or not at all. All decoding happens here."""

import codecs
import importlib
import io
import os
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

import webencodings

from zabar.errors import InputError

CHUNK_SIZE = 1 << 16
COMPRESSIONS = {".xz": "lzma", ".gz": "gzip", ".bz2": "bz2"}

_OPEN_FILES = ("/dev", "/dev/fd", "/proc/self/fd")


def _codec(label: str) -> codecs.CodecInfo:
    try:
        "a".encode(label)  # refuses codecs such as "hex", which are no text encodings
    except (LookupError, ValueError):
        raise InputError(f"unknown encoding {label!r}: give a name such as cp1250 or utf-16-le") from None
    return codecs.lookup(label)


def count_line_ends(text: str) -> int:
    returns = text.count("\r")
    return text.count("\n") + (returns and returns - text.count("\r\n"))


class Decoder:
    """Turns one file's bytes into text: as its byte-order mark says, or else as `encoding` or UTF-8."""

    def __init__(
        self, name: str, encoding: str | None = None, cure: str = "save it as UTF-8", errors: str = "strict"
    ) -> None:
        self._name, self._cure = name, cure
        self._unmarked = webencodings.Encoding(encoding or "utf-8", _codec(encoding or "utf-8"))
        self._decoder = webencodings.IncrementalDecoder(self._unmarked, errors)

    @property
    def marked_encoding(self) -> str | None:
        """The encoding that the byte-order mark named, once some text has been read."""
        encoding = self._decoder.encoding
        return None if encoding in (None, self._unmarked) else str(encoding.codec_info.name)

    def chunks(self, file: IO[bytes]) -> Iterator[str]:
        """The text in pieces, each as soon as its bytes have arrived. Line ends are left as they are."""
        read = getattr(file, "read1", file.read)
        line, started = 1, False
        while True:
            data = read(CHUNK_SIZE)
            # The decoder would hold a first line of under three bytes back, and so stall a pipe.
            short_line = not started and len(data) < 3 and data.endswith(b"\n")
            try:
                text = self._decoder.decode(data, final=not data or short_line)
            except UnicodeDecodeError as error:
                before = self._decoder.encoding.codec_info.decode(error.object[: error.start], "replace")[0]
                raise self._refusal(line + count_line_ends(before), error.object[error.start]) from None
            except UnicodeError as error:
                raise InputError(f"{self._name}: {error}: name another encoding, such as utf-16-le") from None
            # UTF-16 with no mark is valid UTF-8, full of zeros. A stray one in an export is only text.
            if not started and 32 * text.count("\0", 0, 256) > min(len(text), 256):
                raise self._refusal(1 + count_line_ends(text.partition("\0")[0]), 0)
            if text:
                line, started = line + count_line_ends(text), True
                yield text
            if not data:
                return

    def _refusal(self, line: int, byte: int) -> InputError:
        encoding = self._decoder.encoding.name.upper()
        return InputError(
            f"{self._name}, line {line}: byte 0x{byte:02X} is not {encoding} text: {self._cure}"
        )


class _NamedReader(io.RawIOBase):
    """Names the file when reading it fails, so that this is not taken for a failure to write."""

    def __init__(self, path: Path) -> None:
        self._path, self._file = path, io.BufferedIOBase()
        with self._naming_errors():
            self._file = importlib.import_module(COMPRESSIONS.get(path.suffix.lower(), "io")).open(path, "rb")

    @contextmanager
    def _naming_errors(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # each decompressor has error types of its own
            raise InputError(
                f"cannot read {self._path}: {getattr(error, 'strerror', None) or error}"
            ) from error

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        with self._naming_errors():
            return self._file.readinto1(buffer)

    def close(self) -> None:
        self._file.close()
        super().close()


def open_bytes(path: Path) -> IO[bytes]:
    """A file's bytes, unpacked if its name ends in .xz, .gz or .bz2."""
    return io.BufferedReader(_NamedReader(path), CHUNK_SIZE)


def read_chunks(path: Path, encoding: str | None = None) -> Iterator[str]:
    """The text of a plain or compressed file, in pieces."""
    with open_bytes(path) as file:
        yield from Decoder(str(path), encoding).chunks(file)


def read_lines(path: Path, encoding: str | None = None) -> Iterator[str]:
    """The lines of a plain or compressed text file, without their line ends."""
    for block in whole_lines(read_chunks(path, encoding)):
        if "\r" in block:
            block = block.replace("\r\n", "\n").replace("\r", "\n")
        yield from block.removesuffix("\n").split("\n")


def whole_lines(chunks: Iterable[str]) -> Iterator[str]:
    """Regroup pieces of text so that each ends where a line does."""
    pending: list[str] = []
    for chunk in chunks:
        # A carriage return at the very end may be half of a line end.
        if end := max(chunk.rfind("\n"), chunk.rfind("\r", 0, -1)) + 1:
            yield "".join([*pending, chunk[:end]])
            pending = []
        pending.append(chunk[end:])
    if rest := "".join(pending):
        yield rest


def split_lines(text: str) -> list[str]:
    """Lines with their ends. Unlike `str.splitlines`, only LF, CR and CRLF end a line."""
    return io.StringIO(text, newline="").readlines()


@contextmanager
def atomic_write(path: Path) -> Iterator[IO[bytes]]:
    """A binary file that takes the place of `path` only once it is complete."""
    try:
        old = path.stat() if path.exists() else None
        # A device or a pipe must not be replaced, nor the file that /dev/stdout has been sent to.
        if old and (not stat.S_ISREG(old.st_mode) or str(path.parent) in _OPEN_FILES):
            with path.open("ab") as file:
                yield file
            return
        if old and not os.access(path, os.W_OK):
            raise InputError(f"cannot write {path}: it is read-only")
        real = path.resolve()
        draft = real.with_name(f".{real.name[:50]}.{os.urandom(4).hex()}.tmp")
        try:
            with draft.open("xb") as file:
                if old:
                    with suppress(OSError, AttributeError):  # only some users and systems can
                        os.chown(draft, old.st_uid, old.st_gid)
                    draft.chmod(stat.S_IMODE(old.st_mode))
                yield file
                file.flush()
                os.fsync(file.fileno())
            draft.replace(real)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        # Errors about other files, raised in the caller's block, keep their own message.
        about = str(error.filename or path)
        if isinstance(error, BrokenPipeError) or not (about == str(path) or about.endswith(".tmp")):
            raise
        raise InputError(f"cannot write {path}: {error.strerror or error}") from error


@contextmanager
def open_target(path: Path) -> Iterator[IO[bytes]]:
    """An atomic write, compressed if the name ends in .xz, .gz or .bz2."""
    module = COMPRESSIONS.get(path.suffix.lower())
    with atomic_write(path) as file:
        if module is None:
            yield file
            return
        library = importlib.import_module(module)
        # gzip would record the time, and the draft's name.
        with (
            library.GzipFile("", "wb", 6, file, mtime=0)
            if module == "gzip"
            else library.open(file, "wb") as packed
        ):
            yield packed
