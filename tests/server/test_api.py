import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import cache

import pytest

import zabar

load = cache(zabar.load)

KASHMIRI = "سہ چھ کاشر"


def convert(client, lang, text, **options):
    response = client.post(f"/v1/{load(lang).task}", json={"lang": lang, "text": text, **options})
    assert response.status_code == 200, response.text
    return response.json()


def test_everyday_sentences(client):
    assert convert(client, "sk", "Dakujem, uz som doma.")["text"] == "Ďakujem, už som doma."
    assert convert(client, "ur", "aap kahan ja rahe hain")["text"] == "آپ کہاں جا رہے ہیں"


@pytest.mark.parametrize(
    ("lang", "text", "options"),
    [
        ("sk", "", {}),
        ("sk", "Prvy riadok.\r\n\r\n\tDruhy  riadok.\0\u2028", {}),
        ("sk", "Sused si kupa psa.", {"min_confidence": 0.99}),
        ("sk", "Pan Stastny", {"dictionary": {"Stastny": "Stastny"}}),
        ("sk", "dakujem za pomoc " * 2000, {}),  # long enough for a worker process
        ("ks", KASHMIRI, {"only": "fatha,damma,kasra"}),
        ("ks", KASHMIRI, {"only": ["kasra"], "none_bias": -2}),
        ("ur", "kal ali aaya, 25 din baad.", {"keep_punctuation": True, "native_digits": True}),
        ("hi", "aap kaise hain", {}),
    ],
    ids=lambda value: str(value)[:20],
)
def test_answers_are_the_librarys(client, lang, text, options):
    expected = load(lang).with_options(**options).analyze(text)
    assert convert(client, lang, text, **options) == expected.to_dict()
    assert convert(client, lang, text, words=False, **options) == {"text": expected.text, "words": []}


def test_offsets_count_code_points(client):
    (word,) = convert(client, "sk", "😀 dakujem")["words"]
    assert (word["start"], word["end"], word["output_start"], word["output_end"]) == (2, 9, 2, 9)


@pytest.mark.parametrize("copies", [0, 1, 50])
@pytest.mark.parametrize("lang", ["sk", "ur"])
def test_a_batch_gives_each_text_its_own_result(client, lang, copies):
    texts = ["kal uz", "", "dva\nriadky hain"] * copies
    response = client.post(f"/v1/{load(lang).task}/batch", json={"lang": lang, "texts": texts})
    assert response.json() == {"results": [load(lang).analyze(text).to_dict() for text in texts]}


def test_clients_at_once_get_the_serial_answers(client):
    jobs = [("sk", "zlty kon"), ("ks", KASHMIRI), ("ur", "kya haal hai"), ("sk", "cas su peniaze")] * 16
    with ThreadPoolExecutor(32) as pool:
        answers = list(pool.map(lambda job: convert(client, *job), jobs))
    assert answers == [load(lang).analyze(text).to_dict() for lang, text in jobs]


def test_models_and_health(client):
    listing = client.get("/v1/models").json()
    models = {model["lang"]: model for model in listing["models"]}
    assert (models["ks"]["task"], models["ks"]["direction"]) == ("restore", "rtl")
    assert models["ks"]["often_omitted"] == ["fatha", "damma", "kasra"]
    assert models["ur"]["task"] == "transliterate"
    assert listing["dictionary_writes"]
    assert client.get("/health").json()["status"] == "ok"


@pytest.mark.parametrize(
    ("body", "field"),
    [
        ('{"lang": "sk"}', "text"),
        ('{"lang": "sk", "text": 3.5}', "text"),
        ('{"lang": "sk", "text": "\\ud83d"}', "text"),
        ('{"text": "a"}', "lang"),
        ('{"lang": "xx", "text": "a"}', "lang"),
        ('{"lang": "ur", "text": "a"}', "lang"),
        ('{"lang": "sk", "text": "a", "only": "fatha"}', "only"),
        ('{"lang": "sk", "text": "a", "only": 3}', "only"),
        ('{"lang": "sk", "text": "a", "none_bias": NaN}', "none_bias"),
        ('{"lang": "sk", "text": "a", "min_confidence": 80}', "min_confidence"),
        ('{"lang": "sk", "text": "a", "native_digits": true}', "native_digits"),
        ('{"lang": "sk", "text": "a", "dictionary": {"pes": "mačka"}}', "dictionary"),
        ('{"lang": "sk", "text": "a"', "body"),
        ('["sk"]', "body"),
        ("", "body"),
    ],
)
def test_a_malformed_request_names_its_field(client, body, field):
    response = client.post("/v1/restore", content=body, headers={"Content-Type": "application/json"})
    assert (response.status_code, response.json()["field"]) == (422, field)
    assert response.json()["detail"].startswith(field)


@pytest.mark.parametrize(
    "body", [b"[" * 100_000, b'{"text": "\xe8"}', b'{"\\ud800": 1}', b"1" * 5000], ids=len
)
def test_an_unreadable_body_is_the_clients_error(client, body):
    response = client.post("/v1/restore", content=body, headers={"Content-Type": "application/json"})
    assert response.status_code in (400, 422)


def save(client, typed, spelling, lang="ur"):
    return client.put("/v1/dictionary", json={"lang": lang, "typed": typed, "spelling": spelling})


def test_a_saved_spelling_is_what_the_command_reads(client, dictionaries):
    assert save(client, "ali", "عالی").json() == {"previous": None}
    assert save(client, "ali", "الی").json() == {"previous": "عالی"}
    (word,) = convert(client, "ur", "ali")["words"]
    assert (word["text"], word["source"]) == ("الی", "user")
    command = ["transliterate", "-l", "ur", "--dictionary", dictionaries["ur"], "--text", "ali"]
    assert subprocess.check_output([sys.executable, "-m", "zabar", *command]).decode().strip() == "الی"
    assert convert(client, "ur", "ali", user_dictionary=False)["text"] == load("ur")("ali")
    assert save(client, "ali", None).json() == {"previous": "الی"}
    assert convert(client, "ur", "ali")["text"] == load("ur")("ali")


def test_the_file_is_followed_as_it_is_edited_and_a_requests_entries_win(client, dictionaries):
    dictionaries["sk"].write_text("uz\ndakujem\n")
    assert convert(client, "sk", "dakujem uz", dictionary={"uz": "úz"})["text"] == "dakujem úz"
    dictionaries["sk"].write_text("uz\npes = macka\n")
    response = client.post("/v1/restore", json={"lang": "sk", "text": "uz"})
    assert response.status_code == 409
    assert "sk.txt, line 2" in response.json()["detail"]
    assert str(dictionaries["sk"].parent) not in json.dumps(response.json())


@pytest.mark.parametrize(
    ("typed", "spelling", "field"),
    [("dva slova", "x", "typed"), ("pes", "mačka", "spelling"), ("pes", "peš\nuz = uz", "spelling")],
)
def test_a_bad_entry_is_refused_and_nothing_is_written(client, dictionaries, typed, spelling, field):
    response = save(client, typed, spelling, "sk")
    assert (response.status_code, response.json()["field"]) == (422, field)
    assert not dictionaries["sk"].exists()


@pytest.mark.parametrize("spelling", ["اس نے", 'a"b', "a=b;c", "#1", "a\tb"])
def test_any_spelling_that_is_accepted_comes_back_the_same(client, dictionaries, spelling):
    assert save(client, "isne", spelling).status_code == 200
    assert convert(client, "ur", "isne")["text"] == spelling


def test_spellings_saved_at_once_are_all_kept(client, dictionaries):
    words = [f"slovo{letter}" for letter in "abcdefghijklmnop"]
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda word: save(client, word, f"š{word[1:]}", "sk").raise_for_status(), words))
    assert convert(client, "sk", " ".join(words))["text"] == " ".join(f"š{word[1:]}" for word in words)
