"""The zip files of Word and Excel: their parts, their XML with byte offsets, and writing them back."""

import io
import posixpath
import re
import shutil
import zipfile
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from typing import IO
from urllib.parse import unquote
from xml.parsers import expat

from zabar.documents.job import Job, Observed, Report, Watcher
from zabar.documents.prose import DEEPEST_NESTING, ENTITIES, Escapes, too_deep
from zabar.errors import InputError

LARGEST_PACKAGE = 256 << 20
LARGEST_UNPACKED = 512 << 20
MOST_PARTS = 20_000

_ENCRYPTED = b"\xd0\xcf\x11\xe0"
_DECIMAL = re.compile(r"&#([0-9]+);")
# Some programs write every letter beyond ASCII as a number. A stretch of such text is decoded in one go.
_LETTER = r"&#[1-9][0-9]{2,6};"
_SPECIAL = re.compile(rf"({_LETTER}(?:{_LETTER}|[^&_]++)*+|&#?\w+;|_x00[01][0-9A-Fa-f]_|_x005[Ff]_)")


def _decoded(escape: str) -> str:
    if escape.startswith("_"):
        return chr(int(escape[2:-1], 16))
    # HTML, unlike XML, reads some numbers as other characters.
    if escape.startswith("&#x"):
        return chr(int(escape[3:-1], 16))
    if not escape.startswith("&#"):
        return ENTITIES.decode(escape)
    parts = _DECIMAL.split(escape)
    parts[1::2] = map(chr, map(int, parts[1::2]))
    return "".join(parts)


XML_ESCAPES = Escapes(_SPECIAL, _decoded, ENTITIES.encode)

Start = Callable[[dict[str, str], int], object]
"""Called with an element's attributes and the offset of its start tag."""
End = Callable[[int], object]
"""Called with the offset of an element's end tag."""


class Package:
    def __init__(self, file: IO[bytes], name: str) -> None:
        self.name = name
        self.data = file.read(LARGEST_PACKAGE + 1)
        if len(self.data) > LARGEST_PACKAGE:
            raise InputError(f"{name} is over {LARGEST_PACKAGE >> 20} MB, this format's limit: split it")
        if self.data.startswith(_ENCRYPTED):
            raise InputError(
                f"{name} has a password, or an old format: save it as .docx or .xlsx without one"
            )
        with self._refusing_damage():
            self._zip = zipfile.ZipFile(io.BytesIO(self.data))
        members = self._zip.infolist()
        if len(members) > MOST_PARTS or sum(member.file_size for member in members) > LARGEST_UNPACKED:
            raise InputError(
                f"{name} unpacks to over {LARGEST_UNPACKED >> 20} MB or {MOST_PARTS:,} parts: split it"
            )
        if any(member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for member in members):
            raise self.damaged("unusual compression")
        self._members = {member.filename.lower(): member for member in members}

    def damaged(self, cause: object) -> InputError:
        return InputError(f"{self.name} is damaged or of another format ({cause}): open it and save it again")

    @contextmanager
    def _refusing_damage(self) -> Iterator[None]:
        try:
            yield
        except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError) as error:
            raise self.damaged(error) from error

    def read(self, part: str) -> bytes:
        if not (member := self._members.get(part.lower())):
            raise self.damaged(f"no part {part}")
        with self._refusing_damage(), self._zip.open(member) as file:
            return file.read(member.file_size + 1)

    def related(self, part: str) -> list[tuple[str, str, str]]:
        """The id, kind and name of each part that `part` refers to. The package itself is the part ''."""
        folder, file = posixpath.split(part)
        listing = posixpath.join(folder, "_rels", f"{file}.rels")
        found: list[dict[str, str]] = []
        if listing.lower() in self._members:
            self.scan(
                self.read(listing), "relationships", {"Relationship": lambda link, _: found.append(link)}
            )
        return [
            (
                link.get("Id", ""),
                link.get("Type", "").rpartition("/")[2],
                posixpath.normpath(posixpath.join("/", folder, unquote(link.get("Target", "")))).lstrip("/"),
            )
            for link in found
            if link.get("TargetMode") != "External"
        ]

    def main_part(self, folder: str) -> str:
        main = next((name for _, kind, name in self.related("") if kind == "officeDocument"), "")
        if not main.lower().startswith(f"{folder}/"):
            raise self.damaged(f"no main part in {folder}/")
        return main

    def scan(
        self, xml: bytes, vocabulary: str, starts: Mapping[str, Start], ends: Mapping[str, End] = {}
    ) -> None:
        """Call the handlers for the elements with their names, in the namespace of `vocabulary`."""
        parser = expat.ParserCreate(namespace_separator=" ")
        handlers: dict[str, tuple[Start | None, End | None]] = {}
        depth = 0

        def start(name: str, attributes: dict[str, str]) -> None:
            nonlocal depth
            if (depth := depth + 1) > DEEPEST_NESTING:
                raise too_deep(self.name)
            if name not in handlers:
                space, _, local = name.rpartition(" ")
                # Strict files have namespaces without the year; Microsoft's extensions reuse names in others.
                ours = space.replace("/2006", "").removesuffix("/main").endswith(f"/{vocabulary}")
                handlers[name] = (starts.get(local), ends.get(local)) if ours else (None, None)
            if handler := handlers[name][0]:
                handler(attributes, parser.CurrentByteIndex)

        def end(name: str) -> None:
            nonlocal depth
            depth -= 1
            if handler := handlers[name][1]:
                handler(parser.CurrentByteIndex)

        def refuse_doctype(*_: object) -> None:
            raise self.damaged("a document type declaration")

        def check_encoding(_version: str, encoding: str | None, _standalone: int) -> None:
            if encoding and encoding.lower() != "utf-8":
                raise self.damaged(f"XML in {encoding}")

        parser.StartElementHandler, parser.EndElementHandler = start, end
        parser.StartDoctypeDeclHandler, parser.XmlDeclHandler = refuse_doctype, check_encoding
        try:
            parser.Parse(xml, True)
        except InputError:
            raise
        except (expat.ExpatError, ValueError, IndexError) as error:
            raise self.damaged(error) from error

    def with_parts(self, parts: Mapping[str, bytes]) -> bytes:
        """The package with these parts replaced. The others keep their bytes, order and dates."""
        changed = {name.lower(): data for name, data in parts.items()}
        output = io.BytesIO()
        with self._refusing_damage(), zipfile.ZipFile(output, "w") as packed:
            packed.comment = self._zip.comment
            for member in self._zip.infolist():
                copy = zipfile.ZipInfo(member.filename, member.date_time)
                copy.compress_type, copy.external_attr = member.compress_type, member.external_attr
                if (data := changed.get(member.filename.lower())) is not None:
                    packed.writestr(copy, data, compresslevel=3)
                    continue
                with self._zip.open(member) as source, packed.open(copy, "w") as target:
                    shutil.copyfileobj(source, target)
        return output.getvalue()


def content(xml: bytes, start: int, end: int) -> tuple[str, int]:
    """What is written between the tags at `start` and `end`, and where it begins."""
    begin = xml.index(b">", start) + 1
    return xml[begin:end].decode(), begin


def convert_package(
    convert: Callable[[Job, Package], dict[str, bytes]],
    job: Job,
    source: IO[bytes],
    target: IO[bytes] | None,
    watch: Watcher | None,
) -> Report:
    package = Package(source, job.name)
    parts = convert(replace(job, editor=Observed(job.editor, watch)) if watch else job, package)
    job.report.changed = bool(parts)
    if target:
        target.write(package.with_parts(parts) if parts else package.data)
    return job.report
