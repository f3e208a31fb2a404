"""Chapters that are named for what they are: music, intros, outros, adverts and read headings."""

from collections.abc import Sequence
from statistics import median

import regex

from chaptr.titles.chapter import SpokenChapter
from chaptr.titles.languages import Language, language_named
from chaptr.titles.manner import Manner

MAX_INTRO_SECONDS = 200
MAX_INTRO_SHARE = 0.2
MAX_OUTRO_SECONDS = 240
BRIEF_SECONDS = 60
MAX_ADVERT_SECONDS = 200
NUMBER = (
    r"\d+|(?-i:[IVXL]+)|(?:twenty|thirty|forty|fifty)(?:[- ](?&unit))?|(?P<unit>one|two|three|four"
    r"|five|six|seven|eight|nine)|ten|eleven|twelve|(?:thir|four|fif|six|seven|eigh|nine)teen"
    r"|eins|zwei|drei|vier|fünf|sechs|sieben|acht|neun|zehn|elf|zwölf"
)
NAME = r"(?-i:\p{Lu}[\w&'-]*(?:\.\w+)?(?:(?: of)? \p{Lu}[\w&-]+){0,2})"
# A sentence of its own, or capitalised words up to the first word of a story.
HEADING_SHAPES = (
    regex.compile(r"(?:Mrs?\.|[^.!?])+(?:\?|(?=[.!]))"),
    regex.compile(r"\p{Lu}\w+(?: \p{Lu}\w+)*?(?= (?:Once|There|It|In|When|One|A|The) \p{Ll})"),
)
NARRATION = regex.compile(
    r"(?i)(?:i|we|you|he|she|it|they|this|that|and|so|which|is|let|ok(?:ay)?|wir|ich|das ist)\b"
)


def wordless_titles(chapters: Sequence[SpokenChapter], manner: Manner) -> dict[int, str]:
    """An album has tracks; a recording that is mostly talk has parts, after its intro."""
    wordless = [chapter for chapter in chapters if not chapter.has_speech]
    if 2 * len(wordless) > len(chapters):
        return {c.index: f"Track {c.index + 1}" for c in wordless}
    return {
        c.index: f"{_phrases(c).part} {c.index + 1}" if c.index else _intro(c, manner)
        for c in wordless
    }


def recurring_titles(chapters: Sequence[SpokenChapter], manner: Manner) -> dict[int, str]:
    """What a show's style knows: how it opens and closes, and its segments."""
    titles = {}
    for segment in manner.segments:
        shares = {c.index: segment.share_heard(c.cues) for c in chapters if c.index not in titles}
        best = max(shares, key=shares.__getitem__, default=None)
        if best is not None and shares[best] >= segment.threshold:
            titles[best] = segment.title
    fixed = {0: manner.first, len(chapters) - 1: manner.last} if len(chapters) > 2 else {}
    others = {index: title for index, title in titles.items() if title not in fixed.values()}
    return {index: title for index, title in fixed.items() if title} | others


def spoken_headings(chapters: Sequence[SpokenChapter], manner: Manner) -> dict[int, str]:
    return {c.index: name for c in chapters if (name := _heading(c, manner))}


def role_titles(chapters: Sequence[SpokenChapter], manner: Manner) -> dict[int, str]:
    titles = {c.index: title for c in chapters if (title := _advert(c, manner))}
    first, last = chapters[0], chapters[-1]
    if len(chapters) > 1 and _is_intro(chapters):
        titles[first.index] = _intro(first, manner)
    if len(chapters) > 2 and _is_outro(last):
        titles[last.index] = manner.outro or _phrases(last).outro
    return titles


def _intro(chapter: SpokenChapter, manner: Manner) -> str:
    return manner.intro or _phrases(chapter).intro


def _is_intro(chapters: Sequence[SpokenChapter]) -> bool:
    first, lengths = chapters[0], [chapter.seconds for chapter in chapters]
    greets = bool(_find(_phrases(first).greetings, first.text))
    if greets and first.seconds < BRIEF_SECONDS / 2:
        return True
    if first.seconds > min(MAX_INTRO_SECONDS, MAX_INTRO_SHARE * sum(lengths)):
        return False
    is_brief = first.seconds < (0.8 if first.seconds < BRIEF_SECONDS else 0.4) * median(lengths)
    return greets or is_brief


def _is_outro(last: SpokenChapter) -> bool:
    """A last topic also ends in farewells and plugs, but they come late in it."""
    phrases, half = _phrases(last), len(last.text) / 2
    closings = _find("|".join(filter(None, (phrases.farewells, phrases.plugs))), last.text)
    if not closings or last.seconds > MAX_OUTRO_SECONDS:
        return False
    if last.seconds < BRIEF_SECONDS * 0.75:
        return True
    is_topic = bool(_find(phrases.last_questions, last.text[: int(half)]))
    return closings[0].start() < half and len(closings) > 1 and not is_topic


def _advert(chapter: SpokenChapter, manner: Manner) -> str | None:
    mentions = _find(_phrases(chapter).sponsors, chapter.text)
    if not mentions or chapter.seconds > MAX_ADVERT_SECONDS:
        return None
    if mentions[0].start() > 0.4 * len(chapter.text):
        return None
    for mention in mentions:
        after = chapter.text[mention.end() :]
        if named := regex.match(
            rf"(?i)[ ,:]*(?:(?:our|the) \w+(?: \w+)? at |the )?({NAME})", after
        ):
            # A sponsor read says the name again; a passing remark about sponsors does not.
            is_read = chapter.text.count(named[1].split()[0]) > 1 or chapter.seconds < 60
            title = manner.sponsor.replace("{}", named[1])
            fits = len(title) <= manner.max_characters
            return (title if fits else manner.unnamed_sponsor) if is_read else None
    return manner.unnamed_sponsor if chapter.seconds < MAX_ADVERT_SECONDS / 2 else None


def _heading(chapter: SpokenChapter, manner: Manner) -> str | None:
    """The name that a narrator reads out, as in "Chapter two. The pool of tears."."""
    phrases = _phrases(chapter)
    pattern = rf"(?:^|[.,!?] )(?:{phrases.headings}) (?:{NUMBER})(?:[.:,–—]+ *| - )"
    for label in _find(pattern, chapter.opening) if phrases.headings else ():
        for shape in HEADING_SHAPES:
            name = shape.match(chapter.opening, label.end())
            if name and len(name[0]) <= manner.max_characters and not NARRATION.match(name[0]):
                return name[0]
    sections = _find(
        phrases.sections and rf"(?<=^|\. )(?:{phrases.sections})(?=\.)", chapter.opening
    )
    return sections[0][0] if sections else None


def _phrases(chapter: SpokenChapter) -> Language:
    return language_named(chapter.language)


def _find(pattern: str, text: str) -> list[regex.Match[str]]:
    return list(regex.finditer(pattern, text.replace("’", "'"), regex.I)) if pattern else []
