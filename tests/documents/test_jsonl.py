import pytest

import zabar
from zabar.documents import convert_bytes


@pytest.mark.parametrize(
    ("record", "fields"),
    [
        ('{"id":1.50,  "text" :\t"@", "note": "este"}\r\n\n', ()),
        ('{"meta": {"text": "este"}, "a": "\\"text\\": \\"este", "text": "@"}', ()),
        ('{"Text": "@"}', ()),
        ('{"Text": "este", "text": "@"}', "text"),
        ('{"a": "@", "b": "@", "c": "este"}', ["b", "a"]),
        ('{"pair": {"cs": "este", "sk": "@"}}', "pair.sk"),
        ('{"pair.sk": "@"}', "pair.sk"),
        ('{"turns": [{"role": "este", "say": "@"}, {}, {"say": ["@", "@"]}]}', "turns.say"),
        ('{"text": "a\\/b\\n@ \\"@\\" \\ud83d\\ude42 \\u00C1 \\ud83d"}', ()),
        ('{"n": 1' + "0" * 5000 + ', "text": "\u2028@"}', ()),
    ],
    ids=range(10),
)
def test_only_the_named_strings_change(fix, record, fields):
    assert fix(record.replace("@", "dakujem"), "a.jsonl", fields=fields) == record.replace("@", "ďakujem")


def test_a_string_that_escapes_its_letters_goes_on_doing_so(fix):
    assert fix('{"text": "\\u017eiadost"}', "a.jsonl") == '{"text": "\\u017eiados\\u0165"}'


def test_bad_records_pass_through_and_are_named():
    bad = ['{"text": null}', '{"text": "este"', "[1]", '{"other": "este"}', "[" * 100_000]
    lines = "\n".join([*bad, '{"text": "este"}'])
    converted, report = convert_bytes(zabar.load("sk"), lines.encode(), "a.jsonl")
    assert converted.decode().split("\n") == [*bad, '{"text": "ešte"}']
    assert [line for line, _ in report.skipped] == [1, 2, 3, 4, 5]


@pytest.mark.parametrize(
    ("lines", "fields", "message"),
    [
        ('{"id": 1, "body": "a"}', (), "no record has the field 'text'.*'id', 'body'"),
        ('{"id": 1, "body": "a"}', ["body", "titel"], "no record has the field 'titel'"),
        ('[\n {\n  "text": "a"\n }\n]', (), "not JSON Lines"),
    ],
)
def test_refusals(prose_of, lines, fields, message):
    with pytest.raises(zabar.InputError, match=message):
        prose_of(lines, "a.jsonl", fields=fields)
