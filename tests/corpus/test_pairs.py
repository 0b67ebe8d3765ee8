"""`zabar prepare text` and `zabar prepare pairs`."""

import gzip
import json

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import zabar

PAIRS = [
    ("Dakujem, uz som doma.", "Ďakujem, už som doma."),
    ("Nas kon bezi.", "Náš kôň beží."),
    ("Caj", "Čaj"),
]
MARKED = sorted(marked for _, marked in PAIRS)


def table(row, header=""):
    return header + "".join(row.format(bare=bare, marked=marked) for bare, marked in PAIRS)


def parquet(columns):
    sink = pa.BufferOutputStream()
    pq.write_table(pa.table(columns), sink)
    return sink.getvalue().to_pybytes()


TABLES = {
    "plain.csv": table('"{bare}","{marked}"\n', "source,target\n"),
    "swapped.csv": table('"{marked}","{bare}"\n', "input,target\n"),
    "excel.csv": table("7;{marked};Thanks;{bare}\r\n;;;\r\n", "\ufeffVety;;;\r\n\r\nID;A;English;B\r\n"),
    "headless.tsv": table("{bare}\t{marked}\n"),
    "wide.txt": table("{bare}\t{marked}\n", "a\tb\n").encode("utf-16"),
    "packed.jsonl.gz": gzip.compress(table('{{"id": 1, "x": "{marked}", "y": "{bare}"}}\n').encode()),
    "nested.jsonl": "".join(json.dumps({"pair": {"a": bare, "b": marked}}) + "\n" for bare, marked in PAIRS),
    "shard.parquet": parquet(
        {"n": [["x"], [], None], "b": [m for _, m in PAIRS], "a": [b for b, _ in PAIRS]}
    ),
}


@pytest.mark.parametrize("name", TABLES)
def test_the_marked_column_is_found_in_every_kind_of_table(prepare, name):
    corpus = prepare("pairs", "--split=1,0", files={name: TABLES[name]})
    assert corpus.rows == {"train": PAIRS}
    assert corpus.stats["dropped"] == {}


def test_a_cover_sheet_is_passed_over(prepare, tmp_path):
    workbook = openpyxl.Workbook()
    workbook.active.append(["Zoznam viet"])
    sheet = workbook.create_sheet()
    for row in [("a", "b"), *PAIRS]:
        sheet.append(row)
    workbook.save(tmp_path / "p.xlsx")
    assert prepare("pairs", tmp_path / "p.xlsx", "--split=1,0").rows == {"train": PAIRS}


def test_each_drop_is_counted(prepare):
    rows = [
        *({"a": bare, "b": marked} for bare, marked in PAIRS),
        {"a": "Nas  kon bezi. ", "b": "Na\u0301š kôň\xa0beží."},
        {"a": "Nas pes bezi.", "b": "Náš kôň beží."},
        {"a": "uz " * 70, "b": "už " * 70},
        {"a": "", "b": " "},
        {"a": "12", "b": "12"},
        {"a": "caj \ud83d", "b": "čaj \ud83d"},
        {"a": 3.5, "b": "čaj"},
    ]
    corpus = prepare("pairs", files={"p.jsonl": "\n".join(map(json.dumps, rows)) + "\n{oops"})
    assert corpus.targets == MARKED
    dropped = {"duplicate": 1, "misaligned": 1, "too_long": 1, "empty": 1, "no_words": 1, "malformed": 2}
    assert corpus.stats["dropped"] == dropped | {"damaged_characters": 1}
    assert corpus.stats["sources"][0]["rows"] == 11


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("en,sk\nTea,Čaj\nHorse,Kôň\n", [], "no column of p.csv lines up with 'sk'"),
        ("a,b\nTea,Caj\n", [], "no column of marked Slovak among 'a', 'b'"),
        ("a,b\nCaj,Čaj\n", ["--target-column=c"], "has no column 'c': its columns are 'a', 'b'"),
        ("a,b\nCaj,Čaj\n".encode("cp1250"), [], "line 2: byte 0xC8 is not UTF-8"),
        ("", [], "holds no text"),
    ],
)
def test_an_unusable_table_is_refused(prepare, content, options, message):
    corpus = prepare("pairs", *options, files={"p.csv": content})
    assert (corpus.status, corpus.files) == (1, {})
    assert message in corpus.output


def test_text_takes_lines_and_columns_and_reports_density_per_source(prepare):
    corpus = prepare("text", files={"a.txt": "Náš kôň\r\n\r\n", "b.csv": "id,veta\n1,Malé mesto.\n"})
    assert corpus.targets == ["Malé mesto.", "Náš kôň"]
    assert [source["marks_per_100_letters"] for source in corpus.stats["sources"]] == [66.67, 11.11]


def test_a_long_paragraph_is_cut_into_sentences(prepare, articles):
    corpus = prepare("text", "--split=1,0", files={"a.txt": articles[0]})
    assert " ".join(target for _, target in corpus.rows["train"]) == articles[0]
    assert len(corpus.targets) == 4


def test_no_sentence_crosses_splits_in_another_spelling(prepare, articles):
    text = "\n".join(articles)
    spellings = {"a.txt": text, "b.txt": text.replace("teší.", "teši!"), "c.txt": text.upper()}
    corpus = prepare("text", files=spellings)
    assert len(corpus.targets) == 720
    train, val, test = ({bare.lower()[:-1] for bare, _ in corpus.rows[s]} for s in ("train", "val", "test"))
    assert len(train | val | test) == len(train) + len(val) + len(test) == 240
    assert 4 <= len(val) <= 24
    assert 4 <= len(test) <= 24
    assert prepare("text", files=spellings, output="again").files == corpus.files
    assert prepare("text", "--seed=1", files=spellings).rows["val"] != corpus.rows["val"]


def test_an_honorific_sign_makes_no_other_sentence(prepare, tmp_path):
    name = "ع\N{ARABIC FATHA}لی"
    (tmp_path / "gold.txt").write_text(name + "\N{ARABIC SIGN RADI ALLAHOU ANHU}", encoding="utf-8")
    corpus = prepare(
        "text", "--exclude", tmp_path / "gold.txt", files={"a.txt": f"{name}\nآب"}, language="ks"
    )
    assert corpus.targets == ["آب"]


def test_an_empty_file_of_evaluation_sentences_is_refused(prepare, tmp_path):
    (tmp_path / "gold.txt").write_text("\n")
    corpus = prepare("text", "--exclude", tmp_path / "gold.txt", files={"a.txt": MARKED[0]})
    assert (corpus.status, corpus.files) == (1, {})
    assert "gold.txt holds no sentence" in corpus.output


@pytest.mark.parametrize("title", ["", "Zoznam viet\n\n"])
def test_a_table_of_one_column_keeps_its_commas_and_loses_its_title(prepare, title):
    lines = ["Áno, už beží.", "Ďakujem, už som doma."]
    assert prepare("text", files={"a.csv": title + "\n".join(["Text", *lines])}).targets == lines


def test_kashmiri_spellings_are_unified(prepare):
    standard = "\N{ARABIC LETTER KEHEH}\N{ARABIC LETTER ALEF WITH WAVY HAMZA ABOVE}ش\N{ARABIC DAMMA}ر"
    typed = standard.replace("\N{ARABIC LETTER KEHEH}", "\N{ARABIC LETTER KAF}\N{ARABIC TATWEEL}")
    corpus = prepare("text", "--split=1,0", files={"a.txt": f"{typed}\n{standard}\n"}, language="ks")
    assert corpus.rows["train"] == [(zabar.strip(standard, "ks"), standard)]


def test_partly_marked_lines_are_dropped_on_request(prepare, articles):
    partly = "Náš ucitel cita kazdy vecer novy casopis a veľmi sa tesi."
    files = {"a.txt": "\n".join([*articles, partly, "Brat a sused."])}
    assert partly in prepare("text", files=files).targets
    corpus = prepare("text", "--drop-partly-marked", files=files)
    assert partly not in corpus.targets
    assert corpus.stats["dropped"] == {"partly_marked": 1}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("gold.txt", "NAS KON BEZI!\n"),
        ("gold.txt", "Je ráno. Náš kôň beží.\n"),
        ("gold.tsv", "id\ttext\n1\tNas kon bezi.\n"),
        ("gold.jsonl", '{"text": "Nas kon bezi."}\n'),
    ],
)
def test_evaluation_sentences_are_excluded_in_any_spelling(prepare, tmp_path, name, content):
    (tmp_path / name).write_text(content, encoding="utf-8")
    corpus = prepare("text", "--exclude", tmp_path / name, files={"a.txt": "\n".join(MARKED)})
    assert corpus.targets == ["Čaj", "Ďakujem, už som doma."]
    assert corpus.stats["dropped"] == {"excluded": 1}


def test_roman_and_native_pairs(prepare):
    files = {"p.csv": "urdu,roman\nہے,hai\nہے,hay\nگھر,ghar\nghar,ghar\n"}
    corpus = prepare("pairs", "--split=1,0", files=files, language="ur")
    assert corpus.rows["train"] == [("hai", "ہے"), ("hay", "ہے"), ("ghar", "گھر")]


def test_a_corpus_is_read_back_as_it_was_written(prepare):
    first = prepare("text", "--split=1,0", files={"a.txt": '"Náš kôň"\n"Áno, už beží.\nUž nie."\n'})
    assert prepare("pairs", first.folder, "--split=1,0", output="second").rows == first.rows


def test_only_an_earlier_corpus_is_replaced(prepare, tmp_path):
    first = prepare("text", files={"a.txt": "\n".join(MARKED)})
    assert "is an input" in prepare("pairs", first.folder / "train.tsv").output
    assert "test.tsv" not in prepare("text", "--split=9,1", tmp_path / "a.txt").files
    (first.folder / "stats.json").unlink()
    assert "zabar did not write it" in prepare("text", tmp_path / "a.txt").output
