"""The shapes and limits of requests and answers, from which the OpenAPI document is made."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, JsonValue, StringConstraints

from zabar.documents import FORMATS
from zabar.engine.lattice import Source
from zabar.text.orthography import Task

LARGEST_JSON = 2_000_000
LARGEST_DOCUMENT = 50_000_000
MOST_TEXTS = 10_000
_MOST_ENTRIES = 1_000

# Any constraint makes pydantic refuse half a surrogate pair, which could not be sent back as UTF-8.
_Text = Annotated[str, StringConstraints(max_length=LARGEST_JSON)]
_Name = Annotated[str, StringConstraints(min_length=1, max_length=255)]
_LANG = "A `lang` from `GET /v1/models`."


class _Request(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, use_attribute_docstrings=True)


class ModelOptions(_Request):
    lang: _Name = Field(description=_LANG)
    min_confidence: float = Field(0, ge=0, le=1)
    """Leave a word as typed when less sure than this."""
    user_dictionary: bool = True
    """Follow the user's dictionary file on the server."""


class _RestoreOptions(_Request):
    only: Annotated[list[_Name], Field(max_length=100)] | _Name | None = None
    """Add only these marks, as a list or separated by commas. `GET /v1/models` names them."""
    none_bias: float = Field(0, ge=-1000, le=1000)
    """Above 0 marks less, below 0 more."""


class _TransliterateOptions(_Request):
    keep_punctuation: bool = False
    """Keep `. , ? ;` as they are."""
    native_digits: bool = False
    """Write digits in the target script."""


class TextOptions(ModelOptions):
    model_config = ConfigDict(strict=True)

    dictionary: Annotated[dict[_Name, _Name], Field(max_length=_MOST_ENTRIES)] | None = None
    """Typed words and their spellings, for this request only. They win over the user's dictionary file."""
    words: bool = True
    """False leaves `words` empty, which is much quicker on long text."""


class _OneText(TextOptions):
    text: _Text


class _Batch(TextOptions):
    texts: list[_Text] = Field(max_length=MOST_TEXTS)


def _example(**fields: JsonValue) -> ConfigDict:
    return ConfigDict(json_schema_extra={"examples": [fields]})


class RestoreRequest(_RestoreOptions, _OneText):
    model_config = _example(lang="sk", text="Dakujem, uz som doma.")


class RestoreBatch(_RestoreOptions, _Batch):
    model_config = _example(lang="sk", texts=["Dobry den.", "Dakujem."])


class TransliterateRequest(_TransliterateOptions, _OneText):
    model_config = _example(lang="ur", text="aap kahan ja rahe hain")


class TransliterateBatch(_TransliterateOptions, _Batch):
    model_config = _example(lang="ur", texts=["shukriya", "aap kaise hain?"])


class DocumentQuery(_RestoreOptions, _TransliterateOptions, ModelOptions):
    name: _Name = Field(examples=["letter.txt"])
    """The file's name. Its ending gives the format; it is never used as a path."""
    only: _Name | None = None
    """Add only these marks, separated by commas."""
    format: _Name | None = Field(None, description=f"In place of the ending: {', '.join(FORMATS)}.")
    encoding: _Name | None = None
    """Of a file that is not UTF-8. The result is UTF-8."""
    column: list[_Name] = []
    """The columns of a table that hold prose."""
    field: list[_Name] = []
    """The fields of JSON Lines that hold prose."""


class Entry(_Request):
    model_config = _example(lang="ur", typed="ali", spelling="علی")

    lang: _Name = Field(description=_LANG)
    typed: _Name
    spelling: _Name | None
    """Null removes the entry."""


class _Answer(BaseModel):
    model_config = ConfigDict(use_attribute_docstrings=True)


class SavedEntry(_Answer):
    previous: str | None
    """The spelling that the dictionary had for this word. Save it again to undo."""


class Alternative(_Answer):
    text: str
    confidence: float


class Word(_Answer):
    """Offsets count Unicode code points: an emoji is one, where JavaScript and Java count two."""

    start: int
    end: int
    typed: str
    """What stands at `start:end` of the request's text."""
    text: str
    """What stands at `output_start:output_end` of the result."""
    output_start: int
    output_end: int
    confidence: float
    source: Source
    alternatives: list[Alternative]
    """Every spelling considered, the likeliest first."""


class Result(_Answer):
    text: str
    words: list[Word]


class BatchResult(_Answer):
    results: list[Result]
    """One for each text, in order."""


class ModelInfo(_Answer):
    lang: str
    """What requests call this model."""
    name: str
    language: str
    task: Task
    script: str
    direction: str
    marks: list[str]
    """The names that `only` takes."""
    often_omitted: list[str]
    """The marks that many writers leave out."""
    keys: list[str]
    """The marks and marked letters of the language, for an on-screen keyboard."""
    digits: str
    """What `native_digits` writes for 0 to 9."""


class Limits(_Answer):
    json_bytes: int = LARGEST_JSON
    document_bytes: int = LARGEST_DOCUMENT
    batch_texts: int = MOST_TEXTS


class Models(_Answer):
    models: list[ModelInfo]
    dictionary_writes: bool
    limits: Limits


class Health(_Answer):
    status: Literal["ok"] = "ok"
    version: str


class Problem(_Answer):
    detail: str
    """The cause, then the cure."""
    field: str | None
    """The field at fault, where there is one."""
