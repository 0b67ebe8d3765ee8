"""`zabar restore`, `zabar transliterate` and `zabar strip`"""

from typing import Any

import click

from zabar.api import stripper
from zabar.cli.convert_run import run
from zabar.cli.options import (
    chosen_model,
    document_options,
    language_options,
    only_option,
    open_model,
    option_group,
    pretrained_options,
    restore_options,
    transliterate_options,
    word_options,
)

_inputs_and_outputs = option_group(
    click.argument("files", nargs=-1, metavar="[FILE]..."),
    language_options,
    click.option("--text", metavar="TEXT", help="Convert this text, in place of a file or pipe."),
    click.option("-o", "--output", metavar="PATH", help="A file for the result, or a folder for several."),
    click.option("--in-place", is_flag=True, help="Replace each file with its result."),
    click.option("--diff", is_flag=True, help="Show what would change, and write nothing."),
    click.option("--check", is_flag=True, help="Exit with 1 if anything would change, and write nothing."),
    document_options,
)
_analysis_options = option_group(
    click.option("--json", is_flag=True, help="Print each line's analysis as one JSON object."),
    click.option(
        "--nbest",
        type=click.IntRange(1, 100),
        metavar="N",
        help="Print each line's N best readings, with tabs between; with --json, N for each word.",
    ),
)


@click.command()
@_inputs_and_outputs
@restore_options
@word_options
@_analysis_options
@pretrained_options
def restore(**options: Any) -> None:
    """Add missing diacritics, and change nothing else.

    \b
      zabar restore -l sk --text "dobry vecer"
      echo "dobry vecer" | zabar restore -l sk
      zabar restore -l sk letter.docx -o fixed.docx
      zabar restore -l sk subtitles/ --in-place
    """
    run(lambda: open_model(options, "restore"), options)


@click.command()
@_inputs_and_outputs
@transliterate_options
@word_options
@_analysis_options
@pretrained_options
def transliterate(**options: Any) -> None:
    """Write Roman words in the language's own script.

    \b
      zabar transliterate -l ur --text "aap kahan ja rahe hain"
      echo "main" | zabar transliterate -l ur --nbest 3
      zabar transliterate -l ur chat.csv --column message -o urdu.csv
    """
    run(lambda: open_model(options, "transliterate"), options)


@click.command()
@_inputs_and_outputs
@only_option
def strip(**options: Any) -> None:
    """Remove diacritics, and change nothing else.

    \b
      zabar strip -l sk --text TEXT
      cat poem.txt | zabar strip -l ks --only fatha,damma,kasra
      zabar strip -l sk article.html -o bare.html
    """
    run(lambda: stripper(chosen_model(options), options["only"]), options)
