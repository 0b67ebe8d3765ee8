"""The error report: one HTML page that needs no other file and no network."""

import base64
from collections.abc import Sequence
from importlib.resources import files

import jinja2
from matplotlib.figure import Figure

from zabar.evaluation.chapters import Chapter
from zabar.evaluation.plots import calibration_plot, rendered, sweep_plot

# Many machines have no font with Kashmiri's marks. In Naskh, stacked marks are easier to tell apart.
_FONTS = {"Arabic": "noto-naskh-arabic.woff2", "Devanagari": "noto-sans-devanagari.woff2"}


def _address(kind: str, data: bytes) -> str:
    return f"data:{kind};base64,{base64.b64encode(data).decode()}"


def _image_address(figure: Figure) -> str:
    return _address("image/svg+xml", rendered(figure, "svg"))


def report_page(chapters: Sequence[Chapter]) -> str:
    environment = jinja2.Environment(
        autoescape=True, trim_blocks=True, lstrip_blocks=True, undefined=jinja2.StrictUndefined
    )
    environment.filters["thousands"] = "{:,}".format
    template = environment.from_string((files(__package__) / "report.html").read_text(encoding="utf-8"))
    orthography = chapters[0].result.trial.orthography
    font = _FONTS.get(orthography.script)
    return template.render(
        chapters=chapters,
        orthography=orthography,
        font=font and _address("font/woff2", (files("zabar") / "fonts" / font).read_bytes()),
        calibration_image=lambda breakdown: _image_address(calibration_plot(breakdown)),
        sweep_image=lambda sweep: _image_address(sweep_plot([sweep])),
    )
