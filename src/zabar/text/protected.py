"""Finds what is not prose: addresses, handles, tags, paths, code and markup."""

import re
from collections.abc import Iterator

import regex

from zabar.text.lines import LINE_BREAKS

# Endings that are also everyday words ("to", "se", "si", "me", "in") are left out: "ano.to" is prose.
_DOMAINS = "com|org|net|edu|gov|info|biz|io|dev|app|eu|sk|cz|pl|pk|uk|de|hu|ru|fr|ch|ai|tv|co\\.in|gov\\.in"
_FILE_ENDINGS = (
    "txt|md|pdf|docx?|xlsx?|pptx?|odt|rtf|csv|tsv|jsonl?|xml|html?|css|js|py|sh|toml|ya?ml|ini|cfg|log|"
    "png|jpe?g|gif|svg|webp|mp3|mp4|wav|avi|mkv|srt|vtt|zip|tar|gz|rar|exe|php|java|cpp|sql"
)
_INLINE = f"[^{LINE_BREAKS}"
_TAIL = r"""[^\s<>"]*[^\s<>".,;:!?)\]'’”»۔،؟]"""

# Every alternative starts at the edge of a token or is bounded, which keeps the search linear.
_PROTECTED = regex.compile(
    rf"""
      ``{_INLINE}]{{1,500}}?`` | (?<!\w)`{_INLINE}`]{{1,500}}+`
    | <!--{_INLINE}]{{0,500}}?--> | </?[A-Za-z!?]{_INLINE}<>]{{0,1000}}+>
    | \{{%{_INLINE}%]{{1,500}}+%\}} | <%{_INLINE}%]{{1,500}}+%> | <\?{_INLINE}?]{{1,500}}+\?>
    | &\#?[A-Za-z0-9]{{1,30}};
    | \{{\{{{_INLINE}{{}}]{{1,200}}+\}}\}} | \$?\{{[^\s{{}}]{{1,200}}+\}}
    | (?<!\w)(?:%\(\w+\)[a-z] | %[sd]\b | \$[A-Za-z_]\w*+ | --[a-z][a-z-]*+(?!\w))
    | (?<![\w.+-])[\w.+-]++@[\w-]++(?:\.[\w-]++)*+
    | (?<!\w)[@\#]\w++(?:[.-]\w++)*+
    | (?<![\w+-])(?i:[a-z][a-z0-9+]{{1,20}}://|www\.|mailto:){_TAIL}
    | (?<![\w/\\])(?:[A-Za-z]:[\\/]|\\\\|~/|\.\.?/|/(?=[\w.-]++/\w)
                   |/(?=[a-z]++(?![\w/])(?!{_INLINE}/]{{0,80}}+/))){_TAIL}
    | (?<!\w)(?<!\w[./\\-])(?:
          (?:\w++[/\\-]|\w++\.(?!(?:{_DOMAINS}|{_FILE_ENDINGS})\b))*+\w++(?:\.(?:{_DOMAINS}|{_FILE_ENDINGS})\b)++(?:[/?:]{_TAIL})?
        | \w++(?:\\[\w.-]*\w)++
      )
    | \\[A-Za-z]++
    | (?<!\w)(?<!\w\.)\w++(?:\.\w++)*+\(\)
    | (?<!\w)_*+[^\W_]++(?:_++[^\W_]++)++_*+
    | (?<!\w)(?:[A-Za-z]++[0-9]|[0-9]++[A-Za-z])[A-Za-z0-9]*+(?!\w)
    """,
    regex.VERBOSE,
)
# Anything protected holds one of these, and most lines hold none. The standard library skips quickest
# to a pattern that starts with one class of characters.
_HINT = re.compile(
    r"""[`<&{$@#\\_%/(.0-9-]
        (?: (?<=[`<&{$@#\\_]) | (?<=%)[(sd] | (?<=/)(?<![A-Za-z0-9]/) | (?<=-)- | (?<=\()\)
          | (?<=[.0-9])[A-Za-z] | (?<=[A-Za-z][0-9])
        )""",
    re.VERBOSE,
)
_LINE_START = regex.compile(f"(?r)[{LINE_BREAKS}]")
_LINE_END = regex.compile(f"[{LINE_BREAKS}]")


def protected_spans(text: str) -> Iterator[tuple[int, int]]:
    """The start and end of each protected span, in order. None crosses a line break."""
    end = 0
    while hint := _HINT.search(text, end):
        before, after = _LINE_START.search(text, end, hint.start()), _LINE_END.search(text, hint.end())
        start = before.end() if before else end
        end = after.start() if after else len(text)
        for span in _PROTECTED.finditer(text, start, end):
            yield span.span()
