"""The letter case of titles."""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import pairwise

from chaptr.titles.salience import is_everyday
from chaptr.titles.words import Line, Word, split_words

ENDINGS = ("", "s", "e", "n", "en")
LETTER_PAIR = re.compile("[a-z]/[A-Z]")
SMALL_WORDS = re.compile("an?|and|as|at|but|by|for|from|in|of|on|or|the|to|vs|with")


class Casing:
    """Each word is written as the episode writes it in the middle of a sentence."""

    def __init__(self, lines: Iterable[Line], language: str) -> None:
        self.language = language
        self.small: set[str] = set()
        counts: Counter[str] = Counter()
        pairs: Counter[tuple[str, str]] = Counter()
        for line in lines:
            inner = [word.text for word in line.words[1:]]
            counts.update(inner)
            self.small.update(word.stem for word in line.words if word.text.islower())
            pairs.update(pairwise(word.text for word in line.words))
        self.forms = {text.lower(): text for text, _ in reversed(counts.most_common())}
        # The "New" of "New York" is told from any other "new" by its neighbour.
        self.names = {
            (first.lower(), second.lower()): (first, second)
            for (first, second), count in pairs.items()
            if not (first.islower() or second.islower())
            and first in counts
            and count > pairs[first.lower(), second.lower()] + pairs[first.lower(), second]
        }
        # Raw captions have no capitals to learn from.
        self.has_capitals = any(not text.islower() and text.isalpha() for text in counts)

    def is_name(self, word: Word) -> bool:
        """Whether the episode gives the word a capital, as German also does to every noun."""
        form = self.forms.get(word.text.lower()) or self.forms.get(word.stem, "a")
        return word.is_content and not form.islower()

    def is_ordinary(self, word: Word) -> bool:
        """Whether this is an everyday word rather than a name, misheard or not."""
        is_name = self.language != "de" and self.is_name(word)
        return not word.is_content or (is_everyday(word.stem, self.language) and not is_name)

    def is_unheard_name(self, word: Word) -> bool:
        """Whether a word from elsewhere looks like a name that the episode has in no form."""
        forms = {word.stem[:-1], word.stem[:-2], *(word.stem + end for end in ENDINGS)}
        is_heard = word.text.lower() in self.forms or not forms.isdisjoint(self.forms)
        return not (is_heard or word.text.islower() or self.is_ordinary(word))

    def apply(self, title: str, case: str = "sentence") -> str:
        title = title.lower() if title.isupper() and " " in title else title
        words = split_words(title, self.language)
        content = [word for word in words if word.is_content]
        in_title_case = all(not word.text.islower() for word in content)
        forms = [self._form(word, in_title_case) for word in words]
        for index, (first, second) in enumerate(pairwise(words)):
            name = self.names.get((first.text.lower(), second.text.lower()))
            if name and first.is_content and second.is_content:
                forms[index : index + 2] = name
        for index, word in reversed(list(enumerate(words))):
            is_raised = index == 0 or (case == "title" and not SMALL_WORDS.fullmatch(word.stem))
            # The "A" of "A/B" is no article.
            is_raised |= bool(LETTER_PAIR.match(title, word.start))
            # A name such as "iPhone" keeps its small first letter.
            form = forms[index]
            form = form[0].upper() + form[1:] if is_raised and form.islower() else form
            title = title[: word.start] + form + title[word.end :]
        return title.lower() if case == "lower" else title

    def _form(self, word: Word, in_title_case: bool) -> str:
        lower = word.text.lower()
        if (
            self.has_capitals
            and lower in self.forms
            and not (word.text.isupper() and len(lower) < 4)
        ):
            return self.forms[lower]
        is_plain = word.text.istitle() and self.language != "de" and lower != "i"
        is_said_small = self.has_capitals and word.stem in self.small
        is_small = is_said_small or (in_title_case and self.is_ordinary(word))
        return lower if is_plain and is_small else word.text
