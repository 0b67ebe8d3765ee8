"""Prints what ogonki makes of a Polish gold file without its marks, for `zabar evaluate --predictions`.

python -m benchmarks.ogonki_predictions pud.txt > ogonki.txt
"""

from pathlib import Path

import click
import ogonki

from zabar.files import read_lines


@click.command(help=__doc__)
@click.argument("gold", type=click.Path(exists=True, dir_okay=False, path_type=Path))
def main(gold: Path) -> None:
    # A line at a time, as zabar reads it.
    for line in read_lines(gold):
        click.echo(ogonki.restore(ogonki.strip(line)).encode())


if __name__ == "__main__":
    main()
