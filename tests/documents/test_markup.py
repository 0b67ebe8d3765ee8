"""Subtitles, Markdown and HTML. In each case, «word» is prose and gets its marks; nothing else changes."""

import re

import pytest

import zabar
from zabar.documents import convert_bytes

CUE = "1\n00:00:01,000 --> 00:00:02,000\n"
VTT = "WEBVTT dakujem\n\n"
CASES = {
    "a.srt": [
        CUE + "<i>«Ďakujem»</i> za «všetko».\n",
        CUE + '{\\an8}<font face="dakujem">«Ďaku»</font>jem\n',
        CUE + "- DAKUJEM: «Ešte» raz.\n",
        CUE + "«ĎAKUJEM»: «EŠTE» RAZ.\n",
        CUE + "«Ďakujem»\\N«všetko»\n",
        CUE + "«Ďakujem»\n" + CUE + "\n«Všetko»\n\n\n«ešte»",
        (CUE + "«Ďakujem»\n\n" + CUE + "«Všetko»\n").replace("\n", "\r"),
        "0:0:1.5-->0:0:2.5  X1:10\r\n«Ďakujem»",
    ],
    "a.VTT": [
        VTT
        + "NOTE dakujem\n\nvsetko\n00:01.000 --> 00:02.000 region:este\n<v Stastny>«Ďakujem»\n\nNOTE este\n",
        VTT
        + "STYLE\n::cue(.este) { color: red }\n\n00:01.000 --> 00:02.000\n<c.este>«ešte»</c> &amp; «všetko»",
        VTT + "00:01.000 --> 00:02.000\n«Ďa»<00:01.500>kujem <lang en>este</lang> <lang sk>«ešte»</lang>\n",
        VTT + "00:01.000 --> 00:02.000\r\n«Ďakujem»\r\n«ešte»\r\n\r\nvsetko\r\n00:03.000 --> 00:04.000\r\n",
        VTT,
    ],
    "a.md": [
        "---\ntitle: dakujem\n---\n# «Ďakujem» {#dakujem}\n",
        "+++\r\ntitle = 'dakujem'\r\n+++\r\n«Ďakujem»\r\n",
        "«Ďakujem»\n\n---\n«Všetko»\n\n---\n",
        "**«žia»**«dosť» a _«všetko»_ a ~~«ešte»~~",
        "🙂 `dakujem` «ďakujem»\n\n```dakujem\nvsetko\n```\n\n    este\n",
        '[«Ďakujem»](dakujem "vsetko") ![«žiadosť»](ziadost) [«ešte»][vsetko]\n\n[vsetko]: este\n',
        "[vsetko] a [este][] a [[dakujem]] a <https://a.sk/este>\n\n[vsetko]: a\n[este]: b\n",
        "«Ďakujem»[^este]\n\n[^este]: «Všetko»\n",
        '<div title="este">\ndakujem\n</div>\n\n<b>«žia»</b>«dosť» <code>vsetko</code> <!-- este -->\n',
        "<code>dakujem\n\n«Ďakujem»\n",
        "| «Všetko» | «ešte» |\n|---|---|\n| «ďakujem» \\| a | $este$ |\n",
        "> [!NOTE]\n> - [ ] «Ďakujem» &amp; \\*«všetko»\n",
        "«Ďakujem»\r\r```\rvsetko\r```\r«ešte»\r",
    ],
    "a.html": [
        "<!DOCTYPE html><title>«Ďakujem»</title><p class=dakujem><b>«žia»</b>«dosť»<!-- este --></P>",
        "<script>a = '<p>dakujem'</script><STYLE>.este {}</STYLE><textarea>este</textarea>«Všetko»",
        "<pre><b>dakujem</b></pre><code>vsetko</code> <span translate=no>este</span> «ešte»",
        "<img src=este alt=\"«Ďakujem» > «všetko»\" data-title='este' TITLE='«ešte»'><a title=«všetko»>",
        "<p lang=en>este <i lang=sk-SK>«ešte»</i> este<p>«ešte»",
        "<ul><li lang=en>este<li>«ešte»</ul><table><tr><td lang=en><p>este<tr><td>«ešte»</table>",
        "<div lang=en><div>este</div>este</div>«ešte»<br lang=en>«ešte»</span>",
        "«Ďakujem»&nbsp;«všetko» &amp; «ešte» & a < b &neznamy; &#x1F642;",
        "<?php echo 'a > dakujem' ?>«Ďakujem» {{ este }}",
        '<script src="a"/>«Ďakujem»<span lang="en"/> «ešte»',
        '«Ďakujem» <a href="este>este',
    ],
}


@pytest.mark.parametrize(("name", "case"), [(name, case) for name in CASES for case in CASES[name]])
def test_only_prose_changes(fix, name, case):
    marked = re.sub("[«»]", "", case)
    bare = re.sub("«(.*?)»", lambda word: zabar.strip(word[1], "sk"), case)
    assert fix(bare, name) == marked
    assert convert_bytes(zabar.stripper("sk"), marked.encode(), name)[0].decode() == bare


@pytest.mark.parametrize(
    ("name", "document", "lines"),
    [
        ("a.srt", f"{CUE}Dnes\r\n<i>kupa</i> psa.\n\n{CUE}Ahoj", ["Dnes kupa psa.", "Ahoj"]),
        ("a.md", "> Dnes\n> *kupa* psa.  \nAhoj\n- a\n- b", ["Dnes kupa psa.", "Ahoj", "a", "b"]),
        (
            "a.html",
            "<p>Dnes\n  k&uacute;<b>pa</b> psa.<br>Ahoj<td>a<td>b",
            ["Dnes kúpa psa.", "Ahoj", "a", "b"],
        ),
        ("a.html", "Dnes <a title=Ahoj>kupa</a> psa.", ["Dnes kupa psa.", "Ahoj"]),
    ],
)
def test_context_crosses_only_breaks_that_are_layout(prose_of, name, document, lines):
    assert prose_of(document, name) == lines


def test_an_entity_is_a_letter_of_its_word(fix):
    assert fix("&#382;iadost, &zcaron;iadost", "a.html") == "&#382;iadosť, &zcaron;iadosť"
    assert convert_bytes(zabar.stripper("sk"), b"&zcaron;iados&#357;", "a.md")[0] == b"ziadost"


def test_a_transliterated_word_keeps_the_markup_that_splits_it(fix):
    page = fix("<b>paki</b>stan", "a.html", "ur")
    assert re.fullmatch("<b>.+</b>.+", page)
    assert re.sub("</?b>", "", page) == "پاکستان"


def test_transliteration_leaves_the_punctuation_of_markup(fix):
    assert fix("1. aap\\. [aap](a,b)?", "a.md", "ur") == "1. آپ\\. [آپ](a,b)؟"
    assert fix(f"{CUE}aap &amp; aap,\n", "a.srt", "ur") == f"{CUE}آپ &amp; آپ،\n"


def test_a_spelling_of_the_user_stays_text():
    model = zabar.load("ur", dictionary={"aap": '<i> & "x"'})
    page = convert_bytes(model, b'<p title="aap" alt=aap>aap', "a.html")[0]
    assert page == (b'<p title="<i> &amp; &#34;x&#34;" alt=<i&#62;&#32;&amp;&#32;"x">&lt;i> &amp; "x"')


def test_a_page_agrees_with_the_encoding_that_it_declares(fix):
    assert fix("<meta charset=windows-1250>este", "a.html") == "<meta charset=windows-1250>e&#353;te"
    page = '<meta content="text/html; charset=windows-1250">žiadost'.encode("cp1250")
    converted = convert_bytes(zabar.load("sk"), page, "a.html", encoding="cp1250")[0]
    assert converted.decode() == '<meta content="text/html; charset=utf-8">žiadosť'


def test_a_page_in_another_language_is_left_and_named():
    page = b'<!DOCTYPE html>\n<html lang="en"><p>dakujem'
    converted, report = convert_bytes(zabar.load("sk"), page, "a.html")
    assert converted == page
    assert [(line, "lang='en'" in reason) for line, reason in report.skipped] == [(2, True)]


@pytest.mark.parametrize(
    ("name", "document", "message"),
    [
        ("a.srt", "{1}{50}Dakujem", "no cue times"),
        ("a.html", "<div>" * 1001, "nested over 1,000"),
        ("a.md", ">" * 1001 + " a", "nested over 1,000"),
        ("a.json", '{"text": "a"}', "--format"),
    ],
    ids=["no cues", "deep HTML", "deep Markdown", "unsupported"],
)
def test_refusals(prose_of, name, document, message):
    with pytest.raises(zabar.InputError, match=message):
        prose_of(document, name)


def test_a_document_past_the_size_limit_is_refused(prose_of):
    with pytest.raises(zabar.InputError, match="over 32,000,000 characters"):
        prose_of(b"a " * 16_000_001, "a.md")
