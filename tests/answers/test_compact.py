import json
import subprocess
import sys

import pytest
from support.cli import chaptr

from chaptr.answers.render import summary_markdown
from chaptr.answers.results import Part, Quote, Summary
from chaptr.core.style import Style
from chaptr.evaluate.grounding import iou
from chaptr.titles import Titles


def result(*arguments):
    run = chaptr(*arguments, "-f", "json")
    assert run.code == 0, run.err
    return json.loads(run.out)


@pytest.mark.parametrize(
    ("query", "interval"),
    [
        ("keeping honey bees", (0, 60)),
        ("the volcanic eruption", (60, 90)),
        ("fixing a bike", (90, 180)),
        ("chess", (180, 240)),
    ],
)
def test_a_topic_is_as_long_as_the_talk_about_it(talk, query, interval):
    matches = result("find", talk, query)["matches"]
    assert iou((matches[0]["start"], matches[0]["end"]), interval) > 0.7
    assert list(matches[0]) == ["start", "end", "score", "text"]
    scores = [match["score"] for match in matches]
    assert scores == sorted(scores, reverse=True)


@pytest.mark.parametrize(
    "query", ['"lava poured from a fissure"', "lava poured from a fisher three"]
)
def test_a_phrase_is_found_with_or_without_its_quotes(talk, query):
    (match,) = result("find", talk, query)["matches"]
    assert match["start"] == 65
    assert 67 < match["end"] < 69


def test_a_passing_mention_is_short(talk):
    match = result("find", talk, "Timbuktu")["matches"][0]
    assert 130 <= match["start"] <= 140 < match["end"] <= 155


@pytest.mark.parametrize(
    "query", ["mortgage interest rates", "a lasagne recipe", '"the moon landing"']
)
def test_what_is_not_there_has_no_match(talk, query):
    assert result("find", talk, query)["matches"] == []


def test_a_few_words_do_not_match_whatever_is_asked(tmp_path):
    clip = tmp_path / "clip.vtt"
    clip.write_text("WEBVTT\n\n00:00.000 --> 00:04.000\nThe bees are collecting nectar today.\n")
    assert [bool(result("find", clip, q)["matches"]) for q in ("taxes", "bees")] == [False, True]


def test_a_phrase_on_a_cached_input_needs_no_model(talk):
    arguments = ["find", str(talk), '"waggle dance"']
    assert chaptr(*arguments).out.endswith("1.00  waggle dance\n")
    code = f"import sys, chaptr.cli.app as app; app.run({arguments}); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout
    assert "waggle" in loaded
    assert not {"torch", "transformers"} & set(loaded.split())


def test_a_description_quotes_only_its_interval(talk):
    description = result("describe", talk, "1:00-1:30")
    assert "volcano" in description["text"] and len(description["quotes"]) == 3
    assert all(60 <= quote["start"] < quote["end"] <= 90 for quote in description["quotes"])


def test_a_short_interval_is_given_in_full_without_hesitations(talk):
    run = chaptr("describe", talk, "25-30")
    assert run.out == "00:25-00:30  The beekeeper harvests the honey in late August.\n"


def test_an_interval_within_a_sentence_gives_that_sentence(talk):
    assert "Lava poured" in result("describe", talk, "1:05-1:06")["text"]


def test_the_intro_and_the_outro_are_at_the_ends(talk):
    assert result("find", talk, "the intro")["matches"][0]["start"] == 0
    assert result("find", talk, "Closing thoughts")["matches"][0]["end"] == 240


def test_an_open_interval_ends_with_the_recording(talk):
    assert result("describe", talk, "3:50-")["end"] == 240


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("describe", "2:00"), "not an interval"),
        (("describe", "2:00-1:00"), "must end after"),
        (("describe", "9:00-10:00"), "ends at 04:00"),
        (("find", " ? "), "no words"),
        (("ask", "why " * 200), "shorten"),
    ],
)
def test_a_wrong_call_names_its_cause(talk, arguments, cause):
    run = chaptr(arguments[0], talk, arguments[1])
    assert (run.code, run.out) == (2, "")
    assert cause in run.err


def test_a_summary_follows_given_chapters(talk, talk_chapters):
    parts = result("summarize", talk, "--at", talk_chapters)["parts"]
    assert [part["start"] for part in parts] == [0, 60, 90, 180]
    assert parts[2]["title"] == "Bicycle repair"
    for part in parts:
        assert 1 <= len(part["quotes"]) <= 2
        assert all(part["start"] <= quote["start"] < part["end"] for quote in part["quotes"])


def test_a_summary_chooses_parts_that_cover_the_recording(talk):
    first, second = result("summarize", talk, "--count", 2)["parts"]
    assert (first["start"], first["end"], second["end"]) == (0, second["start"], 240)
    assert all(part["title"] and part["text"] for part in (first, second))


def test_notes_name_speakers_only_if_there_are_several():
    def notes(*speakers):
        quotes = tuple(Quote(0, 1, "Yes.", speaker) for speaker in speakers)
        return summary_markdown(Summary(None, 9, (Part(0, 9, "Talk", "", quotes),)))

    assert "Ann" not in notes("Ann", "Ann") and "- Ann: Yes." in notes("Ann", "Bo")


def test_a_summary_writes_titles_in_the_style(talk, monkeypatch):
    style = Style("show", titles={"learned": True})
    monkeypatch.setattr("chaptr.answers.summarize.load_style", {"show": style}.get)
    monkeypatch.setattr(
        "chaptr.answers.summarize.write_titles", lambda *a, manner, **k: Titles((str(manner),))
    )
    [part] = result("summarize", talk, "--style", "show", "--count", 1)["parts"]
    assert "learned" in part["title"]


def test_markdown_keeps_text_as_text():
    quote = Quote(61, 65, "1. Use <b> or [this](x)\x1b.")
    summary = Summary("A_B", 90, (Part(60, 90, "*Tags*", quote.text, (quote,)),))
    heading, part, bullet = summary_markdown(summary).split("\n\n")
    assert (heading, part) == (r"# A\_B", r"## 01:00 \*Tags\*")
    assert bullet.startswith(r"- 1\. Use \<b\> or \[this\](x)")
    assert "\x1b" not in bullet


@pytest.mark.parametrize(
    ("question", "words", "start"),
    [
        ("Who won the chess tournament?", "Tomas Berg", 205),
        ("How much does a yearly bike service cost?", "sixty euros", 170),
        ("Why does Marta use oxalic acid?", "no trace in the wax", 40),
        ("Who is the guest?", "Marta Lindqvist", 5),
    ],
)
def test_an_answer_comes_with_its_time(talk, question, words, start):
    answer = result("ask", talk, question)
    assert words in answer["text"]
    assert answer["support"][0]["start"] == start


@pytest.mark.parametrize(
    "question", ["What is the capital of Peru?", "How old is Tomas Berg?", "Does Marta own a dog?"]
)
def test_the_recording_does_not_say(talk, question):
    assert chaptr("ask", talk, question).out == "The recording does not say.\n"


def test_eval_finds_chapters_by_their_titles(talk, talk_chapters, tmp_path):
    span = {"start": 60, "end": 90, "text": "the volcano"}
    question = {"audio": str(talk), "duration": 240, "task": "grounding", "spans": [span]}
    (tmp_path / "test.jsonl").write_text(json.dumps(question))
    score = result("eval", "answers", tmp_path / "test.jsonl")["grounding"]["2-5 min"]
    assert score["mean_iou"] > 0.7
    table = chaptr("eval", "answers", talk, talk_chapters).out.splitlines()
    assert table[2].split()[:3] == ["all", "4", "0"]
    assert table[-1].startswith("Round segments")
