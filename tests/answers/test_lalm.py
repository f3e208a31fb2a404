import json
import subprocess
from dataclasses import replace
from itertools import pairwise
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.chat_server import chat_server
from support.cli import chaptr

from chaptr.core.cache import Cache
from chaptr.core.wav import SAMPLE_RATE
from chaptr.lalm.markers import MarkerLayout
from chaptr.lalm.spans import Span, render_spans
from chaptr.lalm.timed import Hearing, cut_parts
from chaptr.media.recording import open_recording

GIGACHAT = ("ai-sage/GigaChat3.1-Audio-10B-A1.8B",)


@pytest.fixture(scope="module")
def beep(tmp_path_factory):
    """A minute of silence with a tone from 24 to 38 s."""
    path = tmp_path_factory.mktemp("beep") / "beep.wav"
    tone = "aevalsrc='0.5*sin(2000*t)*between(t,24,38)':s=16000:d=60"
    subprocess.run(["ffmpeg", "-v", "error", "-f", "lavfi", "-i", tone, path], check=True)
    return path


@pytest.fixture(scope="module")
def inputs(beep):
    transcript = beep.with_suffix(".vtt")
    transcript.write_text("WEBVTT\n\n00:01.000 --> 00:59.000\nThis is a test of the alarm.\n")
    return "--transcript", transcript, "--language", "en", "-f", "json"


def heard(audio):
    """Where the tone is in the samples that a model was given."""
    loud = np.flatnonzero(abs(audio) > 0.1) / SAMPLE_RATE
    return [Span(loud[0], loud[-1], "A steady tone.", "Tone")] if len(loud) else []


def hearing(beep, reply, max_seconds):
    listener = SimpleNamespace(
        key="test",
        layout=MarkerLayout(2, "seconds"),
        max_seconds=max_seconds,
        reply=reply,
        repeats_itself=True,
    )
    return Hearing(listener, open_recording(beep), 60, Cache(enabled=False))


@given(st.floats(1, 10_000), st.floats(20, 900))
def test_parts_overlap_cover_and_fit(duration, limit):
    parts = cut_parts(0, duration, limit)
    assert (parts[0][0], parts[-1][1]) == (0, pytest.approx(duration))
    assert all(end - start <= limit + 1e-6 for start, end in parts)
    assert all(later[0] < earlier[1] for earlier, later in pairwise(parts))


@pytest.mark.parametrize("max_seconds", [15, 35, 60])
def test_an_event_across_parts_is_one_interval_in_the_recordings_time(beep, max_seconds):
    def reply(audio, prompt, max_tokens):
        assert len(audio) <= max_seconds * SAMPLE_RATE
        return render_spans(heard(audio), "seconds")

    (span,) = hearing(beep, reply, max_seconds).locate("a tone").spans
    assert (span.start, span.end) == pytest.approx((24, 38), abs=0.1)


def test_the_cut_between_parts_starts_no_topic(beep):
    # The parts are 0 to 33.5 s and 26.5 to 60 s.
    replies = iter(
        [
            "0s - 24s Quiet: Nothing.\n24s - 33.5s Tone: It starts.",
            "0s - 11.5s Hum: It goes on.\n11.5s - 99s After: Quiet again.",
        ]
    )
    assert hearing(beep, lambda *_: next(replies), 35).summarize().spans == (
        Span(0, 24, "Nothing.", "Quiet"),
        Span(24, 38, "It starts. It goes on.", "Tone"),
        Span(38, 60, "Quiet again.", "After"),
    )


@pytest.mark.parametrize(
    ("reply", "count"),
    [
        ("There is no applause between 00:00 and 01:00.", 0),
        ("No applause occurs in the first 30 seconds.", 0),
        ("I don't hear it from 0s to 20s.\n25s - 30s", 1),
        ("25s - 30s She says that there is no time.", 1),
    ],
)
def test_an_interval_in_a_denial_is_no_match(beep, reply, count):
    timed = hearing(beep, lambda *_: reply, 60).locate("applause")
    assert (len(timed.spans), timed.warnings) == (count, ())


def test_a_summary_that_stops_early_says_so(beep):
    long = replace(hearing(beep, lambda *_: "0s - 100s Tone: It starts.", 600), duration=400)
    assert long.summarize().warnings == ("The model gave no summary from 01:40 to 06:40.",)


def test_a_named_llm_is_not_passed_over_for_the_gpu(beep, inputs, monkeypatch):
    monkeypatch.setattr("chaptr.answers.material.choose_engine", lambda *a, **k: "lalm")
    with chat_server(lambda request: "An alarm is tested.") as server:
        run = chaptr("describe", beep, "0-60", *inputs, "--llm", server.url)
    assert json.loads(run.out)["text"] == "An alarm is tested."


def test_a_served_model_hears_the_whole_recording_once(beep, inputs):
    with chat_server(lambda r: render_spans(heard(r.audio), "clock"), GIGACHAT) as server:

        def result(command, *arguments):
            run = chaptr(command, beep, *arguments, *inputs, "--server", server.url)
            assert run.code == 0, run.err
            return json.loads(run.out)

        (match,) = result("find", "a tone")["matches"]
        assert result("find", "a tone")["matches"] == [match]
        (part,) = result("summarize")["parts"]
        (support,) = result("ask", "What is that sound?")["support"]
        assert "steady tone" in result("describe", "0:20-0:40")["text"]
    assert {(found["start"], found["end"]) for found in (match, part, support)} == {(24, 38)}
    assert (part["title"], part["text"]) == ("Tone", "A steady tone.")
    assert [len(request.audio) for request in server.requests] == [60 * SAMPLE_RATE] * 4
    assert "00:00:20 to 00:00:40" in server.requests[-1].prompt


def test_an_unreadable_reply_is_not_passed_off_as_no_answer(beep, inputs):
    with chat_server(lambda request: "Somewhere in the middle.", GIGACHAT) as server:
        found = chaptr("find", beep, "a tone", *inputs, "--server", server.url, "--strict")
        asked = chaptr("ask", beep, "When?", *inputs, "--server", server.url)
        server.respond = lambda request: "00:00:24 - 00:00:38"
        assert "24" in chaptr("find", beep, "a tone", *inputs, "--server", server.url).out
    assert (found.code, json.loads(found.out)["matches"]) == (3, [])
    assert (asked.code, asked.out) == (1, "")
    assert all("no readable time" in run.err for run in (found, asked))


def test_the_tiny_checkpoint_runs_end_to_end(beep, inputs, tmp_path, monkeypatch):
    from support.tiny_lalm import tiny_moss

    assert chaptr("describe", beep, "0-9", *inputs, "--engine", "compact").code == 0
    monkeypatch.setenv("CHAPTR_MODELS_DIR", str(tmp_path / "models"))
    monkeypatch.setattr("chaptr.lalm.timed.REPLY_TOKENS", 16)
    run = chaptr("find", beep, "a tone", *inputs, "--model", tiny_moss(tmp_path / "moss"))
    # Random weights write no times, which must be said rather than covered up.
    assert (run.code, json.loads(run.out)["matches"]) == (0, [])
    assert "no readable time" in run.err
