"""Draws a blind sample of outputs into a spreadsheet for native speakers to rate."""

import io
import random
from collections.abc import Sequence
from typing import NamedTuple

from openpyxl import Workbook
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
from openpyxl.styles import Alignment, Font
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.datavalidation import DataValidation

from zabar.engine.model import Model
from zabar.evaluation.outputs import analyses
from zabar.evaluation.ratings import Key
from zabar.evaluation.scoring import Trial
from zabar.evaluation.systems import System
from zabar.text.orthography import Orthography

_INSTRUCTION = (
    "Rate each output from 0 (all wrong) to 100 (all right). Leave the rating empty if you cannot tell."
)
_WIDTHS = {"item": 12, "input": 60, "output": 60, "rating": 9, "comment": 30}


class Item(NamedTuple):
    code: str
    typed: str
    output: str


def sample(trial: Trial, systems: Sequence[System], size: int) -> tuple[list[Item], Key]:
    """The outputs for `size` distinct inputs, shuffled. An output that two systems share stands once."""
    chance = random.Random(trial.seed)
    distinct = list({example.typed: index for index, example in enumerate(trial.examples)}.values())
    chosen = chance.sample(distinct, min(size, len(distinct)))
    inputs = [trial.examples[index].typed for index in chosen]
    items: dict[Item, None] = {}
    key: Key = {}
    for system in systems:
        if isinstance(system.source, Model):
            outputs = list(analyses(system.source, inputs))
        else:
            everything = list(system.outputs(trial))
            outputs = [everything[index] for index in chosen]
        own = [_item(typed, output.text) for typed, output in zip(inputs, outputs, strict=True)]
        key[system.name] = [item.code for item in own]
        items |= dict.fromkeys(own)
    return chance.sample(list(items), len(items)), key


def _item(typed: str, output: str) -> Item:
    # A code of consonants, which no spreadsheet takes for a number or a date.
    code = "".join(random.Random(f"{typed}\n{output}").choices("BCDFGHJKLMNPQRSTVWXZ", k=8))
    return Item(code, typed, output)


def workbook(items: Sequence[Item], orthography: Orthography) -> bytes:
    book = Workbook()
    sheet = book.worksheets[0]
    sheet.title = "ratings"
    sheet.append([_INSTRUCTION])
    sheet.append(list(_WIDTHS))
    for number, width in enumerate(_WIDTHS.values(), 1):
        sheet.cell(2, number).font = Font(bold=True)
        sheet.column_dimensions[get_column_letter(number)].width = width
    sheet.freeze_panes = "A3"

    plain = Alignment(wrap_text=True, vertical="top")
    right_to_left = Alignment(wrap_text=True, vertical="top", horizontal="right", readingOrder=2)
    native = right_to_left if orthography.direction == "rtl" else plain
    alignments = plain, native if orthography.task == "restore" else plain, native
    for row, item in enumerate(items, 3):
        for column, (text, alignment) in enumerate(zip(item, alignments, strict=True), 1):
            cell = sheet.cell(row, column, ILLEGAL_CHARACTERS_RE.sub("\N{REPLACEMENT CHARACTER}", text))
            # Text, whatever it starts with, and still text after a rater has edited the cell.
            cell.data_type, cell.number_format = "s", "@"
            cell.alignment = alignment
            if column > 1:
                cell.font = Font(size=14)

    rule = DataValidation(
        "whole", "0", "100", showErrorMessage=True, error="Give a whole number from 0 to 100."
    )
    rule.add(f"D3:D{len(items) + 2}")
    sheet.add_data_validation(rule)
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()
