import gzip
import io
from urllib.parse import unquote

import docx
import pytest


def upload(client, name, content, **query):
    return client.post("/v1/document", params={"lang": "sk", "name": name, **query}, content=content)


@pytest.mark.parametrize(
    ("name", "template", "query"),
    [
        ("a.txt", "", {}),
        ("a.SRT", "7\r\n00:00:01,000 --> 00:00:02,000\r\n<i>{}</i>\r\n", {}),
        ("a.md", "`dakujem` {}\n", {}),
        ("a", "<p class=dakujem>{}</p>", {"format": "html"}),
        ("a.csv", "kod;veta\r\nuz;{}\r\n", {"column": "Veta"}),
        ("a.jsonl", '{{"kod": "uz", "veta": "{}"}}\n', {"field": "veta"}),
    ],
)
def test_only_the_prose_changes(client, name, template, query):
    response = upload(client, name, template.format("dakujem pekne").encode(), **query)
    assert response.content == template.format("ďakujem pekne").encode()


def test_a_word_file(client):
    document, file = docx.Document(), io.BytesIO()
    document.add_paragraph("dakujem pekne")
    document.save(file)
    fixed = upload(client, "list.docx", file.getvalue()).content
    assert docx.Document(io.BytesIO(fixed)).paragraphs[0].text == "ďakujem pekne"


def test_options_and_the_dictionary_apply(client, dictionaries):
    dictionaries["sk"].write_text("uz\n")
    assert upload(client, "a.txt", b"uz dakujem vam", only="caron,circumflex").text == "uz ďakujem vam"
    assert upload(client, "a.txt", "čo dakujem".encode("cp1250"), encoding="cp1250").text == "čo ďakujem"
    assert upload(client, "a.txt", b"hai.", lang="ur", keep_punctuation=True).text == "ہے."


def test_skipped_records_are_named(client):
    response = upload(client, "a.jsonl", b'{"text": "uz"}\n{"text": 3.5}\n', field="text")
    assert response.text == '{"text": "už"}\n{"text": 3.5}\n'
    assert (response.headers["Zabar-Skipped"], response.headers["Zabar-Skipped-Lines"]) == ("1", "2")


@pytest.mark.parametrize(
    ("name", "content", "query", "hint"),
    [
        ("a.docx", b"not a zip", {}, "a.docx"),
        ("a.pdf", b"%PDF-1.7", {}, "pdf"),
        ("a.txt.GZ", gzip.compress(b"uz", mtime=0), {}, "unpack it first"),
        ("a.txt", "čo".encode("cp1250"), {}, "encoding"),
        ("a.txt", b"uz", {"encoding": "hex"}, "encoding"),
        ("a.txt", b"uz", {"encoding": "utf-16"}, "encoding"),
        ("a.csv", b"meno,mesto\nJan,Kosice\n", {}, "mesto"),
        ("a.txt", b"uz", {"native_digits": True}, "native_digits"),
        ("a.txt", b"uz", {"colum": "text"}, "colum"),
    ],
)
def test_a_file_that_cannot_be_used_says_why(client, name, content, query, hint):
    response = upload(client, name, content, **query)
    assert response.status_code == 422
    assert hint in response.json()["detail"]


def test_a_form_is_refused_and_not_taken_for_the_file(client):
    response = client.post("/v1/document?lang=sk&name=a.txt", files={"file": ("a.txt", b"uz")})
    assert (response.status_code, response.json()["field"]) == (422, "body")


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("žiadosť.html", "žiadosť-zabar.html"),
        ('a"; b\r\nSet-Cookie: c.txt', 'a"; bSet-Cookie: c-zabar.txt'),
        ("../../notes.txt", "notes-zabar.txt"),
        ("C:\\Users\\notes.txt", "notes-zabar.txt"),
        ("a\N{RIGHT-TO-LEFT OVERRIDE}b.txt", "ab-zabar.txt"),
        ("folder/", "document-zabar"),
    ],
)
def test_a_files_name_stays_a_name(client, name, expected):
    headers = upload(client, name, b"uz").headers
    kind, _, encoded = headers["Content-Disposition"].partition("; filename*=UTF-8''")
    assert (kind, unquote(encoded)) == ("attachment", expected)
    assert not set(encoded) & set('"; \r\n')
    assert headers["Content-Type"] == "application/octet-stream"
