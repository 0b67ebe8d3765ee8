import os
import shutil
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx2
import pytest
from playwright.sync_api import expect, sync_playwright

_PATIENCE_SECONDS = 60


@dataclass
class Server:
    address: str
    client: httpx2.Client
    process: subprocess.Popen
    home: Path

    def log(self):
        return (self.home / "log").read_text(encoding="utf-8")


@pytest.fixture(scope="package")
def serving(tmp_path_factory):
    """Runs the real command, with a home folder of its own."""

    @contextmanager
    def start(*arguments):
        home = tmp_path_factory.mktemp("home")
        command = [sys.executable, "-m", "zabar", "serve", "--port", "0", *map(str, arguments)]
        environment = os.environ | dict.fromkeys(["HOME", "XDG_CONFIG_HOME", "APPDATA"], str(home))
        with (
            (home / "log").open("wb") as log,
            subprocess.Popen(
                command, stdout=subprocess.PIPE, stderr=log, env=environment, cwd=home
            ) as process,
        ):
            try:
                first_line = process.stdout.readline().decode()
                assert first_line, (home / "log").read_text(encoding="utf-8")
                address = first_line.split()[-1]
                with httpx2.Client(base_url=address, timeout=_PATIENCE_SECONDS, trust_env=False) as client:
                    client.get("/health").raise_for_status()
                    yield Server(address, client, process, home)
            finally:
                process.terminate()

    return start


@pytest.fixture(scope="package")
def _dictionary_folder(tmp_path_factory):
    return tmp_path_factory.mktemp("dictionaries")


@pytest.fixture
def dictionaries(_dictionary_folder):
    """The shared server's dictionary files, which are emptied after the test."""
    files = {code: _dictionary_folder / f"{code}.txt" for code in ("sk", "ur")}
    yield files
    for file in files.values():
        file.unlink(missing_ok=True)


@pytest.fixture(scope="package")
def server(serving, _dictionary_folder):
    options = [f"--dictionary={code}={_dictionary_folder / code}.txt" for code in ("sk", "ur")]
    with serving(*options) as running:
        yield running


@pytest.fixture
def client(server):
    return server.client


@pytest.fixture(scope="module")
def browser():
    chromium = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    assert chromium, "the editor's tests need Chromium on PATH"
    expect.set_options(timeout=_PATIENCE_SECONDS * 1000 // 4)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu", "--disable-quic"])


@pytest.fixture
def page(browser, server):
    """The editor, with no draft. A script error, a blocked resource or a request elsewhere fails the test."""
    faults = []
    with browser.new_context(permissions=["clipboard-read", "clipboard-write"]) as context:
        own = (server.address, "blob:", "data:")
        context.on("request", lambda request: request.url.startswith(own) or faults.append(request.url))
        context.on("weberror", lambda error: faults.append(error.error))
        context.on("console", lambda line: "Content Security" in line.text and faults.append(line.text))
        page = context.new_page()
        page.goto(server.address)
        yield page
    assert not faults


@pytest.fixture
def write(page):
    """Choose a language, paste a text, and wait for its result."""

    def paste(language, text):
        page.get_by_label("Language").select_option(language)
        page.get_by_role("textbox", name="Your text").fill(text)
        expect(page.get_by_role("button", name="Copy")).to_be_enabled()
        expect(page.locator(".waiting")).to_have_count(0)

    return paste


@pytest.fixture
def copied(page):
    """Press Copy, and give what is on the clipboard."""

    def copy():
        page.evaluate("document.getElementById('message').textContent = ''")
        page.get_by_role("button", name="Copy").click()
        expect(page.locator("#message")).to_have_text("Copied.")
        return page.evaluate("navigator.clipboard.readText()")

    return copy
