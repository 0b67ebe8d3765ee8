import json
from types import SimpleNamespace
from xml.sax.saxutils import escape

import pytest
from click.testing import CliRunner

from zabar.cli import main

SITE = """<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/" xml:lang="sk">
<siteinfo><sitename>Wikipédia</sitename><base>https://sk.wikipedia.org/wiki/Hlavn%C3%A1_str%C3%A1nka</base>
<namespaces><namespace key="0"/><namespace key="6">Súbor</namespace><namespace key="14">Kategória</namespace>
</namespaces></siteinfo>
"""


@pytest.fixture
def dump():
    """Makes the bytes of a dump from articles. A page may also be (title, text, XML before the revision)."""

    def make(*pages):
        xml = SITE
        for number, page in enumerate(pages):
            title, text, head = (f"Článok {number}", page, "<ns>0</ns>") if isinstance(page, str) else page
            xml += (
                f"<page><title>{title}</title>{head}<revision><text>{escape(text)}</text></revision></page>\n"
            )
        return (xml + "</mediawiki>\n").encode()

    return make


@pytest.fixture
def articles():
    """Sixty articles of four sentences, all different."""
    people = [
        "Náš učiteľ",
        "Môj starší brat",
        "Mladý žiak",
        "Starý záhradník",
        "Známy maliar",
        "Váš dobrý sused",
    ]
    deeds = ["číta každý večer", "kúpil včera ráno", "našiel v knižnici", "požičal svojmu synovi"]
    things = ["veľkú knihu", "krásny časopis", "dlhý článok", "nový zošit", "ťažkú učebnicu"]
    topics = ["o živote včiel", "o dejinách nášho mesta"]
    return [
        " ".join(f"{person} {deed} {thing} {topic} a veľmi sa teší." for deed in deeds)
        for person in people
        for thing in things
        for topic in topics
    ]


@pytest.fixture
def prepare(tmp_path):
    """Runs `zabar prepare` on files given as name=content, and reads back the corpus."""

    def run(command, *arguments, files=None, language="sk", output="corpus"):
        folder = tmp_path / output
        for name, content in (files or {}).items():
            (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        inputs = [tmp_path / name for name in files or ()]
        words = ["prepare", command, *inputs, *arguments, "-l", language, "-o", folder]
        result = CliRunner().invoke(main, list(map(str, words)), catch_exceptions=False)
        written = {path.name: path.read_bytes() for path in folder.glob("*")}
        rows = {
            name.removesuffix(".tsv"): [tuple(line.split("\t")) for line in data.decode().split("\n")[1:-1]]
            for name, data in sorted(written.items())
            if name.endswith(".tsv")
        }
        return SimpleNamespace(
            status=result.exit_code,
            output=result.output,
            folder=folder,
            files=written,
            rows=rows,
            targets=sorted(row[1] for split in rows.values() for row in split),
            stats=json.loads(written.get("stats.json", "{}")),
        )

    return run
