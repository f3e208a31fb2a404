"""One line of a description, as people type it: a time before or after a title."""

import re
from dataclasses import dataclass
from typing import Literal

from chaptr.formats.text import unescaped

# Wider than a valid time, so that 1:75 and 00:01:02:15 get a complaint and are not skipped.
_CLOCK = r"\d{1,4}+(?:[:：]\d\d?+){1,3}+(?:\.\d++|,\d{3}(?!\w)|[,;]\d\d?(?=[ \t]))?+(?!\d)"
_UNITS = r"(?:\d{1,2}h ?)?\d{1,3}m(?:in)? ?\d\d?s\b|\d{1,2}h ?\d\d?m(?:in)?\b"
_SINGLE_UNIT = r"\d{1,6}(?:\.\d{1,6})?(?:s|m|min|h)\b"
# A dash or a word, or the next column of a table.
_RANGE = r"(?:[ \t]{0,3}(?:-{1,2}>?|[–—~～〜→|\t]|(?:to|bis)\b)[ \t]{0,3}|\"?[,;]\"?)"
_SEPARATORS = re.escape("-‐‒–—―−:：|｜•·;,=>→⇒➡\ufe0f►▶»~～〜/")
_OPENERS = re.escape('([{<（【「"')

TIME = re.compile(rf"(?<![\d:：])(?:{_CLOCK}|{_UNITS})", re.IGNORECASE)
HINT = re.compile(r"\d(?:[:：]\d|(?:[hms]|min)(?![a-z])).*", re.IGNORECASE)
_END = rf"(?:{_RANGE}(?P<end>{_CLOCK}|{_UNITS})(?:[,;\t]{_CLOCK})?)?(?: ?min\b|h\b)?"
_TIMES = rf"(?P<start>{_CLOCK}|{_UNITS}){_END}"
_LEADING = re.compile(
    rf"(?P<before>[\W_]{{0,40}}?(?:\d{{1,4}}(?:[.):,;、]|\W{{0,2}}\s)[\W_]{{0,8}}?)??)"
    rf"(?P<start>{_CLOCK}|{_UNITS}|{_SINGLE_UNIT}){_END}"
    r"(?P<link>\]\([^\s()]*+\))?(?P<after>.*)",
    re.IGNORECASE,
)
_TRAILING = re.compile(
    rf"(?<![\d_a-z/.])(?<!\d[:：]){_TIMES}(?:\]\([^\s()]*+\))?[\W_]{{0,6}}$", re.IGNORECASE
)
_LABELLED = re.compile(
    r"\W{0,8}(?P<label>[^\W\d]{1,12}\.? ?\d{1,4}[^\W\d]?|(?:[a-z]|[ivx]{2,5})(?=[.)]))"
    rf"\W{{1,4}}(?<!\d[:：]){_TIMES}(?P<after>.*)",
    re.IGNORECASE,
)
_AFTER_TIME = re.compile(
    rf"[)\]}}）】」*_`\"]*+(?:\s*+[{_SEPARATORS}]++(?=\s|$)|[{_SEPARATORS}]|\.(?!\.)"
    r"|\s++[-–—:|](?=[^\W\d]))?"
)
_BEFORE_TIME = re.compile(
    rf"(?:\"[,;]|[@{_SEPARATORS}]{{1,4}}+|[.…]{{2,}}+)?\s*+[*{_OPENERS}]{{0,4}}+\s*+$"
)
_NUMBER = re.compile(r"\d+(?:\s.*)?")
_BULLET = re.compile(r"\s*+(?:[-–—•·●○◦▪■►▶▸➤→>|]\ufe0f?\s*+|(?:[*+]|#++|\d{1,3}[.)])\s++)?")
_TIME_OF_DAY = re.compile(
    r"\s*+(?:[ap]\.?m|[AP]\.?M|UTC|GMT|[ECMP][SD]?T|CES?T|[BIJK]ST|AE[SD]T|Uhr)\b"
)
_RATIO = re.compile(r"(?!0+:0$)\d+:\d")
_PREPOSITION = re.compile(r"\b(?:at|around|by|from|until|till|to|um|ab|bis|à|las)$", re.IGNORECASE)
_TAG = re.compile(r"</?(?:[abip]|br|em|strong|span|div|li|[ou]l)(?:[ /][^<>]*+)?>", re.IGNORECASE)
# An opening tag alone may be the chapter's subject.
_IS_HTML = re.compile(r"^\s*+<|</|<br", re.IGNORECASE)
# Editors and phones put invisible direction marks and breaks around numbers.
_MARKS = "[\u200b\u200e\u200f\u202a-\u202e\u2066-\u2069\ufeff]{1,4}"
_STRAY_MARKS = re.compile(rf"(?<![^\d\s]){_MARKS}|{_MARKS}(?![^\d\s])")
TAIL_CHARACTERS = 300

Layout = Literal["leading", "trailing", "bare"]


@dataclass(frozen=True)
class Stamp:
    """`start` and `end` are as typed. `bare` is a trailing time that only a space sets off.

    `prefix` and `separator` surround a leading time. `like_prose` marks wording such as
    "live at 20:00", which makes a chapter only among its like or in the midst of a list.
    """

    start: str
    end: str | None
    title: str
    layout: Layout
    like_prose: bool = False
    prefix: str = ""
    separator: str = ""


def parse_stamp(line: str) -> Stamp | None:
    if _IS_HTML.search(line) and _TAG.search(line):
        line = unescaped(_TAG.sub("", line))
    line = _STRAY_MARKS.sub("", line).rstrip()
    leading = _leading(line)
    if leading and not _may_start_with_title(leading):
        return leading
    return _trailing(line) or leading or _labelled(line)


def is_ratio(time: str) -> bool:
    """As 16:9 and 1:1 are. In a list, 2:3 may as well be a slip for 2:30 as mean 2:03."""
    return bool(_RATIO.fullmatch(time))


def _may_start_with_title(stamp: Stamp) -> bool:
    """As "80s music - 12:30" and "1984 - 12:30" do."""
    return not TIME.match(stamp.start) or bool(not stamp.title and _NUMBER.fullmatch(stamp.prefix))


def _leading(line: str) -> Stamp | None:
    match = _LEADING.match(line)
    if not match:
        return None
    separator, title = _split_title(match["after"])
    before = match["before"].strip()
    title = _unwrapped(title, before, separator + (match["link"] or ""))
    like_prose = bool(_TIME_OF_DAY.match(match["after"])) or is_ratio(match["start"])
    return Stamp(
        match["start"], match["end"], title.strip(), "leading", like_prose, before, separator
    )


def _unwrapped(title: str, before: str, separator: str) -> str:
    """Without the end of a table row, bold text, link or CSV field that began before it."""
    if before.startswith("|"):
        return title.removesuffix("|")
    if before.endswith("**") and "*" not in separator:
        return title.removesuffix("**")
    if before.endswith("[") and "]" not in separator:
        return re.sub(r"\]\([^\s()]*+\)$", "", title)
    return _cell(title) if separator.endswith((",", ";")) else title


def _cell(text: str) -> str:
    """A CSV field's text, without the empty fields after it."""
    text = text.rstrip(",;")
    return text[1:-1].replace('""', '"') if text.startswith('"') and text.endswith('"') else text


def _split_title(after: str) -> tuple[str, str]:
    separator = _AFTER_TIME.match(after)
    assert separator is not None
    return separator[0], after[separator.end() :].strip()


def _trailing(line: str) -> Stamp | None:
    match = _TRAILING.search(line, max(len(line) - TAIL_CHARACTERS, 0))
    if not match:
        return None
    bullet = _BULLET.match(line)
    assert bullet is not None
    before = line[bullet.end() : match.start()]
    ending = _BEFORE_TIME.search(before, max(len(before) - TAIL_CHARACTERS, 0))
    title = before[: ending.start() if ending else None].rstrip()
    separator = before[len(title) :].strip(" ")
    if separator.startswith('"'):
        title = _cell(title + '"')
    elif separator.startswith("**"):
        title = title.removeprefix("**")
    if separator:
        return Stamp(match["start"], match["end"], title, "trailing")
    like_prose = bool(_PREPOSITION.search(title[-10:])) or is_ratio(match["start"])
    return Stamp(match["start"], match["end"], title, "bare", like_prose)


def _labelled(line: str) -> Stamp | None:
    """A line like "Chapter 2: 05:00 The title"."""
    match = _LABELLED.match(line)
    if not match:
        return None
    title = _split_title(match["after"])[1]
    return Stamp(match["start"], match["end"], title, "leading", prefix=match["label"])
