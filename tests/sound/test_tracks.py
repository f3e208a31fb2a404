import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from support.sounds import music, noise, silence, sound_evidence, tone

from chaptr.boundaries import tracks
from chaptr.boundaries.select import select_starts
from chaptr.boundaries.sound import score_sound
from chaptr.core.wav import SAMPLE_RATE


def starts_of(samples, speech=(), **request):
    evidence = sound_evidence(samples, speech)
    starts = select_starts(score_sound(evidence), evidence.duration, **request)
    return [start.time for start in starts[1:]]


def gapless():
    return np.concatenate([music(70.4, 1), music(90, 2), music(60, 3)])


def test_gapless_changes_are_found_to_the_second():
    assert starts_of(gapless()) == pytest.approx([70.4, 160.4], abs=1.5)


def test_a_quiet_recording_has_the_same_changes():
    assert starts_of(gapless() / 100) == pytest.approx([70.4, 160.4], abs=1.5)


def test_singing_that_was_taken_for_voice_hides_no_change():
    singing = [(10, 66), (75, 150), (165, 215)]
    assert starts_of(gapless(), singing) == pytest.approx([70.4, 160.4], abs=1.5)


def test_a_crossfade_gives_one_start_inside_it():
    fade = np.clip((np.arange(160 * SAMPLE_RATE) / SAMPLE_RATE - 76) / 8, 0, 1)
    mixed = music(160, 4) * (1 - fade) + music(160, 5) * fade
    assert starts_of(mixed.astype(np.float32)) == pytest.approx([80], abs=4)


@pytest.mark.parametrize("gap", [2.5, 100.5])
def test_a_track_starts_where_the_silence_ends(gap):
    samples = np.concatenate([music(70, 1), silence(gap), music(70, 2)])
    assert starts_of(samples) == pytest.approx([70 + gap], abs=0.15)


@pytest.mark.parametrize(
    "make",
    [
        lambda: music(240, 6),
        lambda: tone(150),
        lambda: noise(400, seed=1),
        lambda: silence(150),
        lambda: np.concatenate([silence(60), music(80, 1), silence(60)]),
        lambda: music(0.5, 1),
        lambda: silence(0),
    ],
    ids=["one piece", "tone", "noise", "silence", "silent ends", "half a second", "empty"],
)
def test_sound_without_a_change_has_no_starts(make):
    assert score_sound(sound_evidence(make())).probabilities.sum() < 0.04


def test_one_piece_can_still_be_cut_on_request():
    assert len(starts_of(music(200, 6), count=3)) == 2


def test_a_transcript_has_no_sound_scores():
    evidence = replace(sound_evidence(silence(1)), sound=None, speech=None)
    assert len(score_sound(evidence).times) == 0


def test_chunks_leave_no_seams(monkeypatch):
    rows = np.tile(sound_evidence(gapless()).sound, (4, 1))
    whole = tracks.score_tracks(rows)
    monkeypatch.setattr(tracks, "_CHUNK_SECONDS", 291)
    np.testing.assert_allclose(
        tracks.score_tracks(rows).probabilities, whole.probabilities, atol=2e-3
    )


def test_scoring_sound_never_imports_torch():
    code = "import sys, chaptr.boundaries.sound; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
