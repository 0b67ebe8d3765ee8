"""CSV and TSV, converted and read."""

import gzip

import pytest

import zabar
from zabar.documents import convert_bytes
from zabar.documents.tables import read_table

# Each holds the same table: the cells in braces are the `text` column.
SAVED = {
    "clean": "id,text,note\n1,{0},este\n2,{1},este\n",
    "semicolons": "id;text;note\r\n1;{0};este, a, b, c\r\n2;{1};este, a, b, c\r\n",
    "tabs": "id\ttext\tnote\n1\t{0}\teste\n2\t{1}\teste",
    "bars": "id|text|note\r1|{0}|este\r2|{1}|este\r",
    "declared": "sep=;\nid;text;note\n1;{0};este\n2;{1};este\n",
    "quoted": '"id","text","note"\n"1","{0}","a ""b""\nc"\n"2","{1}","este"\n',
    "spaced": 'id, Text , note\n1, "{0}" , este\n2,{1}, este\n',
    "capitals": "ID,TEXT,NOTE\n1,{0},este\n2,{1},este\n",
    "titles": "Este, vsetko\n\nText,,\nid,text,note\n1,{0},este\n2,{1},este\n",
    "empty rows": "\n,,\nid,text,note\n\n1,{0},este\n,,\n2,{1},este\n\n\n",
    "empty columns": ";id;text;note;;\n;1;{0};este;;\n;2;{1};este;;\n",
    "short rows": "id,text,note\n1,{0}\n2,{1},este,,\n",
    "one column": "text\n{0}\n{1}\n",
}


@pytest.mark.parametrize("options", [{}, {"columns": "TEXT"}])
@pytest.mark.parametrize("table", SAVED.values(), ids=SAVED)
def test_a_table_converts_however_it_was_saved(fix, table, options):
    assert fix(table.format("Dakujem", "vsetko"), "a.csv", **options) == table.format("Ďakujem", "všetko")


@pytest.mark.parametrize("names", [(), ("text",)])
@pytest.mark.parametrize("table", SAVED.values(), ids=SAVED)
def test_a_table_reads_however_it_was_saved(tmp_path, table, names):
    path = tmp_path / "a.csv"
    path.write_bytes(table.format("prvý", "druhý").encode("utf-16"))
    table = read_table(path, names)
    assert [row.cells[table.column("text")] for row in table.rows] == ["prvý", "druhý"]


def test_rows_know_their_lines(tmp_path):
    path = tmp_path / "a.csv.gz"
    path.write_bytes(gzip.compress(b'Title\n\na,b\n1,"x\r\n""y"""\n\n2\n'))
    table = read_table(path)
    assert (table.header_line, list(table.rows)) == (3, [(4, ["1", 'x\r\n"y"']), (7, ["2", ""])])
    with pytest.raises(zabar.InputError, match="no column 'c': its columns are 'a', 'b'"):
        table.column("c")


@pytest.mark.parametrize(
    ("table", "lines"),
    [
        ('id\ttext\n1\t"Ahoj, a\n2\tb"\n3\t"c" d\n', ['"Ahoj, a', 'b"', '"c" d']),
        ('id\ttext\n1\t"a\nb"\n2\t"c\td"\n', ["a", "b", "c\td"]),
        ('id,text\n1,"a\n2,b 5" c\n', ['"a', 'b 5" c']),
        ("text\na, b; c\nd, e; f\n", ["a, b; c", "d, e; f"]),
        ("id,veta\n1,a\n", ["a"]),
        ("id,text\n1,=este(A1)\n2,a\n", ["a"]),
        ("", []),
    ],
)
def test_what_is_prose(prose_of, table, lines):
    assert prose_of(table, "a.tsv") == lines


def test_several_columns_and_columns_by_number(prose_of):
    assert prose_of("Názov,b,c\n1,2,3\n", "a.csv", columns=["NÁZOV", "c"]) == ["1", "3"]
    assert prose_of("sep=;\n1;a\n2;b\n", "a.csv", columns="2") == ["a", "b"]


def test_a_quoted_cell_may_cross_the_pieces_that_are_read(fix):
    table = "id,text\r\n" + '1,"{0}, a\r\n""{0}"""\r\n' * 6000
    assert fix(table.format("dakujem"), "a.csv") == table.format("ďakujem")


def test_a_row_with_too_many_cells_is_left_and_named():
    converted, report = convert_bytes(zabar.load("sk"), b"id,text\n1,este, este\n2,este\n", "a.csv")
    assert converted.decode() == "id,text\n1,este, este\n2,ešte\n"
    assert [line for line, _ in report.skipped] == [2]


def test_a_spelling_with_the_separator_is_quoted():
    model = zabar.load("ur", dictionary={"aap": 'a,"b'})
    assert convert_bytes(model, b"id,text\n1,aap\n", "a.csv")[0] == b'id,text\n1,"a,""b"\n'


@pytest.mark.parametrize(
    ("table", "columns", "message"),
    [
        ("name,body\na,b\n", (), "--column from 'name', 'body'"),
        ("kind,body\ntext,a\nimage,b\n", (), "--column from 'kind', 'body'"),
        ("Dakujem\nVsetko\n", (), "--column from 'Dakujem'"),
        ("name,body\na,b\n", ["body", "txet"], "no column 'txet'.*'name', 'body'"),
        ("a,b\n", "3", "no column 3"),
        ("id,text\n1," + "a" * 5_000_000, (), "line 2: a row of over"),
    ],
    ids=["not obvious", "a cell named text", "no header", "mistyped", "number", "long row"],
)
def test_refusals(prose_of, table, columns, message):
    with pytest.raises(zabar.InputError, match=message):
        prose_of(table, "a.csv", columns=columns)
