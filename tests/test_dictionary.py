"""The user's dictionary: what entries mean, the files that hold them, and adding to those."""

from concurrent.futures import ThreadPoolExecutor

import openpyxl
import pytest

import zabar
from zabar.engine.dictionary import Dictionary
from zabar.engine.dictionary_file import save_entry

SLOVAK = zabar.stripper("sk").orthography
TYPED, WRITTEN = "Dakujem pes", "Dakujem péš"  # no model would write either word so

SAVED = {
    "typed.txt": "# names\n\nDakujem\npes = péš\n",
    "windows.txt": "\ufeffDakujem  \r\n  pes=péš",
    "alone.txt": "Dakujem\rpéš\r",
    "mixed.txt": "Dakujem = Dakujem\npes\tpéš\n",
    "arrows.txt": "Dakujem\npes -> péš\n",
    "spaces.txt": "Dakujem\npes   péš\n",
    "empty cell.csv": "Dakujem,\npes,péš\n,\n",
    "header.csv": "sep=;\r\nTyped;Spelling\r\nDakujem;\r\npes;péš\r\n",
    "quoted.csv": '"word","spelling"\n"Dakujem",""\n"pes","péš"\n',
    "titled.csv": "My words, 2026;;\n;;\nNote;SLOVAK;Word\na, b;;Dakujem\n;péš;pes\n",
    "half-known header.csv": "Bez dĺžňov;Correct\nDakujem;\npes;péš\n",
    "direction marks.txt": "\u200eDakujem\n\ufeffpes = \u202bpéš\u202c\u200f\n",
    "indented.tsv": "\tDakujem\t\t\n\tpes\tpéš\t\n",
}


@pytest.mark.parametrize("name", SAVED)
def test_a_dictionary_reads_however_it_was_saved(tmp_path, name):
    (tmp_path / name).write_bytes(SAVED[name].encode())
    assert zabar.restore(TYPED, "sk", dictionary=tmp_path / name) == WRITTEN


def test_a_workbook_is_a_dictionary_too(tmp_path):
    book = openpyxl.Workbook()
    for row in ["My own words"], [], ["Typed", "Spelling", "Note"], ["Dakujem"], ["pes", "péš", "a dog"]:
        book.active.append(row)
    book.save(tmp_path / "a.xlsx")
    assert zabar.restore(TYPED, "sk", dictionary=tmp_path / "a.xlsx") == WRITTEN


@pytest.mark.parametrize(
    "sheets",
    [
        [[["Exported on Monday"]], [["typed", "spelling"], ["pes", "péš"]], [["Words"], ["Dakujem"]]],
        [[], [["Dakujem"]], [[None, "# a note"], [None, "pes", "péš"]]],
    ],
    ids=["with headers", "without"],
)
def test_entries_may_be_in_any_sheet(tmp_path, sheets):
    book = openpyxl.Workbook()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(tmp_path / "a.xlsx")
    assert zabar.restore(TYPED, "sk", dictionary=tmp_path / "a.xlsx") == WRITTEN


@pytest.mark.parametrize("text", ["English,Urdu\nali,عالی\nzoom\n", "عالی,ali\nzoom\n"])
def test_the_roman_column_is_found_without_a_known_header(tmp_path, text):
    (tmp_path / "a.csv").write_bytes(text.encode())
    dictionary = Dictionary.from_file(zabar.stripper("ur").orthography, tmp_path / "a.csv")
    assert dictionary.entries == {"ali": "عالی", "zoom": None}


def test_case():
    assert zabar.restore("pes Pes PES", "sk", dictionary={"pes": "péš"}) == "péš Péš PÉŠ"
    assert zabar.restore("pes McPes MCPES", "sk", dictionary={"McPes": "McPéš"}) == "pes McPéš MCPÉŠ"
    assert zabar.restore("dakujem Dakujem", "sk", dictionary={"Dakujem": "Dakujem"}) == "ďakujem Dakujem"
    assert zabar.transliterate("iphone IPhone", "ur", dictionary={"iPhone": "iPhone"}) == "iphone IPhone"


def test_a_typed_mark_outweighs_an_entry():
    assert zabar.restore("kúpa", "sk", dictionary={"kupa": "kupá"}) == "kúpa"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("pes\n\npes = mačka\n", "line 3: 'mačka' changes the letters"),
        ("Banska Bystrica\n", "line 1: 'Banska Bystrica' is not one word"),
        ("kôň,kon\n", "line 1: 'kon' has fewer marks than 'kôň'"),
        ("Novak, Kovac, Stastny\n", "line 1: more than two cells"),
    ],
)
def test_a_bad_entry_is_refused_with_its_line(tmp_path, text, message):
    (tmp_path / "a.txt").write_bytes(text.encode())
    with pytest.raises(zabar.InputError, match=message):
        zabar.load("sk", dictionary=tmp_path / "a.txt")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize(
    ("name", "before", "after"),
    [
        ("a.txt", "# mine\npes=peš\nJano", "# mine\npes=péš\nJano\nkon=kôň\n"),
        ("a.txt", "peš\r\npes\r\n", "pes = péš\r\nkon = kôň\r\n"),
        ("a.txt", "pes -> peš\n", "pes -> péš\nkon -> kôň\n"),
        (
            "a.csv",
            'Spelling;Word;Note\n"peš";"pes";dog\n',
            'Spelling;Word;Note\n"péš";"pes";dog\n"kôň";"kon";\n',
        ),
    ],
)
def test_entries_are_saved_in_the_style_of_the_file(tmp_path, name, before, after, encoding):
    path = tmp_path / name
    path.write_bytes(before.encode(encoding))
    save_entry(SLOVAK, path, "pes", "péš")
    save_entry(SLOVAK, path, "kon", "kôň")
    assert path.read_bytes() == after.encode(encoding)


def test_saving_can_be_undone_and_refuses_other_letters(tmp_path):
    path = tmp_path / "new" / "words.txt"
    assert save_entry(SLOVAK, path, "pes", "péš") is None
    with pytest.raises(zabar.InputError, match="changes the letters"):
        save_entry(SLOVAK, path, "pes", "mačka")
    assert save_entry(SLOVAK, path, "pes", None) == "péš"
    assert path.read_bytes() == b""


def test_saving_a_bare_spelling_for_a_marked_word_leaves_the_file_readable(tmp_path):
    save_entry(SLOVAK, tmp_path / "a.txt", "kúpa", "kupa")
    assert Dictionary.from_file(SLOVAK, tmp_path / "a.txt").entries == {"kupa": None}


@pytest.mark.parametrize("name", ["a.txt", "a.csv", "a.tsv"])
def test_whatever_is_saved_reads_back(tmp_path, name):
    urdu = zabar.stripper("ur").orthography
    entries = {"aa": 'a, "b" = c; d', "bb": '"b"', "cc": "اس نے", "sep": ";", "dd": "a -> b"}
    for entry in entries.items():
        save_entry(urdu, tmp_path / name, *entry)
    model = zabar.load("ur", dictionary=tmp_path / name)
    assert {typed: model(typed) for typed in entries} == entries


def test_saving_from_many_threads_loses_nothing(tmp_path):
    words = ["pes" + "a" * count for count in range(16)]
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda word: save_entry(SLOVAK, tmp_path / "a.txt", word, word), words))
    assert len((tmp_path / "a.txt").read_bytes().splitlines()) == 16
