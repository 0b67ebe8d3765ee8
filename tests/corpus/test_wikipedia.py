import bz2

import pytest

import zabar


def test_pairs_and_stats(prepare, dump):
    sentence = "Náš starý kôň už nebeží tak rýchlo, ako bežal náš mladý kôň."
    corpus = prepare("wikipedia", files={"skwiki.xml": dump(sentence)})
    bare = "Nas stary kon uz nebezi tak rychlo, ako bezal nas mlady kon."
    assert corpus.files["train.tsv"].decode() == f"input\ttarget\n{bare}\t{sentence}\n"
    expected = {
        "total_sentence_pairs": 1,
        "train_pairs": 1,
        "val_pairs": 0,
        "avg_sentence_length_chars": 60,
        "total_characters": 60,
        "diacritic_characters_count": 15,
        "unique_words": 10,
        "partial": False,
    }
    assert {key: corpus.stats[key] for key in expected} == expected
    for credit in ("https://sk.wikipedia.org/", "CC BY-SA", "skwiki.xml"):
        assert credit in corpus.files["ATTRIBUTION.txt"].decode()


def test_only_the_last_revision_of_articles_is_read(prepare, dump, articles):
    pages = [
        ("Stará", f"#PRESMERUJ [[Nová]]\n\n{articles[0]}", '<ns>0</ns><redirect title="Nová"/>'),
        ("Diskusia:Kôň", articles[1], "<ns>1</ns>"),
        ("Kategória:Kone", articles[2], ""),
        ("Hlavná stránka", articles[3], "<ns>0</ns>"),
        ("Kôň", articles[4], f"<ns>0</ns><revision><text>{articles[5]}</text></revision>"),
    ]
    corpus = prepare("wikipedia", files={"d.xml": dump(*pages)})
    assert " ".join(target for _, target in corpus.rows["train"]) == articles[4]
    assert corpus.stats["dropped"] == {"other_namespace": 3, "redirect": 1}


def test_a_tenth_of_the_articles_is_for_validation(prepare, dump, articles):
    corpus = prepare("wikipedia", files={"d.xml": dump(*articles)})
    assert (len(corpus.rows["train"]), len(corpus.rows["val"])) == (216, 24)
    validation = [target for _, target in corpus.rows["val"]]
    assert {sum(target in article for target in validation) for article in articles} == {0, 4}


def test_packing_encoding_and_workers_change_no_byte(prepare, dump, articles):
    xml = dump(*(f"{article}<!--{'.' * 10_000}-->" for article in articles))
    one = prepare("wikipedia", "-j1", files={"d.xml": xml})
    assert prepare("wikipedia", "-j2", files={"d.xml": xml}, output="two").files == one.files
    multistream = bz2.compress(xml[:999]) + bz2.compress(xml[999:])
    for name, data in {"d.xml.bz2": multistream, "wide.xml": xml.decode().encode("utf-16")}.items():
        assert prepare("wikipedia", "-j1", files={name: data}).rows == one.rows


@pytest.mark.parametrize("damage", [b"", b"</oops>", b"\xff\xfe"], ids=["cut", "tag", "bytes"])
def test_a_broken_dump_names_the_place_and_keeps_the_pairs_so_far(prepare, dump, articles, damage):
    xml = dump(*articles)
    at = xml.index("<title>Článok 30<".encode())
    corpus = prepare("wikipedia", files={"d.xml": xml[:at] + damage + (xml[at:] if damage else b"")})
    assert corpus.status == 1
    assert "after page 30 ('Článok 29')" in corpus.output
    assert "line 35" in corpus.stats["fault"]
    assert corpus.stats["partial"]
    assert len(corpus.targets) == 120


def test_a_cut_bz2_file_keeps_the_pairs_so_far(prepare, dump, articles):
    xml = dump(*(f"{article}<!--{'.' * 1000}-->" for article in articles))
    packed = bz2.compress(xml[:60_000]) + bz2.compress(xml[60_000:])[:-40]
    corpus = prepare("wikipedia", files={"d.xml.bz2": packed})
    assert (corpus.status, corpus.stats["partial"]) == (1, True)
    assert "cut off or damaged after page" in corpus.output
    assert 0 < len(corpus.targets) < 240


@pytest.mark.parametrize(
    "content",
    [
        "",
        "{{Infobox}} Toto nie je XML.",
        "<html><p>Ahoj</p></html>",
        '<?xml version="1.0" encoding="x"?><a/>',
    ],
)
def test_what_is_no_dump_is_refused_and_an_earlier_corpus_stays(prepare, dump, articles, content):
    earlier = prepare("wikipedia", files={"d.xml": dump(*articles)})
    refused = prepare("wikipedia", files={"other.xml": content})
    assert (refused.status, refused.output.count("\n")) == (1, 1)
    assert refused.files == earlier.files


@pytest.mark.parametrize(
    ("language", "kept", "dropped"),
    [
        (
            "cs",
            "Hrad stojí na kopci nad řekou a je vidět z města.",
            "Kôň môže bežať veľmi rýchlo cez celú lúku.",
        ),
        ("ks", "سُہ چھُ کٲشُر زَبان پَران تہٕ لٮ۪کھان۔", "وہ آج صبح اپنے گھر سے بازار کی طرف جا رہا تھا۔"),
        ("hi", "वह आज सुबह अपने घर से बाज़ार जा रहा था।", "He was walking from his home to the market."),
    ],
)
def test_other_languages(prepare, dump, language, kept, dropped):
    files = {"d.xml": dump(f"{kept} {dropped}")}
    corpus = prepare("wikipedia", "--min-chars=20", files=files, language=language)
    stripper = zabar.stripper(language)
    standard = stripper.orthography.normalize(kept)
    assert corpus.rows["train"] == [(stripper(standard), standard)]


def test_a_language_is_its_orthography_file(prepare, dump, tmp_path):
    orthography = tmp_path / "hu.toml"
    orthography.write_text(
        'code = "hu"\nname = "Hungarian"\nscript = "Latin"\nmarked_letters = "á é í ó ú ö ü"\n'
        '[marks]\nacute = "\\u0301"\ndiaeresis = "\\u0308"\n',
        encoding="utf-8",
    )
    sentence = "A vár egy magas dombon áll a folyó fölött, és messzire látszik."
    corpus = prepare("wikipedia", files={"d.xml": dump(sentence)}, language=orthography)
    assert corpus.rows["train"] == [
        ("A var egy magas dombon all a folyo folott, es messzire latszik.", sentence)
    ]
