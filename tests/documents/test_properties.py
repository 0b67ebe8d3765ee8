"""For each text format and any mixture of its syntax: restoring only adds marks."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import zabar
from zabar.documents import convert_bytes

WORDS = ["dakujem", "Vsetko", "zia", "dost", "kôň", "z\u030clty", "چھس", "سُہ", "کتاب", "🙂", "a.sk/este"]
COMMON = [*WORDS, *WORDS, " ", " ", " ", "\n", "\r\n", "\r", "\t", ",", ".", '"', "'", "\u2028", "&amp;", "&"]
TIMES = "\n00:00:01,000 --> 00:00:02,000\n"
TAGS = ["<b>", "</b>", "<", ">", "<!--", "-->", "<code>", "</code>"]
FORMATS = {
    "txt": ("", TAGS),
    "srt": (TIMES, [*TAGS, TIMES, "7", "{\\an8}", "JANO: ", "\\N"]),
    "vtt": ("WEBVTT\n" + TIMES, [*TAGS, TIMES, "<v Jano>", "<lang en>", "</lang>", "NOTE "]),
    "md": (
        "",
        [*TAGS, "*", "**", "_", "`", "```", "# ", "- ", "[", "]", "](", ")", "\\", "|", "---", "    ", "$"],
    ),
    "html": ("", [*TAGS, "<p lang=en>", "<p>", "<img alt=", "<a title='", "<script>", "</script>", "&nbsp;"]),
    "csv": ("id,text\n1,", ["\n2,", '\n3,"', '""', ";", "="]),
    "tsv": ("id\ttext\n1\t", ["\n2\t", '\n3\t"', '""']),
    "jsonl": (
        '{"text": ""}\n{"text": "',
        ['"}\n{"text": "', '"}\n{"text": "', "\\n", "\\/", '\\"', "\\u0041 "],
    ),
}


@pytest.fixture(scope="module", params=["sk", "ks"])
def model(request):
    return zabar.load(request.param)


@pytest.mark.parametrize("ending", FORMATS)
@settings(max_examples=100, derandomize=True, deadline=None)
@given(data=st.data(), encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]))
def test_stripping_the_output_gives_the_stripped_input(model, ending, data, encoding):
    start, syntax = FORMATS[ending]
    pieces = data.draw(st.lists(st.sampled_from(COMMON + syntax * 2), max_size=40))
    document = (start + "".join(pieces) + ('"}' if ending == "jsonl" else "")).encode(encoding)
    name = f"a.{ending}"
    restored, report = convert_bytes(model, document, name)
    assert report.changed == (restored != document)
    strip = zabar.stripper(model.orthography.code)
    assert convert_bytes(strip, restored, name)[0] == convert_bytes(strip, document, name)[0]
