import pytest
from hypothesis import given
from hypothesis import strategies as st

from chaptr.titles.casing import Casing
from chaptr.titles.ranking import fluencies
from chaptr.titles.rules import Taken, tidy
from chaptr.titles.spelling import Speller, hinted_terms
from chaptr.titles.words import read_line


def casing(*sentences):
    return Casing([read_line(text, "en") for text in sentences], "en")


@pytest.mark.parametrize(
    ("text", "title"),
    [
        ('1. "Rust in production".', "Rust in production"),
        ("- **Title:** 12:30 Bees", "Bees"),
        ("(01:02:03) - Why now?", "Why now?"),
        ("3.5 million users", "3.5 million users"),
        ('"Agile" vs "agile"', '"Agile" vs "agile"'),
        ("Two\nlines\x00", "Two lines"),
    ],
)
def test_tidy(text, title):
    assert tidy(text) == title


@given(st.text())
def test_any_text_becomes_one_safe_line(text):
    title = casing(text).apply(tidy(text), "title")
    assert not set(title) & set("<>\n\r\x1b\x00")


@given(st.lists(st.sampled_from(["Bees", "The bees", "Bees (2)", "Q" * 39, "It is"]), max_size=30))
def test_claimed_titles_are_distinct_and_short(titles):
    taken = Taken([], "en")
    claimed = [taken.claim(title, 39) for title in titles]
    assert len(set(claimed)) == len(titles)
    assert all(len(title) < 40 for title in claimed)


@pytest.mark.parametrize(
    ("case", "title", "cased"),
    [
        ("sentence", "Life In New York", "Life in New York"),
        ("sentence", "A New Idea For The Iphone", "A new idea for the iPhone"),
        ("sentence", "iphone storage", "iPhone storage"),
        ("sentence", "Running a/B tests", "Running A/B tests"),
        ("sentence", "THE COST OF AI", "The cost of AI"),
        ("title", "the cost of the iphone", "The Cost of the iPhone"),
    ],
)
def test_casing_follows_the_transcript(case, title, cased):
    episode = casing("We live in New York.", "A new iPhone is a new cost.", "It has the new AI of.")
    assert episode.apply(title, case) == cased


@pytest.mark.parametrize(
    ("hint", "title", "respelt"),
    [
        ("Kubernetes", "Moving to cuber netties", "Moving to Kubernetes"),
        ("Jerod Santo", "Jared's story", "Jerod's story"),
        ("Jerod Santo", "Meet Jared Santo", "Meet Jerod Santo"),
        ("ChatGPT; Rust", "Chat GPT and rust", "ChatGPT and Rust"),
        ("GPU", "Buying gpus", "Buying GPUs"),
        ("José Valim", "Jose on types", "José on types"),
        ("Claude, Rust", "Cloud storage at rest", "Cloud storage at rest"),
        ("GPT-4", "What GPT-5 costs", "What GPT-5 costs"),
        ("Go", "Where to go next", "Where to go next"),
        ("Kubernetes", "Kubernetes on a Pi", "Kubernetes on a Pi"),
    ],
)
def test_hints(hint, title, respelt):
    assert Speller(hinted_terms(hint, "en"), "en", casing().is_ordinary).apply(title) == respelt


def test_a_title_that_says_one_word_twice_is_no_candidate():
    assert list(fluencies({"Planting the plants": -1, "Growing plants": -2})) == ["Growing plants"]
