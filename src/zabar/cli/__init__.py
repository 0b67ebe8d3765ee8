"""The `zabar` command. Only this package and the server print or exit."""

import gc
import importlib
from typing import Any

import click

from zabar.errors import ZabarError

# A command's module is imported when it is run, so that none slows the start of another.
_MODULE_OF_COMMAND = {
    "restore": "convert",
    "transliterate": "convert",
    "strip": "convert",
    "batch": "batch",
    "adapt": "adapt",
    "prepare": "prepare",
    "train": "train",
    "evaluate": "evaluate",
    "review": "review",
    "serve": "serve",
    "models": "models",
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_MODULE_OF_COMMAND)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _MODULE_OF_COMMAND:
            return None
        module = importlib.import_module(f"zabar.cli.{_MODULE_OF_COMMAND[cmd_name]}")
        command: click.Command = getattr(module, cmd_name)
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # click ends quietly on this one
        except (ZabarError, OSError) as error:
            raise click.ClickException(str(error)) from error


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="zabar")
def main() -> None:
    """Put back what typing leaves out: diacritics, and the script behind Roman Urdu and Hindi."""
    # Cached proposals hold no cycles, and walking them at the default rate takes a tenth of a long run.
    gc.set_threshold(100_000)
