"""`zabar models`"""

import click

from zabar.loading import installed_models, model_folder


@click.command()
def models() -> None:
    """List the installed models."""
    for code, manifest in installed_models().items():
        folder = model_folder(code)
        megabytes = sum((folder / name).stat().st_size for name in manifest.files) / 1e6
        click.echo(f"{code}  {manifest.name:<10}{manifest.task:<15}{megabytes:5.1f} MB  {folder}")
