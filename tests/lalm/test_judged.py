"""The engine against a loopback server that really listens: the level steps at 110 and 250 s."""

import numpy as np
import pytest
from support.chat_server import Answer, chat_server, error

from chaptr.boundaries.judged import Judge
from chaptr.boundaries.select import select_starts
from chaptr.core.errors import ChaptrError
from chaptr.core.evidence import Evidence
from chaptr.core.options import Options
from chaptr.core.scores import Scores
from chaptr.core.transcript import Sentence
from chaptr.core.wav import write_wav
from chaptr.media.recording import open_recording

DURATION = 330
SENTENCES = (Sentence(5, 9, "We bake bread."), Sentence(120, 125, "The moon pulls the tides."))
EVIDENCE = Evidence("key", DURATION, "en", (), SENTENCES, np.zeros((2, 384), np.float32))
COMPACT = Scores(np.array([50.0, 110, 180, 250]), np.array([0.3, 0.45, 0.47, 0.42]))


@pytest.fixture(scope="module")
def recording(tmp_path_factory):
    path = tmp_path_factory.mktemp("audio") / "steps.wav"
    with path.open("wb") as file:
        write_wav(file, [np.full(16000 * s, x) for s, x in [(110, 0.1), (140, 0.3), (80, 0.5)]])
    return open_recording(path)


def listen(request):
    steps = np.flatnonzero(np.abs(np.diff(request.audio)) > 0.05) / 16000
    letter, other = "AB" if len(steps) else "BA"
    if request.body["messages"][-1]["role"] == "assistant":
        return Answer(letter, logprobs=[{letter: -0.1, other: -3.0}])
    time = f"<time>{steps[0]:.1f}</time>" if len(steps) else ""
    return Answer(f"<answer>{letter}</answer>{time}", reasoning=f"I hear\n{len(steps)} step.")


def judge(recording, server, decoder="fused", **settings):
    return Judge(recording, EVIDENCE, Options(server=server.url, decoder=decoder, **settings))


def starts(judged, **limits):
    return [start.time for start in select_starts(judged.scores, DURATION, **limits)]


def test_the_compact_scores_alone_have_a_false_start():
    assert [start.time for start in select_starts(COMPACT, DURATION)] == [0, 110, 180]


@pytest.mark.parametrize("decoder", ["fused", "runs", "votes"])
def test_each_decoder_finds_the_steps_and_a_rerun_asks_nothing(recording, decoder):
    with chat_server(listen) as server:
        judged = judge(recording, server, decoder).score(COMPACT)
        asked = len(server.requests)
        assert starts(judge(recording, server, decoder).score(COMPACT)) == [0, 110, 250]
        assert len(server.requests) == asked
    assert starts(judged) == [0, 110, 250] and not judged.warnings
    assert [judged.reason(time) for time in (0, 110, 180)] == [None, "I hear 1 step.", None]
    assert len(starts(judged, count=2)) == 2
    reasoned = sum(request.body["max_tokens"] == 768 for request in server.requests)
    assert reasoned == (2 if decoder == "fused" else 15)


@pytest.mark.parametrize("refuses", [True, False])
def test_a_server_that_cannot_continue_a_reply_is_asked_for_whole_ones(recording, refuses):
    def respond(request):
        if not request.body.get("continue_final_message"):
            return listen(request)
        thinking = Answer("<think>A", logprobs=[{"<think>": 0}, {"Is": 0}, {"A": 0, "B": -9}])
        return error(400, "unknown field") if refuses else thinking

    with chat_server(respond) as server:
        assert starts(judge(recording, server).score(COMPACT)) == [0, 110, 250]


@pytest.mark.parametrize("decoder", ["fused", "runs"])
def test_abstentions_are_counted_and_asked_again_next_time(recording, decoder):
    with chat_server(lambda request: "Lovely weather.") as server:
        judged = judge(recording, server, decoder).score(COMPACT)
        server.respond = listen
        assert starts(judge(recording, server, decoder).score(COMPACT)) == [0, 110, 250]
    assert "abstained on 15 of 15 windows" in judged.warnings[0]
    assert judged.scores is COMPACT if decoder == "fused" else starts(judged) == [0]


def test_an_interrupted_run_resumes(recording, monkeypatch):
    monkeypatch.setenv("CHAPTR_SERVER_CONCURRENCY", "1")
    with chat_server(
        lambda r: listen(r) if len(server.requests) != 7 else error(400, "x")
    ) as server:
        with pytest.raises(ChaptrError):
            judge(recording, server, "runs").score(COMPACT)
        assert starts(judge(recording, server, "runs").score(COMPACT)) == [0, 110, 250]
    assert len(server.requests) == 15 + 1


def test_titles_are_revised_with_the_episode_and_the_neighbours_in_view(recording):
    def respond(request):
        if request.audio is None:
            return "Baking bread" if "We bake bread." in request.prompt else "<think>Hmm"
        return f'"Level {request.audio[0]:.1f}"'

    with chat_server(respond) as server:
        drafts = judge(recording, server, hint="Luna").titles(
            [0, 110, 250], episode_title="Ep 7", given=[None, None, "Goodbye"]
        )
    assert drafts == ["Baking bread", "Level 0.3", None]
    for word in ("Ep 7", "Luna", "1. Level 0.1", "2. Level 0.3", "3. Goodbye"):
        assert word in server.requests[-1].prompt


def test_a_timed_summary_gives_the_starts_and_the_titles(recording):
    summary = "00:00:02 - 00:01:50 Bread: They bake.\n00:01:50 - 00:05:30 Tides: The moon pulls."
    with chat_server(lambda request: summary, models=["GigaChat3.1-Audio"]) as server:
        engine = judge(recording, server, "summary")
        judged = engine.score(COMPACT)
        assert engine.titles(starts(judged)) == ["Bread", "Tides"]
    assert starts(judged) == [0, 110] and judged.reason(110) == "The moon pulls."
    assert [len(request.audio) for request in server.requests] == [DURATION * 16000]


def test_reasoning_that_was_cut_off_gives_no_verdict(recording):
    musing = Answer("Option (A) would need a new topic, and so far I", finish_reason="length")
    with chat_server(lambda request: musing) as server:
        judged = judge(recording, server, "runs").score(COMPACT)
    assert starts(judged) == [0] and "abstained on 15 of 15" in judged.warnings[0]
