import pytest
from support.talks import BEES, BREAD, TAXES, talk

from chaptr.titles.chapter import read_chapters
from chaptr.titles.manner import Manner
from chaptr.titles.roles import role_titles, spoken_headings

WELCOME = "Hello and welcome to the show. Today we have three questions from listeners."
FAREWELL = "That's all for today. Thanks for listening, and see you next week."
ADVERT = "This episode is brought to you by our friends at Acme Cloud. Try Acme for free."


def heard(texts, seconds):
    return read_chapters(*talk(texts, seconds=seconds))


def roles(texts, seconds):
    return role_titles(heard(texts, seconds), Manner())


def test_intro_sponsor_and_outro():
    found = roles([WELCOME, BREAD, ADVERT, BEES, FAREWELL], [90, 300, 70, 300, 70])
    assert found == {0: "Intro", 2: "Sponsor: Acme Cloud", 4: "Outro"}


def test_a_brief_greeting_is_an_intro_even_in_a_short_recording():
    assert roles([WELCOME, BREAD], [13, 30]) == {0: "Intro"}


def test_plugs_make_an_outro_unless_a_last_question_comes_first():
    plugs = "Where can people find you? On Mastodon. The links are in the show notes. We had fun."
    assert roles([BREAD, BEES, plugs], 200) == {2: "Outro"}
    assert roles([BREAD, BEES, f"One last question. {plugs}"], 200) == {}


def test_voice_is_counted_within_each_chapter():
    chapters = read_chapters(*talk([BREAD, BEES, TAXES], speech=[(0, 10), (50, 70), (100, 101)]))
    assert [chapter.voiced for chapter in chapters] == [20, 11, 0]


def test_topics_that_only_touch_on_greetings_and_sponsors_keep_their_titles():
    texts = [
        f"{WELCOME} {BREAD}",
        f"{BEES} {ADVERT}",
        f"This is not sponsored by Acme. Acme makes ovens. {BREAD}",
        f"{TAXES} {FAREWELL}",
    ]
    assert roles(texts, [400, 100, 100, 100]) == {}


@pytest.mark.parametrize(
    ("opening", "title"),
    [
        ("Chapter two. The Pool of Tears.", "The Pool of Tears"),
        ("Tales, read by Ann, lecture 12, Markov chains.", "Markov chains"),
        ("Chapter twenty-one. Mr. Collins writes a letter.", "Mr. Collins writes a letter"),
        ("Chapter 4. Snow White Once upon a time there was a queen who sewed.", "Snow White"),
        ("Farm Tales. Preface.", "Preface"),
        ("Part two of the plan was harder.", None),
        ("Part two, we go home.", None),
        ("As I say in chapter 3, bees swarm.", None),
    ],
)
def test_spoken_headings(opening, title):
    assert spoken_headings(heard([f"{opening} {BEES}"], 600), Manner()).get(0) == title


def test_credits_that_every_chapter_repeats_are_left_out():
    texts = [f"Track {n} of Farm Tales. {text}" for n, text in enumerate([BREAD, BEES, TAXES])]
    assert [chapter.text for chapter in heard(texts, 60)] == [BREAD, BEES, TAXES]
