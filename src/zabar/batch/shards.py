"""Which files are shards, what their results are called, and how each is read."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from zabar.batch.finding import find_files
from zabar.batch.lines import LineShard
from zabar.batch.pieces import Shard
from zabar.documents import ENDINGS, format_of
from zabar.documents.formats import ending_of
from zabar.errors import InputError, needs_extra

FORMATS = ("text", "jsonl", "parquet")


def known_format(path: Path) -> str | None:
    ending = ending_of(path.name)
    return "parquet" if ending in (".parquet", ".pq") else ENDINGS.get(ending)


@dataclass(frozen=True)
class Reading:
    """How the shards of a run are read."""

    fields: Sequence[str] = ("text",)
    """The JSON fields or Parquet columns to convert. Dots lead into nested ones."""
    format: str | None = None
    """One of `FORMATS`; by default, the one for each file's ending."""
    encoding: str | None = None

    def open(self, path: Path) -> Shard:
        kind = self.format or known_format(path) or format_of(path.name)
        if kind not in FORMATS:
            raise InputError(f"{path} is {kind}, not text, JSON Lines or Parquet: use zabar restore for it")
        if kind != "parquet":
            return LineShard(path, kind == "jsonl", self.fields, self.encoding)
        with needs_extra("cluster"):
            from zabar.batch.parquet import ParquetShard
        return ParquetShard(path, self.fields)


def find_shards(
    sources: Sequence[str | Path], output: Path, any_ending: bool = False
) -> tuple[dict[Path, Path], list[Path]]:
    """The shards, by the names that their results get below `output`; then the folders' other files."""
    shards: dict[Path, Path] = {}
    others: list[Path] = []
    home = output.resolve()

    def wanted(path: Path) -> bool:
        if not (is_shard := any_ending or known_format(path) in FORMATS):
            others.append(path)
        return is_shard

    for source in sources:
        found = find_files(source, wanted, ".txt, .jsonl or .parquet file")
        # Results in a folder within the input must not become input on a rerun.
        if not Path(source).resolve().is_relative_to(home):
            found = {name: path for name, path in found.items() if not path.resolve().is_relative_to(home)}
        for name, path in found.items():
            if shards.setdefault(name, path).resolve() != path.resolve():
                raise InputError(
                    f"{shards[name]} and {path} would both become {output / name}: give a folder above both"
                )
    inputs = {path.resolve() for path in shards.values()}
    if overwritten := [name for name in shards if (output / name).resolve() in inputs]:
        raise InputError(
            f"{output / overwritten[0]} is an input and would be overwritten: give another folder"
        )
    if not shards:
        raise InputError(f"every shard is in the output folder {output}: give another folder")
    return shards, others
