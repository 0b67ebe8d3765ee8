"""SRT and WebVTT: the text of each cue, read as one line."""

import re
from collections.abc import Iterable, Iterator

from zabar.documents.job import Job
from zabar.documents.prose import ENTITIES, OPAQUE, Prose, is_other_language, read_whole
from zabar.errors import InputError
from zabar.text.edits import splice

_LINE_START, _END = r"(?<![^\r\n])", r"(?>\r{0,2}\n|\r)"
_TIMES = r"[ \t]*+\d++:[\d:.,]++[ \t]*+-{1,2}+ ?>[^\r\n]*+"
# In SRT, the text runs to the next cue's number, since files often have empty lines too many or too few.
_SRT_CUE_HEAD = re.compile(rf"{_LINE_START}(?:[ \t\ufeff]*+\d++[ \t]*+{_END})?{_TIMES}")
_VTT_CUE_HEAD = re.compile(_LINE_START + _TIMES)
_EMPTY_LINE = re.compile(rf"{_END}[ \t]*+{_END}")
_NOT_TEXT = re.compile(
    r"""(?P<other><lang(?:\.[\w.-]*+)?[ ](?P<language>[\w-]++)>)
      | </?[A-Za-z0-9][^<>\r\n]*+> | \{(?:\\|[A-Za-z]:)[^{}\r\n]*+\}
      | (?P<space>\\[Nnh]|[\r\n]\s*+)""",
    re.VERBOSE,
)
_SPEAKER = re.compile(r"[\s\-–>\[(]*+((?:[^\W_]++[.'-]? ?){1,3})[\])]?:(?=\s|$)")


def _add_cue(job: Job, prose: Prose, text: str, position: int, end: int) -> None:
    starts_line = True
    while position < end:
        markup = _NOT_TEXT.search(text, position, end)
        stop = markup.start() if markup else end
        if position < stop:
            label = starts_line and _SPEAKER.match(text, position, stop)
            if label and label[1].isupper() and not text[label.end() : stop].isupper():
                prose.gap()
                position = label.end()
            prose.add(text[position:stop], position, ENTITIES)
            starts_line = False
        position = markup.end() if markup else end
        if markup and markup["space"]:
            prose.gap(" ")
            starts_line = True
        elif markup and markup["other"] and is_other_language(job.editor, markup["language"]):
            prose.gap(OPAQUE)
            position = closed if (closed := text.find("</lang>", position, end)) >= 0 else end
    prose.gap()


def convert(job: Job, chunks: Iterable[str]) -> Iterator[tuple[str, str]]:
    text = read_whole(chunks, job.name)
    is_vtt = text.lstrip()[:6].upper() == "WEBVTT" or job.format == "vtt"
    heads = [head.span() for head in (_VTT_CUE_HEAD if is_vtt else _SRT_CUE_HEAD).finditer(text)]
    if not heads and text.strip() and not text.startswith("WEBVTT"):
        raise InputError(
            f"{job.name} has no cue times (00:00:01,000 --> ...): if it is plain, use --format text"
        )
    prose = Prose(job.editor)
    for (_, start), (end, _) in zip(heads, [*heads[1:], (len(text), 0)], strict=False):
        if is_vtt and (empty := _EMPTY_LINE.search(text, start, end)):
            end = empty.start()
        _add_cue(job, prose, text, start, end)
    yield text, splice(text, prose.edits())
