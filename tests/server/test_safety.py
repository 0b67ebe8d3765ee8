import pytest
from fastapi.testclient import TestClient

import zabar
from zabar.loading import model_folder
from zabar.server import Served, create_app

ENTRY = {"lang": "sk", "typed": "uz", "spelling": "úz"}


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "other.example"},
        {"Host": "localhost.other.example"},
        {"Host": "127.0.0.1.other.example:80"},
        {"Host": "0.0.0.0"},
        {"Origin": "https://other.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site", "Sec-Fetch-Mode": "navigate"},
    ],
    ids=str,
)
def test_another_site_can_neither_read_nor_write(client, dictionaries, headers):
    for response in (
        client.get("/v1/models", headers=headers),
        client.post("/v1/restore", json={"lang": "sk", "text": "uz"}, headers=headers),
        client.options("/v1/dictionary", headers=headers | {"Access-Control-Request-Method": "PUT"}),
        client.put("/v1/dictionary", json=ENTRY, headers=headers),
    ):
        assert response.status_code == 403
        assert "Access-Control-Allow-Origin" not in response.headers
    assert not dictionaries["sk"].exists()


@pytest.mark.parametrize("host", ["localhost:8731", "LOCALHOST", "127.0.0.1:9000", "[::1]:8731"])
def test_the_servers_own_names_work(client, host):
    headers = {"Host": host, "Origin": f"http://{host.lower()}"}
    assert client.get("/v1/models", headers=headers).status_code == 200


def test_a_link_may_open_the_page_but_no_site_may_frame_it(client):
    response = client.get("/", headers={"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Mode": "navigate"})
    assert response.status_code == 200
    assert "frame-ancestors 'none'" in response.headers["Content-Security-Policy"]


def test_a_request_cannot_name_a_path(client, tmp_path):
    (file := tmp_path / "words.txt").write_text("uz\n")
    for field, path in ("lang", model_folder("sk")), ("dictionary", file):
        response = client.post("/v1/restore", json={"lang": "sk", "text": "uz", field: str(path)})
        assert (response.status_code, response.json()["field"]) == (422, field)
    assert client.post("/v1/document", params={"lang": "sk", "name": str(file)}).content == b""
    assert client.get("/static/%2e%2e/app.py").status_code == 404


@pytest.mark.parametrize("declared", [True, False])
@pytest.mark.parametrize(
    ("path", "limit"), [("/v1/restore", "json_bytes"), ("/v1/document?lang=sk&name=a", "document_bytes")]
)
def test_a_body_past_the_limit_gets_413(client, path, limit, declared):
    size = client.get("/v1/models").json()["limits"][limit]
    body = b" " * (size + 1)
    headers = {"Content-Type": "application/json"}
    response = client.post(path, content=body if declared else iter([body]), headers=headers)
    assert response.status_code == 413
    assert f"{size // 1_000_000} MB" in response.json()["detail"]


def test_nothing_that_is_sent_is_logged(server):
    server.client.post("/v1/restore", json={"lang": "sk", "text": "tajomstvo"})
    server.client.post("/v1/restore", json={"lang": "sk", "tajomstvo": 1})
    server.client.post("/v1/document?lang=sk&name=tajomstvo.docx", content=b"tajomstvo")
    assert server.log() == ""


class Faulty:
    orthography = zabar.stripper("sk").orthography

    def read(self, passage):
        raise KeyError(passage.tokens[0])


def test_a_fault_is_logged_without_the_text(caplog):
    app = create_app({"sk": Served(zabar.Model(Faulty()), "Slovak")})
    response = TestClient(app, "http://localhost").post(
        "/v1/restore", json={"lang": "sk", "text": "tajomstvo"}
    )
    assert response.status_code == 500
    assert "KeyError" in caplog.text
    assert "tajomstvo" not in caplog.text + response.text


def test_a_public_app_answers_to_addresses_and_its_own_names_only():
    app = create_app({}, public=True, host_names=["Desk.example"])
    for host, status in ("192.0.2.7:8731", 200), ("desk.example", 200), ("other.example", 403):
        assert TestClient(app).get("/health", headers={"Host": host}).status_code == status


def test_once_others_can_reach_it_the_personal_dictionary_is_off_limits(serving):
    with serving("-l", "sk", "--allow-host", "desk.example") as server:
        (personal := server.home / "zabar" / "sk.txt").parent.mkdir()
        personal.write_text("dakujem\n")
        assert not server.client.get("/v1/models").json()["dictionary_writes"]
        assert server.client.put("/v1/dictionary", json=ENTRY).status_code == 403
        assert personal.read_text() == "dakujem\n"
        assert (
            server.client.post("/v1/restore", json={"lang": "sk", "text": "dakujem"}).json()["text"]
            == "ďakujem"
        )
