import shutil
import signal
import socket

import pytest
from click.testing import CliRunner

from zabar.cli import main
from zabar.loading import model_folder
from zabar.server import listening


def test_it_listens_on_loopback(server):
    assert server.address.startswith("http://127.0.0.1:")


def test_an_own_model_is_added_and_ctrl_c_ends_quietly(serving, tmp_path):
    folder = shutil.copytree(model_folder("sk"), tmp_path / "sk")
    with serving("--model", folder, "-l", "sk") as server:
        models = server.client.get("/v1/models").json()["models"]
        assert [(model["lang"], model["name"]) for model in models] == [
            ("my-sk", "Slovak (my-sk)"),
            ("sk", "Slovak"),
        ]
        # A worker must not import what happens to lie in the folder that the command was started from.
        (server.home / "pickle.py").write_text("raise SystemExit")
        server.client.put("/v1/dictionary", json={"lang": "sk", "typed": "uz", "spelling": "úz"})
        assert (
            server.client.post("/v1/document?lang=my-sk&name=a", content=b"dakujem uz").text == "ďakujem úz"
        )
        assert len(list(server.home.rglob("zabar/sk.txt"))) == 1
        server.process.send_signal(signal.SIGINT)
        assert (server.process.wait(), server.log()) == (0, "")


def test_an_address_beyond_loopback_turns_dictionary_writes_off(monkeypatch):
    monkeypatch.setattr(listening, "is_loopback", lambda listener: False)
    monkeypatch.setattr(listening, "run", lambda app, listener: None)
    output = CliRunner().invoke(main, ["serve", "--port", "0", "-l", "sk"]).output
    assert "Dictionary writes are off" in output


@pytest.mark.parametrize(
    ("arguments", "hint"),
    [
        (["-l", "xx"], "no model is installed for 'xx'"),
        (["--model", "missing"], "missing"),
        (["-l", "sk,ur", "--dictionary", "words.txt"], "LANG=FILE"),
        (["-l", "sk", "--dictionary", "ur=words.txt"], "LANG=FILE"),
        (["-l", "sk", "--dictionary", "words.txt"], "words.txt, line 1"),
    ],
)
def test_a_bad_option_is_one_line(tmp_path, monkeypatch, arguments, hint):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "words.txt").write_text("pes = macka\n")
    result = CliRunner().invoke(main, ["serve", "--port", "0", *arguments])
    assert (result.exit_code, result.output.count("\n")) == (1, 1)
    assert hint in result.output


def test_a_port_in_use_is_one_line():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = CliRunner().invoke(main, ["serve", "--port", str(taken.getsockname()[1])])
    assert (result.exit_code, result.output.count("\n")) == (1, 1)
    assert "--port" in result.output
