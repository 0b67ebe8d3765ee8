import pytest

import zabar
from zabar.documents import convert_bytes


@pytest.fixture(scope="session")
def fix():
    """Converts a document that is given as text, by default with the Slovak model."""
    models = {}

    def fix(text, name, language="sk", **options):
        if language not in models:
            models[language] = zabar.load(language)
        return convert_bytes(models[language], text.encode(), name, **options)[0].decode()

    return fix


class Reader:
    """An editor that changes nothing, and keeps the lines that it is shown."""

    orthography = zabar.stripper("sk").orthography

    def __init__(self):
        self.lines = []

    def __call__(self, text):
        self.lines += [line.strip() for line in text.splitlines() if line.strip()]
        return text

    def edits(self, text):
        self(text)
        return []


@pytest.fixture(scope="session")
def prose_of():
    """The lines that a model would be given for a document."""

    def prose_of(document, name, **options):
        reader = Reader()
        convert_bytes(reader, document.encode() if isinstance(document, str) else document, name, **options)
        return reader.lines

    return prose_of
