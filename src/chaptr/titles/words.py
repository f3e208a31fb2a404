"""Sentences as words, and which of them carry meaning."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import pairwise
from typing import Any, NamedTuple

import regex

from chaptr.core.transcript import UNSPACED
from chaptr.titles.languages import language_named

MAX_RUN_WORDS = 3
# Inner marks keep "Node.js", "don't", "C++" and "GPT-4" whole.
WORD = regex.compile(r"\w+(?:(?:['’.&-]|(?<=\d),(?=\d{3}))\w+)*(?:\+\+|#)?")
IS_UNSPACED = regex.compile(f"[{UNSPACED}]")
UNSPACED_RUN = regex.compile(rf"(?V1)[\w&&[{UNSPACED}]]+|[\w--[{UNSPACED}]]+")
# Japanese writes its nouns in kanji or katakana, and the grammar between them in hiragana.
# A noun made from a verb ends in one hiragana, before its particle.
SCRIPT_RUN = regex.compile(
    r"[\p{Han}々]+(?:[きりみしえけれびめげちて](?=[はがをのにもでとへや]|$))?"
    r"|[\p{Katakana}ー]+|\p{Hiragana}+|[\p{Latin}\d]+"
)
JAPANESE_GRAMMAR = regex.compile(r"\p{Hiragana}+|\p{Han}|最近|今日|今回|本当|最[初後]|一番|自分")
KOREAN_PARTICLE = regex.compile(r"(?<=..)(?:에서는?|으로|[은는이가을를의에로과와])$")
# Stage directions such as [laughter], and the sounds of hesitation.
NOISE = regex.compile(
    r"\\?\[[^\]]{0,60}\]|\((?:laugh|music|applause)\w*\)|>>|[♪♫*]|\b(?:u+h+m*|ä+h+m*|hm+)\b,?",
    regex.IGNORECASE,
)
ENGLISH_FILLER = regex.compile(
    r"\bum+\b,?|(?:^|(?<=,) )(?:(?:you know|i mean|like|so|well|yeah|okay|right|actually), ?)+"
    r"|\byou know,|\b(?:basically|literally)\b,?",
    regex.IGNORECASE,
)
STAMMER = regex.compile(r"\b([\p{L}']+(?: [\p{L}']+){0,2})(?:,? \1\b)+", regex.IGNORECASE)

# The usual English lists also hold words that titles need, such as "AI", "research" and "fire".
ENGLISH_FUNCTION_WORDS = """
a about above absolutely across actually after again against ago ah all almost along already also
although always am among an and another any anybody anyone anything anyway are aren't around as at
away back basically be because been before behind being below between bit both but by came can
can't cannot certainly come comes could couldn't definitely did didn't do does doesn't doing don't
done down during each either else enough especially essentially even ever every everybody everyone
everything exactly few for from get gets getting go goes going gonna got gotta guess had hadn't has
hasn't have haven't having he he'd he'll he's her here here's hers herself hey him himself his
honestly how however i i'd i'll i'm i've if in instead into is isn't it it'd it'll it's its itself
just kind kinda know least less let let's like literally little lot lots many may maybe me mean
might more most much must my myself neither never no nor not nothing now obviously of off often oh
ok okay on once one ones only onto or other others our ours ourselves out over own per perhaps
pretty probably quite rather really right said same say saying says several shall she she'd she'll
she's should shouldn't since so some somebody someone something sometimes sort still stuff such
sure than that that'll that's the their theirs them themselves then there there's these they they'd
they'll they're they've thing things think this those though through to too totally toward towards
under until up upon us versus very via vs wanna want was wasn't we we'd we'll we're we've well went
were weren't what what's whatever when where whether which while who who's whom whose why will with
within without won't would wouldn't wow yeah yep yes yet you you'd you'll you're you've your yours
yourself
"""


class Word(NamedTuple):
    """`start` and `end` index its line's text. `stem` is shared by a word's common forms."""

    text: str
    stem: str
    start: int
    end: int
    is_content: bool


@dataclass(frozen=True, slots=True)
class Line:
    """A sentence without its noise."""

    text: str
    words: tuple[Word, ...]

    @property
    def is_question(self) -> bool:
        return len(self.words) > 3 and self.text.endswith(("?", "？"))

    def span(self, first: int, stop: int) -> str:
        return self.text[self.words[first].start : self.words[stop - 1].end]

    def gap(self, index: int) -> str:
        """The punctuation before the word at `index`, or after the last word."""
        start = self.words[index - 1].end if index else 0
        end = self.words[index].start if index < len(self.words) else len(self.text)
        return self.text[start:end].strip()


Passage = list[Line]
# The index of a phrase's first word, and of the word after its last.
Span = tuple[int, int]


def read_line(text: str, language: str) -> Line:
    # Broadcast captions come in capitals, which would make every word an acronym.
    text = NOISE.sub(" ", text.lower() if text.isupper() and " " in text else text)
    if language == "en":
        text = ENGLISH_FILLER.sub(" ", text)
    text = STAMMER.sub(r"\1", " ".join(text.split()))
    return Line(text, split_words(text, language))


def split_words(text: str, language: str) -> tuple[Word, ...]:
    words = []
    for start, end in _word_spans(text, language):
        stem, is_content = _analyse(text[start:end], language)
        words.append(Word(text[start:end], stem, start, end, is_content))
    return tuple(words)


def content_runs(line: Line) -> Iterator[Span]:
    """Every short run of content words that no punctuation breaks."""
    for first in range(len(line.words)):
        for last in range(first, min(first + MAX_RUN_WORDS, len(line.words))):
            if not line.words[last].is_content or (last > first and line.gap(last)):
                break
            yield first, last + 1


def content_stems(text: str, language: str) -> set[str]:
    return {word.stem for word in split_words(text, language) if word.is_content}


@cache
def function_words(language: str) -> frozenset[str]:
    if language == "en":
        return frozenset(ENGLISH_FUNCTION_WORDS.split())
    import stopwordsiso

    return frozenset(stopwordsiso.stopwords(language))


def _word_spans(text: str, language: str) -> Iterator[tuple[int, int]]:
    if language == "en" or not IS_UNSPACED.search(text):
        matches = WORD.finditer(text)
        if language == "ko":
            return ((m.start(), m.start() + len(KOREAN_PARTICLE.sub("", m[0]))) for m in matches)
        return (match.span() for match in matches)
    if language == "ja":
        return (match.span() for match in SCRIPT_RUN.finditer(text))
    return _piece_spans(text)


def _piece_spans(text: str) -> Iterator[tuple[int, int]]:
    """Where no spaces mark words, the multilingual embedder's vocabulary comes close."""
    for run in UNSPACED_RUN.finditer(text):
        if not IS_UNSPACED.match(run[0]):
            yield run.span()
            continue
        pieces = _multilingual_tokenizer().encode(run[0], add_special_tokens=False)
        for start, end in pairwise(sorted({0, len(run[0]), *(s for s, _ in pieces.offsets)})):
            yield run.start() + start, run.start() + end


@cache
def _multilingual_tokenizer() -> Any:
    from tokenizers import Tokenizer

    from chaptr.models.embedder import MULTILINGUAL

    tokenizer = Tokenizer.from_file(str(MULTILINGUAL.folder() / "tokenizer.json"))
    tokenizer.no_padding()
    tokenizer.no_truncation()
    return tokenizer


@lru_cache(maxsize=50_000)
def _analyse(word: str, language: str) -> tuple[str, bool]:
    plain = word.lower().replace("’", "'")
    is_acronym = len(word) > 1 and word.isupper() and plain != "ok"
    stem = regex.sub(language_named(language).affixes, "", plain)
    is_content = is_acronym or function_words(language).isdisjoint((plain, stem))
    if language == "ja" and JAPANESE_GRAMMAR.fullmatch(word):
        is_content = False
    stem = stem.removesuffix("'s")
    if language == "en" and len(stem) > 3:
        stem = regex.sub(r"(?<![su])s$", "", regex.sub(r"(?<=..)ies$", "y", stem))
    return stem, is_content
