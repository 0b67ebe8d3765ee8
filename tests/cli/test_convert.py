"""`zabar restore`, `transliterate` and `strip`: options, files and folders."""

import json
import shlex
from pathlib import Path

import pytest
from click.testing import CliRunner

import zabar
from zabar.cli import main
from zabar.loading import model_folder


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(command, stdin=None):
    return CliRunner().invoke(main, shlex.split(command), input=stdin, catch_exceptions=False)


def write(files):
    for name, content in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(content.encode() if isinstance(content, str) else content)


def read(folder):
    files = (path for path in Path(folder).rglob("*") if path.is_file())
    return {
        path.relative_to(folder).as_posix(): path.read_bytes().decode("utf-8", "replace") for path in files
    }


@pytest.mark.parametrize(
    ("command", "printed"),
    [
        ("restore -l SK --text ''", "\n"),
        ("restore -l sk --text ziadost --only acute", "ziadost\n"),
        ("restore -l sk --text 'uz mozem' --only caron", "už možem\n"),
        ("restore -l sk --text '<i title=este>' --format HTML", "<i title=ešte>\n"),
        ("strip -l sk --text 'žltý kôň'", "zlty kon\n"),
        ("strip -l sk --text 'žltý kôň' --only caron", "zltý kôn\n"),
        ("transliterate -l ur --text 'aap 12?'", "آپ 12؟\n"),
        ("transliterate -l ur --text 'aap 12?' --keep-punctuation --native-digits", "آپ ۱۲?\n"),
    ],
)
def test_options(command, printed):
    assert run(command).stdout == printed


def test_a_model_folder_and_a_dictionary():
    write({"words.txt": "Dakujem"})
    folder = shlex.quote(str(model_folder("sk")))
    assert run(f"restore --model {folder} --dictionary words.txt", "Dakujem este").stdout == "Dakujem ešte"
    assert run(f"strip --model {folder}", "ešte").stdout == "este"


@pytest.mark.parametrize(("option", "value"), [("none_bias", 50), ("min_confidence", 1)])
def test_options_that_hold_marks_back(option, value):
    text = "Tato sukna sa mi paci a byt je velky"
    printed = run(f"restore -l sk --{option.replace('_', '-')} {value}", text).stdout
    assert printed == zabar.restore(text, "sk", **{option: value}) != zabar.restore(text, "sk")


def test_json_is_each_line_s_own_analysis():
    lines = ["🙂 Dakujem, este", "", "kon\u2028bezi"]
    printed = run("restore -l sk --json", "\r\n".join(lines)).stdout.splitlines()
    assert list(map(json.loads, printed)) == [zabar.load("sk").analyze(line).to_dict() for line in lines]


def test_nbest():
    word, sentence, empty = run(
        "transliterate -l ur --nbest 2", "bahar\nwo bahar hai.\n\n"
    ).stdout.splitlines()
    assert word.split("\t") == [
        text for text, _ in zabar.load("ur").analyze("bahar").words[0].alternatives[:2]
    ]
    first, second = sentence.split("\t")
    assert (first, empty) == (zabar.transliterate("wo bahar hai.", "ur"), "")
    assert second != first
    record = json.loads(run("transliterate -l ur --nbest 1 --json", "bahar").stdout)
    assert len(record["words"][0]["alternatives"]) == 1


def test_files_go_to_standard_output_or_a_file():
    write({"a.txt": "este\n", "b.MD": "`este` este\n"})
    assert run("restore -l sk a.txt b.MD").stdout == "ešte\n`este` ešte\n"
    run("restore -l sk a.txt -o out/c.txt")
    run("restore -l sk a.txt -o out")
    run("restore -l sk - -o out/d.txt", "este\n")
    assert read("out") == {"a.txt": "ešte\n", "c.txt": "ešte\n", "d.txt": "ešte\n"}


FOLDER = {
    "in/a.txt": "este",
    "in/bad.txt": b"\xff",
    "in/sub/c.html": "<i>este",
    "in/d.py": "este",
    "in/.git/e.txt": "este",
}


def test_a_bad_file_is_named_and_the_rest_of_the_folder_is_done():
    write(FOLDER)
    for _ in range(2):  # the first run's results are no input of the second
        result = run("restore -l sk in -o in/out")
        left_out, error = result.stderr.splitlines()
        assert (result.exit_code, left_out) == (1, "Left out: 1 .py")
        assert "bad.txt, line 1" in error
        assert read("in/out") == {"a.txt": "ešte", "sub/c.html": "<i>ešte"}


def test_a_folder_with_no_document_does_not_stop_the_others():
    write({"old/a.doc": "ž", "new/a.txt": "ž"})
    result = run("strip -l sk old new -o out")
    assert (result.exit_code, read("out")) == (1, {"a.txt": "z"})
    assert "old holds no document" in result.stderr


def test_in_place_touches_only_documents():
    write(FOLDER)
    before = read("in")
    assert run("restore -l sk in in/a.txt --in-place").exit_code == 1
    assert read("in") == before | {"a.txt": "ešte", "sub/c.html": "<i>ešte"}


def test_check_and_diff_write_nothing():
    files = {"a.txt": "pes\neste\npes\nvsetko", "b.txt": "pes\n"}
    write(files)
    checked = run("restore -l sk --check .")
    assert (checked.exit_code, checked.output) == (1, "would change: a.txt\n")
    assert run("restore -l sk --check b.txt").exit_code == 0
    diff = run("restore -l sk --diff .")
    note = "\\ No newline at end of file\n"
    assert (
        diff.stdout
        == f"--- a.txt\n+++ a.txt\n@@ -2 +2 @@\n-este\n+ešte\n@@ -4 +4 @@\n-vsetko\n{note}+všetko\n{note}"
    )
    assert (diff.exit_code, read(".")) == (0, files)


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("restore a.txt", "add -l CODE"),
        ("restore -l xx a.txt", "'xx' is no installed language"),
        ("restore --model modles/sk a.txt", "is no installed language or model folder"),
        ("restore -l ur a.txt", "use `zabar transliterate`"),
        ("restore -l sk --only hacek a.txt", "no mark named 'hacek'"),
        ("restore -l sk 'dobry vecer'", "--text"),
        ("restore -l sk --dictionary none.txt a.txt", "cannot read none.txt"),
        ("strip -l sk --text a a.txt", "--text and FILE do not go together"),
        ("strip -l sk a.txt --in-place --check", "do not go together"),
        ("strip -l sk --in-place", "no file name"),
        ("strip -l sk sub", "is a folder"),
        ("strip -l sk a.txt sub/a.txt -o out", "would both go to"),
        ("strip -l sk a.txt b.csv -o a.txt", "need a folder"),
        ("strip -l sk a.txt -o b.csv/c.txt", "cannot write b.csv"),
        ("strip -l sk b.csv -o b.xlsx", "cannot become b.xlsx"),
        ("strip -l sk b.csv", "--column from 'name', 'body'"),
        ("strip -l sk a.txt --column body", "add --format csv"),
        ("strip -l sk a.txt b.csv --format pdf", "unknown format 'pdf'"),
        ("restore -l sk b.csv --json", "for plain text"),
        ("restore -l sk a.txt --json -o a.txt", "would overwrite"),
    ],
)
def test_bad_input_gets_one_line_and_changes_nothing(command, message):
    files = {"a.txt": "ešte este", "b.csv": "name,body\nž,ž\n", "sub/a.txt": "ž"}
    write(files)
    result = run(command)
    assert (result.exit_code, result.stdout, len(result.stderr.splitlines())) == (1, "", 1)
    assert message in result.stderr
    assert read(".") == files
