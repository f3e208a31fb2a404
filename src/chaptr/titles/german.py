"""German phrases that stay grammatical when they are taken out of their sentence."""

import re
from collections import Counter
from collections.abc import Iterator

from chaptr.titles.words import MAX_RUN_WORDS, Line, Passage, Span

# Any other ending would be wrong without the article or preposition before it.
PLAIN_ADJECTIVE = re.compile(r"\w+(?:isch|lich|ig|bar|al|ell|iv|är|ent|ant|los|sam|arz)e")
DECLINED_ADJECTIVE = re.compile(rf"{PLAIN_ADJECTIVE.pattern}[nmrs]")
DATIVE = re.compile(r"\b(?:mit|von|bei|zu|aus|nach|in|an|auf|den|diesen|vielen)\b")
# Nouns that lead into another without saying anything: "das Thema Energie", "drei Euro Gebühr".
LEADING_NOUN = re.compile(
    "thema|punkt(?:es)?|frage|wort|begriff|gedanke|euro|dollar|prozent|stück|art|menge|sachen?|dinge?"
    "|stunden?|minuten?"
)
QUESTION = re.compile(r"(?:Was|Wie|Warum|Wieso|Wann|Wer|Wo(?:her|zu|für)?|Welche[rs]?) ")
LEAD_IN = re.compile(r"^(?:(?:Und|Aber|Also|Okay|Ja),? )+")
PARTICLE = re.compile(r" (?:denn|eigentlich|jetzt|überhaupt|nun|so|dann|also|genau|mal)\b")
POINTER = re.compile(
    r"\b(?:ich|du|wir|ihr|er|sie|es|da\w*|dies\w*|[dm](?:ir|ich|ein\w*)|hier|euch)\b"
)


def nouns(lines: Passage) -> set[str]:
    """The stems that mostly have a capital in the middle of a sentence."""
    votes: Counter[str] = Counter()
    for line in lines:
        for word in line.words[1:]:
            if word.is_content and not DECLINED_ADJECTIVE.fullmatch(word.text):
                votes[word.stem] += 1 if word.text[0].isupper() else -1
    return {stem for stem, vote in votes.items() if vote > 0 and not LEADING_NOUN.fullmatch(stem)}


def noun_runs(line: Line, known: set[str]) -> Iterator[Span]:
    """Single nouns and whole runs of them, with or without an adjective, in their plain case."""
    for first, stop in _runs(line, known):
        head = line.words[stop - 1].stem
        before = " ".join(word.stem for word in line.words[max(first - 2, 0) : first])
        is_dative = head.endswith("n") and head[:-1] in known and DATIVE.search(before)
        if not is_dative:
            yield first, stop


def _runs(line: Line, known: set[str]) -> Iterator[Span]:
    is_noun = [word.stem in known and word.text[0].isupper() for word in line.words]
    first = 0
    for index, noun in enumerate(is_noun):
        if not noun or line.gap(index):
            first = index + (not noun)
        if not noun:
            continue
        yield index, index + 1
        if index + 1 == len(is_noun) or not is_noun[index + 1] or line.gap(index + 1):
            if 0 < index - first < MAX_RUN_WORDS:
                yield first, index + 1
            before = line.words[first - 1].text if first and not line.gap(first) else ""
            if PLAIN_ADJECTIVE.fullmatch(before):
                yield first - 1, index + 1


def questions(lines: Passage) -> Iterator[str]:
    """Short questions that make sense alone, such as "Was ist Biohacking?"."""
    for line in lines:
        text = PARTICLE.sub("", LEAD_IN.sub("", line.text))
        text = text[:1].upper() + text[1:]
        is_plain = "," not in text and not POINTER.search(text)
        if line.is_question and QUESTION.match(text) and is_plain:
            yield text
