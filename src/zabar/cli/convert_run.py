"""Runs an editor over a command's inputs. One bad file is named, and does not stop the others."""

import os
import signal
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Any

import click

from zabar.cli.convert_inputs import Input, plan_inputs
from zabar.cli.options import document_settings, progress
from zabar.documents import ENDINGS, FORMATS, Report, convert_file, convert_stream, format_of
from zabar.documents.conversion import ENCODING_CURE
from zabar.documents.formats import ending_of
from zabar.documents.job import Observed
from zabar.engine.model import Model
from zabar.errors import InputError, ZabarError
from zabar.files import Decoder, open_target
from zabar.text.edits import Editor

_CONFLICTS = {
    "text": ("files", "in_place"),
    "output": ("in_place", "diff", "check"),
    "in_place": ("diff", "check", "json", "nbest"),
    "json": ("diff", "check"),
    "nbest": ("diff", "check"),
}
_SKIPS_SHOWN = 20


def _tell(message: str) -> None:
    click.echo(f"\r\x1b[K{message}" if sys.stderr.isatty() else message, err=True)  # clears a progress bar


def _check_options(options: Mapping[str, Any]) -> None:
    given = {name for name, value in options.items() if value or (name == "text" and value is not None)}
    for first, others in _CONFLICTS.items():
        for second in others if first in given else ():
            if second in given:
                a, b = (
                    "FILE" if name == "files" else f"--{name.replace('_', '-')}" for name in (first, second)
                )
                raise InputError(f"{a} and {b} do not go together: leave one out")
    folder = next((name for name in options["files"] if Path(name).is_dir()), None)
    if folder and given.isdisjoint(("output", "in_place", "diff", "check")):
        raise InputError(f"{folder} is a folder: add -o DIR, --in-place, --diff or --check")
    # An unknown format or encoding is one error, not one for each file.
    format_of("", options["format"])
    Decoder("", options["encoding"])


def _is_standard_output(path: Path) -> bool:
    with suppress(OSError):  # output that is no file has no descriptor
        return path.is_file() and os.path.samestat(path.stat(), os.fstat(sys.stdout.fileno()))
    return False


def _check_input(item: Input, options: Mapping[str, Any], alone: bool) -> None:
    if item.path and not item.path.exists():
        raise InputError(f"there is no file {item.name!r}: check the name, or pass text with --text")
    if item.path and not item.target and _is_standard_output(item.path):  # it would be read without end
        raise InputError(f"{item.name} is also the output: use --in-place")
    chosen = format_of(item.name, options["format"])
    if options.get("json") or options.get("nbest"):
        if chosen != "text":
            raise InputError(
                f"{item.name}: --json and --nbest are for plain text: leave them out, or use --format text"
            )
        return
    for option, formats in ("columns", ("csv", "tsv", "xlsx")), ("fields", ("jsonl",)):
        if alone and options[option] and chosen not in formats:
            raise InputError(
                f"{item.name} is read as {chosen}, which has no {option}: add --format {formats[0]}"
            )
    if item.target:
        asked = ENDINGS.get(ending_of(item.target.name), chosen)
        if asked != chosen and (FORMATS[asked].zipped or FORMATS[chosen].zipped):
            raise InputError(
                f"{item.name} stays {chosen}, and cannot become {item.target}: give -o the same ending"
            )
    elif (
        FORMATS[chosen].zipped
        and not (options["diff"] or options["check"])
        and (sys.stdout.isatty() or not alone)
    ):
        raise InputError(f"{item.name}: a {chosen} file cannot be printed: add -o, --in-place or --diff")


def _convert(editor: Editor, item: Input, options: Mapping[str, Any]) -> Report:
    settings = document_settings(options)
    if item.text is not None:
        settings.pop("encoding", None)
    if item.target:
        with suppress(FileExistsError):  # a file in the folder's place; writing says so more clearly
            item.target.parent.mkdir(parents=True, exist_ok=True)
    if isinstance(editor, Model) and (options.get("json") or options.get("nbest")):
        from zabar.cli.convert_views import write_analyses

        if item.path and item.target and item.path.resolve() == item.target.resolve():
            raise InputError(f"the analysis would overwrite {item.name}: choose another -o")
        with (
            item.open() as file,
            open_target(item.target) if item.target else nullcontext(sys.stdout.buffer) as out,
        ):
            chunks = Decoder(item.name, settings.get("encoding"), ENCODING_CURE).chunks(file)
            write_analyses(editor, chunks, out, options["json"], options["nbest"])
        return Report()
    if item.path and item.target:
        return convert_file(editor, item.path, item.target, **settings)
    if options["diff"]:
        from zabar.cli.convert_views import Diff

        diff = Diff(item.name, sys.stdout.buffer)
        with item.open() as file:
            report = convert_stream(editor, file, None, item.name, watch=diff, **settings)
        diff.close()
        return report
    printed = nullcontext(None if options["check"] else sys.stdout.buffer)
    with item.open() as file, open_target(item.target) if item.target else printed as output:
        return convert_stream(editor, file, output, item.name, **settings)


def _size(item: Input) -> int:
    return item.path.stat().st_size if item.path and item.path.is_file() else 0


@contextmanager
def _counting(editor: Editor, size: int, advance: Callable[[float], object]) -> Iterator[Editor]:
    """Count a file's prose as it is done, and the rest of its size at the end."""
    left = size

    def count(old: str, _: str) -> None:
        nonlocal left
        done = len(old.encode("utf-8", "replace"))
        advance(min(done, max(left, 0)) if size else done)
        left -= done

    try:
        yield Observed(editor, count)
    finally:
        advance(max(left, 0))


@contextmanager
def _cleaning_up_when_terminated() -> Iterator[None]:
    """A polite kill unwinds the stack as Ctrl-C does, which removes the draft of the output."""
    previous = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, previous)


def _tell_skipped(name: str, report: Report) -> None:
    for line, reason in report.skipped[:_SKIPS_SHOWN]:
        _tell(f"{name}, line {line}, left as it is: {reason}")
    if report.skipped_count > _SKIPS_SHOWN:
        _tell(f"{name}: {report.skipped_count - _SKIPS_SHOWN:,} more left as they are")


def _cause(error: ZabarError | OSError, item: Input) -> str:
    if isinstance(error, ZabarError):
        return str(error)
    return f"cannot convert {item.name} to {item.target or 'standard output'}: {error.strerror or error}"


def _convert_all(editor: Editor, inputs: Sequence[Input], options: Mapping[str, Any]) -> bool:
    """Whether every input was converted, and with --check, none would change."""
    prints = not (inputs[0].target or (options["check"] and not options["diff"]))
    shown = sys.stderr.isatty() and not (prints and sys.stdout.isatty())
    counted = shown and not (options.get("json") or options.get("nbest"))
    good = True
    with progress(sum(map(_size, inputs)) or None, "B", shown=counted) as advance:
        for item in inputs:
            try:
                _check_input(item, options, alone=len(inputs) == 1)
                with _counting(editor, _size(item), advance) if counted else nullcontext(editor) as working:
                    report = _convert(working, item, options)
            except BrokenPipeError:
                raise
            except (ZabarError, OSError) as error:
                _tell(f"Error: {_cause(error, item)}")
                good = False
                continue
            _tell_skipped(item.name, report)
            if options["check"] and report.changed:
                _tell(f"would change: {item.name}")
                good = False
    return good


def _flush_output(reported: bool) -> None:
    try:
        sys.stdout.flush()
    except OSError:
        with suppress(OSError):  # or Python would try again as it ends, and print its own error
            sys.stdout.close()
        if not reported:
            raise


def run(open_editor: Callable[[], Editor], options: Mapping[str, Any]) -> None:
    _check_options(options)
    files = options["files"]
    plan = plan_inputs(files, options["text"], options["output"], options["in_place"], options["format"])
    editor = open_editor()
    for problem in plan.problems:
        _tell(f"Error: {problem}")
    if plan.inputs and plan.left_out:
        _tell(f"Left out: {', '.join(f'{count:,} {kind}' for kind, count in plan.left_out.most_common())}")
    if not files and options["text"] is None and sys.stdin.isatty():
        _tell("Type a line and press Enter. Ctrl-D ends.")
    with _cleaning_up_when_terminated():
        good = plan.inputs and _convert_all(editor, plan.inputs, options)
    _flush_output(reported=not good)
    if plan.problems or not good:
        sys.exit(1)
