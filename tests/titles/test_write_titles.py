import subprocess
import sys
from dataclasses import replace

import pytest
from support.chat_server import Answer, chat_server, error
from support.talks import BEES, BREAD, TAXES, talk

from chaptr.core.cache import cache_folder
from chaptr.core.errors import InputError
from chaptr.core.options import Options
from chaptr.titles import write_titles

GERMAN = [
    "Heute geht es um die Wärmepumpe. Eine Wärmepumpe braucht wenig Strom. Die Wärmepumpe holt "
    "Wärme aus der Luft, und im Altbau lohnt sich die Wärmepumpe auch.",
    "Kommen wir zum Thema Schlaf. Was ist Tiefschlaf? Im Tiefschlaf erholt sich das Gehirn. "
    "Ohne den Tiefschlaf leidet das Gedächtnis, sagt die Studie.",
]


def titles_of(texts, options=None, language="en", seconds=60, speech=None, **settings):
    evidence, starts = talk(texts, language, seconds, speech)
    return write_titles(evidence, starts, options or Options(), **settings)


def test_english_titles_name_their_topics():
    raw_captions = TAXES.lower().replace(".", "").replace("?", "").replace(",", "")
    bread, bees, taxes = titles_of([BREAD, BEES, raw_captions]).titles
    assert "starter" in bread
    assert "swarm" in bees.lower()
    assert "tax" in taxes.lower()
    for title in (bread, bees, taxes):
        assert title[0].isupper() and title[1:].islower() and len(title) < 40


@pytest.mark.parametrize(
    ("language", "texts", "topics"),
    [
        ("de", GERMAN, ["Wärmepumpe", "Tiefschlaf"]),
        (
            "es",
            [
                "Hablemos del cambio climático. El cambio climático afecta a las cosechas. "
                "Contra el cambio climático hay que plantar árboles.",
                "Ahora la receta de la paella. La paella lleva arroz y azafrán. Una paella tarda.",
            ],
            ["cambio climático", "paella"],
        ),
        (
            "ja",
            [
                "今日は人工知能について話します。人工知能は医療で使われています。人工知能の研究が進みます。",
                "次はラーメンの話です。ラーメンのスープは大切です。東京のラーメンが好きです。",
            ],
            ["人工知能", "ラーメン"],
        ),
        (
            "zh",
            [
                "今天我们讨论人工智能。人工智能正在改变医疗行业。很多公司都在研究人工智能。",
                "接下来谈谈气候变化。气候变化影响农业生产。我们必须应对气候变化。",
            ],
            ["人工智能", "气候变化"],
        ),
    ],
)
def test_other_languages_get_their_own_phrases(language, texts, topics):
    for title, topic in zip(titles_of(texts, language=language).titles, topics, strict=True):
        assert topic.lower() in title.lower()
        assert len(title) < 40


@pytest.mark.parametrize(
    ("language", "text", "title"),
    [
        (
            "ru",
            "Поговорим об искусственном интеллекте. Искусственный интеллект меняет всё. "
            "Многие боятся искусственного интеллекта.",
            "Искусственный интеллект",
        ),
        ("ja", "最近は子育ての話です。子育ては本当に大変です。夜泣きも相談も多いです。", "子育て"),
        (
            "fr",
            "C'est l'huile d'olive. C'est qu'on aime l'huile d'olive en Crète.",
            "huile d'olive",
        ),
    ],
)
def test_phrases_keep_their_grammar(language, text, title):
    assert title in titles_of([text], language=language).titles[0]


def test_each_chapter_is_titled_in_its_own_language():
    chinese = (
        "接下来谈谈气候变化。气候变化影响农业生产。我们必须应对气候变化。很多人都在研究这个问题。"
    )
    bees, german, other = titles_of([BEES, GERMAN[0], chinese]).titles
    assert "swarm" in bees.lower()
    assert german == titles_of(GERMAN[:1], language="de").titles[0]
    assert "气候变化" in other


def test_one_language_needs_no_detector(monkeypatch):
    monkeypatch.setitem(sys.modules, "py3langid", None)
    assert "Wärmepumpe" in titles_of(GERMAN, language="de").titles[0]


@pytest.mark.parametrize("text", ["", "Wort", "12 34 56 12:30", "😀 🎉 🚀", "[Musik]"])
def test_a_chapter_without_a_topic_is_the_intro_or_a_part(text):
    titles = titles_of([text, *GERMAN, text], language="de").titles
    assert (titles[0], titles[3]) == ("Intro", "Teil 4")


def test_equal_chapters_get_distinct_titles():
    titles = titles_of([GERMAN[0]] * 30, language="de").titles
    assert len(set(titles)) == 30
    assert max(map(len, titles)) < 40


def test_words_heard_in_music_are_no_title():
    noise = ["Thank you for watching. Subtitles by the Amara.org community.", "", "la " * 200]
    written = titles_of(noise, seconds=200, speech=[(3, 6), (410, 500)], drafts=["Watching"] * 3)
    assert written.titles == ("Track 1", "Track 2", "Track 3")


def test_given_titles_stay_and_are_not_repeated():
    mine = "my <own> title, which is a good deal longer than the limit."
    titles = titles_of([*GERMAN, GERMAN[1]], language="de", given=[mine, "Tiefschlaf", None]).titles
    assert titles[:2] == (mine, "Tiefschlaf")
    assert titles[2] != "Tiefschlaf"


def test_drafts_are_tidied_cased_and_respelt():
    texts = [BREAD + " We asked Shivon Roberts about it.", BEES]
    drafts = ['Title: "Shivon Roberts On Sourdough".', "**Why Honey Bees <Swarm>**"]
    written = titles_of(texts, Options(hint="Chivonne Roberts"), drafts=drafts)
    assert written.titles == ("Chivonne Roberts on sourdough", "Why honey bees swarm")


@pytest.mark.parametrize(
    "draft", ["Wärmepumpe " * 5, "Quantum gravity", "Wärmepumpe um 12:30", "?"]
)
def test_a_draft_that_breaks_a_rule_gives_way(draft):
    local = titles_of(GERMAN, language="de")
    assert titles_of(GERMAN, language="de", drafts=[draft, None]) == local


def test_the_episode_title_spells_names():
    texts = [BREAD + " We asked Katya about it."]
    written = titles_of(texts, episode_title="Baking with Katja", drafts=["Katya's starter"])
    assert written.titles == ("Katja's starter",)


@pytest.mark.parametrize(
    ("hint", "is_named"), [(None, False), ("Tiefschlaf", True), ("Tifschlaf", True)]
)
def test_a_word_that_was_probably_misheard_needs_a_hint(hint, is_named):
    evidence, starts = talk(GERMAN, "de")
    evidence = replace(evidence, unsure=frozenset({"tiefschlaf"}))
    title = write_titles(evidence, starts, Options(hint=hint)).titles[1]
    assert ((hint or "Tiefschlaf") in title) == is_named


def test_a_server_writes_titles_with_context():
    replies = iter(
        ["Feeding a starter", "Feeding a starter", "<think>Hm.</think>Sure:\nBee swarms"]
    )
    with chat_server(lambda request: next(replies)) as server:
        options = Options(llm=server.url.replace("//", "//me:secret@"), hint="Varroa")
        written = titles_of([BREAD, BEES], options, episode_title="Farm life")
        assert titles_of([BREAD, BEES], options, episode_title="Farm life") == written
    assert (written.titles, written.warnings) == (("Feeding a starter", "Bee swarms"), ())
    assert len(server.requests) == 3
    for part in ("Farm life", "Varroa", "Feeding a starter", "old queen"):
        assert part in server.requests[1].prompt
    assert not any(b"secret" in path.read_bytes() for path in cache_folder().rglob("entries/*/*"))


@pytest.mark.parametrize(
    "reply", [error(400, "no such model"), "Bananas", Answer("Wärmepumpe", finish_reason="length")]
)
def test_a_failing_server_leaves_local_titles_and_is_asked_again(reply):
    with chat_server(lambda request: reply) as server:
        written = titles_of(GERMAN, Options(llm=server.url), "de")
        asked = len(server.requests)
        titles_of(GERMAN, Options(llm=server.url), "de")
    assert written.titles == titles_of(GERMAN, language="de").titles
    assert written.warnings[0].startswith("2 of 2 titles were written locally: ")
    assert len(server.requests) == 2 * asked


def test_a_server_that_is_no_url_is_a_wrong_call():
    with pytest.raises(InputError, match="--llm needs a URL"):
        titles_of(GERMAN, Options(llm="llama"), "de")


def test_a_rerun_imports_no_torch(request):
    written = titles_of(GERMAN, language="de")
    script = (
        f"import sys; sys.path.insert(0, {str(request.config.rootpath / 'tests')!r})\n"
        "from support.talks import talk\n"
        "from chaptr.core.options import Options\n"
        "from chaptr.titles import write_titles\n"
        f"print(ascii(write_titles(*talk({GERMAN!a}, 'de'), Options())), 'torch' in sys.modules)"
    )
    rerun = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert rerun.stdout == f"{written!a} False\n"
