"""Imports run one way: a package may use only those on earlier rows."""

import ast
from pathlib import Path

import pytest

import zabar

LAYERS = [
    {"errors"},
    {"files", "text"},
    {"documents"},
    {"engine"},
    {"loading"},
    {"batch"},
    {"corpus"},
    {"evaluation"},
    {"training"},
    {"pretrained"},
    {"api"},
    {"server"},
    {"cli"},
]
ROW = {name: row for row, names in enumerate(LAYERS) for name in names}
SOURCE = Path(zabar.__file__).parent


@pytest.mark.parametrize("package", sorted(ROW))
def test_no_module_imports_from_a_later_layer(package):
    files = [*SOURCE.glob(f"{package}.py"), *SOURCE.glob(f"{package}/**/*.py")]
    statements = [node for file in files for node in ast.parse(file.read_bytes()).body]
    modules = [node.module.split(".") for node in statements if isinstance(node, ast.ImportFrom)]
    used = {parts[1] for parts in modules if parts[0] == "zabar" and parts[1:]}
    assert files and not {name for name in used if ROW[name] > ROW[package]}
