import numpy as np
import pytest

from chaptr import InputError, Options
from chaptr.core.progress import ignore
from chaptr.core.transcript import HeardWord
from chaptr.evidence import transcriber
from chaptr.evidence.speech import unsure_words
from chaptr.evidence.voice import FRAME_SAMPLES, FRAME_SECONDS, SpeechWindow
from chaptr.models.recognizer import Hearing

FRAMES = 900
WINDOW = SpeechWindow(
    np.ones(FRAMES * FRAME_SAMPLES, np.float32), np.arange(FRAMES) * FRAME_SECONDS
)


def heard(monkeypatch, silence):
    """The moments of the words, from a recogniser that babbles on long windows."""

    def transcribe(windows, *_):
        for window in windows:
            if window.seconds > 20:
                yield window, Hearing("fr", silence, [HeardWord(0, "La")], log_probability=-2.4)
            else:
                words = [HeardWord(at, "mot") for at in np.arange(0, window.seconds, 0.5)]
                yield window, Hearing("fr", silence, words, log_probability=-0.2)

    monkeypatch.setattr(transcriber, "_transcribe", transcribe)
    parts = transcriber.hear([WINDOW], "fr", Options(device="cpu"), ignore)
    return sorted(word.moment for part in parts for word in part.words)


def test_speech_that_came_out_as_nonsense_is_heard_again_in_pieces(monkeypatch):
    moments = heard(monkeypatch, silence=0.2)
    assert np.diff([0, *moments, WINDOW.seconds]).max() < 1
    assert len(moments) < 2 * WINDOW.seconds + 5


def test_nonsense_from_what_is_probably_music_is_dropped(monkeypatch):
    assert heard(monkeypatch, silence=0.7) == []


def test_a_word_is_unsure_only_if_it_was_mostly_guessed():
    words = [("Martones.", 0.2), ("Plants", 0.1), ("plants,", 0.9), ("soil", 0.9)]
    part = transcriber.Heard("en", [HeardWord(0, *word) for word in words])
    assert unsure_words([part]) == ["martones"]


def test_asr_names_a_size_or_a_folder_and_a_typo_is_refused(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "tuned").mkdir()
    assert transcriber.whisper_model("Turbo").name == "openai/whisper-large-v3-turbo"
    assert transcriber.whisper_model("tuned").folder().samefile(tmp_path / "tuned")
    with pytest.raises(InputError, match="use tiny, base, small"):
        transcriber.whisper_model("smal")
