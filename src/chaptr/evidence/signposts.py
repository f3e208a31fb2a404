"""Ways of announcing a part, in groups whose worth is learned.

The training shows are conversations. Grouping lets what they teach about "let's move on" carry
over to the "step three" of a tutorial and the "chapter six" of a book, which they never say.
"""

import re

from chaptr.core.transcript import UNSPACED

_TOKEN = re.compile(rf"[{UNSPACED}]|[^\W{UNSPACED}]+(?:'\w+)?")
_NUMBER = (
    r"(?:\d{1,3}|[ivx]{2,5}|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve"
    r"|\w+teen|(?:twen|thir|for|fif|six)ty|eins|zwei|drei|vier|fünf|sechs|sieben|acht|neun|zehn)\b"
)
_ORDINAL = r"(?:first|second|third|fourth|fifth|sixth|seventh|eighth|ninth|tenth|next|last|final)"
_PART = (
    r"(?:chapter|part|section|step|lesson|tip|topic|story|question|segment|number|rule|level"
    r"|reason|mistake|item|method|kapitel|teil|schritt|thema|nummer|frage|tipp|chapitre|cap[ií]tulo"
    r"|capitolo|hoofdstuk)"
)
_LEAD_IN = (
    r"^(?:(?:and|so|but|okay|ok|all right|alright|now|well|anyway|um|uh|then|und|gut|also) )*"
)
_WE_SHALL = r"(?:let's|let us|let me|i want to|i wanna|i'd like to|we're going to|it's time to)"

_GROUPS = (
    # Turning to the next part.
    rf"{_LEAD_IN}(?:{_PART} (?:number )?{_NUMBER}|next up|up next|moving on|onto|on to|lastly"
    rf"|last but not least|(?:the |my |our |for (?:the|our) )?{_ORDINAL} {_PART}\b|in other news)"
    rf"|{_WE_SHALL} (?:now |just )?(?:move|turn|switch|shift|change gears|jump|dive|get into|get to"
    r"|get started|talk about|talk a little|start|begin|wrap)|(?:brings|leads|takes) (?:us|me) to"
    r"|(?:switch|shift|chang)\w* (?:gears|topics)|with that (?:out of the way|said|in mind)"
    r"|kommen wir (?:\w+ ){0,3}zu|(?:nächste|zweite|dritte|letzte)\w? (?:thema|punkt|frage)"
    r"|lass\w? uns (?:\w+ ){0,6}(?:sprechen|reden|kommen|einsteigen|starten)|fangen wir"
    r"|machen wir (?:\w+ ){0,2}weiter",
    # Proposing something, which may or may not be new.
    rf"{_LEAD_IN}(?:{_WE_SHALL}|next\b|finally|before (?:we|i|\w+ing)|speaking of|another"
    rf"|one (?:more|other|last)|the {_ORDINAL}|what about|how about|tell (?:me|us)|so far|now that"
    r"|to (?:start|begin)|at this point|as (?:an?|one) (?:\w+ )?example|apropos|bevor wir"
    r"|jetzt (?:hast|haben))",
    # Turning to the close or to a sponsor.
    r"sponsored by|brought to you by|today's sponsor|our sponsor|(?:to|let's) (?:sum up|recap"
    r"|summarize)|in (?:conclusion|summary)|before (?:we|i) (?:go|wrap|finish|end)|out of time"
    r"|thanks? (?:you )?(?:so much )?for (?:watching|listening)|we'll be right back|welcome back"
    r"|that's (?:it|all) for|zum (?:ab)?schluss|das war's",
    # Taking a breath.
    r"^(?:(?:okay|ok|all right|alright|anyway|gut) (?:so|now|well|dann|also)\b|now\b|so now|alright"
    r"|all right)",
    # Leaning on the sentence before, as an opening seldom does.
    r"^(?:(?:and|but|so|und|aber) )?(?:it|it's|they|they're|he|she|that|that's|those|which|because"
    r"|or|also|then|otherwise|for example|in other words|likewise|similarly|weil|oder|das heißt)\b",
)
PATTERNS = tuple(re.compile(group) for group in _GROUPS)


def tokenize(text: str) -> list[str]:
    return _TOKEN.findall(text.lower().replace("’", "'"))


def turns_to_next_part(text: str) -> bool:
    return bool(PATTERNS[0].search(" ".join(tokenize(text))))


def signposts(words: list[str]) -> list[bool]:
    """Which groups a sentence's lower-case words belong to."""
    text = " ".join(words)
    return [bool(pattern.search(text)) for pattern in PATTERNS]
