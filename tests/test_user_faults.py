"""Faults that users report of similar tools, one test for each kind.

Time that grows with the square of the input is a matter for the benchmarks.
"""

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
import regex
from click.testing import CliRunner

import zabar
from zabar.cli import main

KEHEH, KAF = "\N{ARABIC LETTER KEHEH}", "\N{ARABIC LETTER KAF}"
MADDA, ALEF = "\N{ARABIC MADDAH ABOVE}", "\N{ARABIC LETTER ALEF}"
ALEF_WITH_MADDA = "\N{ARABIC LETTER ALEF WITH MADDA ABOVE}"


def test_line_breaks_and_spacing_stay():
    assert (
        zabar.restore("Prvy riadok.\r\n\r\n\tDruhy  riadok.\n", "sk")
        == "Prvý riadok.\r\n\r\n\tDruhý  riadok.\n"
    )


def test_long_input_is_done_to_its_end():
    assert zabar.restore("dakujem za pomoc " * 2000, "sk") == "ďakujem za pomoc " * 2000


def test_punctuation_stays():
    typed = 'Co?! No... dobre (asi), "uvidime".'
    restored = zabar.restore(typed, "sk")
    assert regex.sub(r"\p{L}", "x", restored) == regex.sub(r"\p{L}", "x", typed)
    assert "uvidíme" in restored


def test_addresses_get_no_accents():
    restored = zabar.restore("Pozri https://example.org/ziadost a napis na ziak@example.org.", "sk")
    assert restored == "Pozri https://example.org/ziadost a napíš na ziak@example.org."


def test_a_typed_mark_is_never_replaced():
    word = zabar.load("sk").analyze("Dnes kúpa psa.").words[1]
    assert word.text == "kúpa"
    assert all("ú" in alternative.text for alternative in word.alternatives)


def test_marks_are_not_doubled_on_half_marked_text():
    typed = "سُہ چھ کٲشُر"
    restored = zabar.restore(typed, "ks")
    remaining = iter(restored)
    assert all(character in remaining for character in typed)
    assert not regex.search(r"(\p{M})\p{M}*\1", restored)
    assert zabar.strip(restored, "ks") == zabar.strip(typed, "ks")


def test_capitals_get_the_choices_of_ordinary_case():
    ordinary = zabar.restore("Vcera sme boli v Kosiciach", "sk")
    assert (
        zabar.restore("VCERA SME BOLI V KOSICIACH", "sk") == ordinary.upper() == "VČERA SME BOLI V KOŠICIACH"
    )


@pytest.mark.parametrize(
    "right",
    [
        "Agentúra NASA vypustila sondu.",
        "Vedci skúmali vzorky DNA.",
        "Teplota vystúpi na 18 stupňov C.",
        "Urob to UŽ dnes, je to VEĽMI dôležité.",
        "Vláda ČR rokovala s EÚ.",
        "NAŠA DOMÁCNOSŤ\nje čistá.",
    ],
)
def test_an_abbreviation_does_not_become_an_ordinary_word(right):
    assert zabar.restore(zabar.strip(right, "sk"), "sk") == right


def test_nothing_is_normalized():
    assert zabar.restore("ko\u0302n\u030c bezi", "sk") == "ko\u0302n\u030c beží"


def test_a_mark_is_not_lost_in_decomposing():
    composed, decomposed = (zabar.restore(alef + "ب", "ks") for alef in (ALEF_WITH_MADDA, ALEF + MADDA))
    assert composed.startswith(ALEF_WITH_MADDA)
    assert decomposed.startswith(ALEF + MADDA)
    assert decomposed.replace(ALEF + MADDA, ALEF_WITH_MADDA) == composed


def test_look_alike_letters_get_the_same_marks_and_stay():
    standard = zabar.restore(f"{KEHEH}اشر", "ks")
    assert standard != f"{KEHEH}اشر"
    assert zabar.restore(f"{KAF}اشر", "ks") == standard.replace(KEHEH, KAF)


def test_empty_and_one_word_input():
    assert zabar.restore("", "sk") == zabar.restore("", "ks") == zabar.transliterate("", "ur") == ""
    assert zabar.strip(zabar.restore("چھس", "ks"), "ks") == "چھس"
    assert zabar.transliterate("hai", "ur") == "ہے"


def test_no_word_mixes_scripts():
    words = regex.findall(r"[\p{L}\p{M}]+", zabar.transliterate("theek.hoon engineering", "ur"))
    assert len(words) >= 3
    assert all(regex.fullmatch(r"\p{scx=Arabic}+", word) for word in words)


def test_a_curly_apostrophe_is_an_apostrophe():
    assert zabar.transliterate("ma\u2019loom", "ur") == zabar.transliterate("ma'loom", "ur") != "ma'loom"


def test_chat_spellings_give_one_word():
    assert zabar.transliterate("nahi nahin nhi", "ur").split() == ["نہیں"] * 3


def test_a_number_does_not_fail_its_record():
    lines = '{"text": "dakujem"}\n{"text": 3.5}\n{"text": "vsetko"}\n'
    result = CliRunner().invoke(main, ["restore", "-l", "sk", "--format", "jsonl"], input=lines)
    assert [json.loads(line)["text"] for line in result.stdout.splitlines()] == ["ďakujem", 3.5, "všetko"]
    assert (result.exit_code, "line 2" in result.stderr) == (0, True)


def test_a_word_can_be_protected(tmp_path):
    (tmp_path / "names.txt").write_bytes(b"Stastny\n")
    assert zabar.restore("Pan Stastny", "sk", dictionary=tmp_path / "names.txt").endswith(" Stastny")


@pytest.mark.parametrize("spelling", ["علی", "عالی"])
def test_the_tool_can_be_corrected(spelling):
    word = zabar.load("ur", dictionary={"ali": spelling}).analyze("kal ali aaya").words[1]
    assert (word.text, word.source) == (spelling, "user")


def test_subtitles_are_not_rebuilt(tmp_path):
    cue = '7\r\n00:00:01,000 --> 00:00:02,000\r\n<font color="red">{}</font>\r\n'
    (tmp_path / "a.srt").write_bytes(cue.format("Dobry den").encode())
    zabar.convert_file(tmp_path / "a.srt", tmp_path / "b.srt", "sk")
    assert (tmp_path / "b.srt").read_bytes().decode() == cue.format("Dobrý deň")


def test_threads_can_share_a_model():
    model = zabar.load("sk")
    with ThreadPoolExecutor(8) as pool:
        results = set(pool.map(model, ["zlty kon"] * 400))
    assert results == {model("zlty kon")} == {"žltý kôň"}


FIRST_USE = """
import os, sys

def watch(event, arguments):
    writes = event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)
    if writes or event.startswith("socket.") or event in ("os.mkdir", "subprocess.Popen"):
        print(event, arguments)

sys.addaudithook(watch)
import zabar

assert zabar.restore("dakujem", "sk") != "dakujem"
assert not {"torch", "transformers"} & set(sys.modules)
"""


def test_first_use_downloads_and_writes_nothing(tmp_path):
    environment = os.environ | {"HOME": str(tmp_path)}
    run = subprocess.run(
        [sys.executable, "-B", "-c", FIRST_USE], capture_output=True, cwd=tmp_path, env=environment
    )
    assert (run.returncode, run.stdout, run.stderr) == (0, b"", b"")
    assert list(tmp_path.iterdir()) == []


def test_text_can_be_passed_by_option_pipe_and_file(tmp_path):
    (tmp_path / "a.txt").write_bytes(b"dobry vecer\n")
    for arguments in ["--text", "dobry vecer"], [], [str(tmp_path / "a.txt")]:
        result = CliRunner().invoke(
            main, ["restore", "-l", "sk", *arguments], input="" if arguments else "dobry vecer\n"
        )
        assert result.stdout == "dobrý večer\n"
    shown = CliRunner().invoke(main, ["restore", "--help"]).stdout
    assert all(way in shown for way in ('--text "dobry vecer"', "| zabar restore", "[FILE]"))
