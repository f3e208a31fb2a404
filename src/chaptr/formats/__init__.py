"""Chapter and transcript files: one small module a format, behind a table."""

from chaptr.formats.check import check_file, check_text
from chaptr.formats.fitting import ends, from_zero, shift, with_duration, with_titles
from chaptr.formats.table import (
    FORMATS,
    Format,
    format_for,
    merge_description,
    parse_chapters,
    read_chapters,
    render,
    write_chapters,
)
from chaptr.formats.text import is_text, one_line, plain, read_text
from chaptr.formats.transcripts import is_speech, is_transcript, parse_transcript, read_transcript

__all__ = [
    "FORMATS",
    "Format",
    "check_file",
    "check_text",
    "ends",
    "format_for",
    "from_zero",
    "is_speech",
    "is_text",
    "is_transcript",
    "merge_description",
    "one_line",
    "parse_chapters",
    "parse_transcript",
    "plain",
    "read_chapters",
    "read_text",
    "read_transcript",
    "render",
    "shift",
    "with_duration",
    "with_titles",
    "write_chapters",
]
