"""The error report: one HTML page that needs no other file and no network."""

import base64
from collections.abc import Sequence
from importlib.resources import files

import jinja2
from matplotlib.figure import Figure

from zabar.evaluation.chapters import Chapter
from zabar.evaluation.plots import calibration_plot, rendered, sweep_plot


def _image_address(figure: Figure) -> str:
    return "data:image/svg+xml;base64," + base64.b64encode(rendered(figure, "svg")).decode()


def report_page(chapters: Sequence[Chapter]) -> str:
    environment = jinja2.Environment(
        autoescape=True, trim_blocks=True, lstrip_blocks=True, undefined=jinja2.StrictUndefined
    )
    environment.filters["thousands"] = "{:,}".format
    template = environment.from_string((files(__package__) / "report.html").read_text(encoding="utf-8"))
    return template.render(
        chapters=chapters,
        orthography=chapters[0].result.trial.orthography,
        calibration_image=lambda breakdown: _image_address(calibration_plot(breakdown)),
        sweep_image=lambda sweep: _image_address(sweep_plot([sweep])),
    )
