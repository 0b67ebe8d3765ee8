"""Streams the pages of a MediaWiki XML dump."""

import lzma
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import IO, NamedTuple
from urllib.parse import unquote
from xml.etree.ElementTree import Element, ParseError, iterparse

_FILE_AND_CATEGORY = ("-2", "6", "14")


class Page(NamedTuple):
    title: str
    text: str
    is_article: bool
    is_redirect: bool


@dataclass
class Dump:
    """The fields are filled in as `pages` reads on."""

    stream: IO[bytes]
    site: dict[str, str] = field(default_factory=dict)
    """The dump's own `sitename`, `dbname`, `base` and `lang`."""
    namespaces: dict[str, str] = field(default_factory=dict)
    """The number of each namespace, by its name in lower case."""
    fault: str | None = None
    """Why and where reading stopped early."""

    @property
    def hidden_namespaces(self) -> frozenset[str]:
        """A link into one of these shows no text in its place."""
        local = (name for name, number in self.namespaces.items() if number in _FILE_AND_CATEGORY)
        return frozenset(["file", "image", "media", "category", *local])

    def pages(self) -> Iterator[Page]:
        """Each page's last revision, up to the end or the first fault."""
        place = "before the first page"
        try:
            for count, page in enumerate(self._pages(), 1):
                place = f"after page {count:,} ({page.title!r})"
                yield page
        except (ParseError, LookupError, ValueError) as error:  # the last two for the encoding it declares
            self.fault = f"the XML is cut off or ill-formed {place}: {error}"
        except (EOFError, OSError, zlib.error, lzma.LZMAError) as error:
            self.fault = f"the file is cut off or damaged {place}: {error}"

    def _pages(self) -> Iterator[Page]:
        events = iterparse(self.stream, ("start", "end"))
        _, root = next(events)
        self.site["lang"] = root.get("{http://www.w3.org/XML/1998/namespace}lang", "")
        text = ""
        for event, element in events:
            if event == "start":
                continue
            name = element.tag.rpartition("}")[2]
            if name == "text":
                text = element.text or ""
            elif name == "revision":
                element.clear()
            elif name == "page":
                yield self._page(element, text)
                text = ""
                root.clear()
            elif name == "namespace" and element.text:
                self.namespaces[element.text.lower()] = element.get("key", "")
            elif name in ("sitename", "dbname", "base"):
                self.site[name] = element.text or ""

    def _page(self, element: Element, text: str) -> Page:
        fields = {child.tag.rpartition("}")[2]: (child.text or "").strip() for child in element}
        title = fields.get("title", "")
        # Dumps before 2011 tell the namespace only by the title.
        prefix = title.partition(":")[0].lower() if ":" in title else ""
        namespace = fields.get("ns") or self.namespaces.get(prefix, "0")
        is_redirect = "redirect" in fields or text.lstrip()[:9].upper() == "#REDIRECT"
        is_main_page = unquote(self.site.get("base", "")).endswith("/" + title.replace(" ", "_"))
        return Page(title, text, namespace == "0" and not is_main_page, is_redirect)
