import numpy as np

from chaptr import Options
from chaptr.core.progress import ignore
from chaptr.evidence import transcriber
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
                yield window, Hearing("fr", silence, [(0.0, "La")], log_probability=-2.4)
            else:
                words = [(at, "mot") for at in np.arange(0, window.seconds, 0.5)]
                yield window, Hearing("fr", silence, words, log_probability=-0.2)

    monkeypatch.setattr(transcriber, "_transcribe", transcribe)
    parts = transcriber.hear([WINDOW], "fr", Options(device="cpu"), ignore)
    return sorted(moment for part in parts for moment, _ in part.words)


def test_speech_that_came_out_as_nonsense_is_heard_again_in_pieces(monkeypatch):
    moments = heard(monkeypatch, silence=0.02)
    assert np.diff([0, *moments, WINDOW.seconds]).max() < 1
    assert len(moments) < 2 * WINDOW.seconds + 5


def test_nonsense_from_what_may_be_music_is_dropped(monkeypatch):
    assert heard(monkeypatch, silence=0.4) == []
