"""Documents: each format finds the prose, has an editor change it, and keeps every other byte."""

from zabar.documents.conversion import convert_bytes, convert_file, convert_stream
from zabar.documents.formats import ENDINGS, FORMATS, format_of
from zabar.documents.job import DocumentOptions, Report, Skipped

__all__ = [
    "ENDINGS",
    "FORMATS",
    "DocumentOptions",
    "Report",
    "Skipped",
    "convert_bytes",
    "convert_file",
    "convert_stream",
    "format_of",
]
