import numpy as np
import pytest
from support.sounds import at_level, music, noise, silence, sound_evidence, talk, tone

from chaptr.boundaries.sound import score_sound
from chaptr.core.wav import SAMPLE_RATE
from chaptr.evidence.voice import VoiceDetector
from chaptr.media.recording import open_recording


def scores_of(*parts, bed=None):
    """Talk and other sounds take turns, beginning with talk."""
    edges = np.cumsum([0, *map(len, parts)]) / SAMPLE_RATE
    speech = [(start, end) for start, end in zip(edges[::2], edges[1::2], strict=False)]
    samples = np.concatenate(parts)
    if bed is not None:
        samples += at_level(bed[: len(samples)], -15)
    return score_sound(sound_evidence(samples, speech))


def likely(scores):
    mass = scores.mass(scores.times - 5, scores.times + 5)
    peaks = scores.times[(mass > 0.5) & (scores.probabilities > 0.2)]
    return peaks[np.diff(peaks, prepend=-np.inf) > 5].tolist()


def game_music():
    return np.concatenate([music(50, seed) for seed in (1, 2, 3, 4)])


@pytest.mark.parametrize(("decibels", "bed"), [(0, None), (-10, None), (0, game_music)])
def test_a_part_starts_with_its_jingle(decibels, bed):
    jingle = at_level(music(5, 7), decibels)
    scores = scores_of(talk(40), jingle, talk(40), bed=bed and bed())
    assert likely(scores) == pytest.approx([40], abs=0.5)


def test_a_jingle_that_was_taken_for_voice_is_found():
    samples = np.concatenate([talk(40), music(5, 7), talk(40)])
    assert likely(score_sound(sound_evidence(samples, [(0, 85)]))) == pytest.approx([40], abs=1.5)


@pytest.mark.parametrize(
    "effect",
    [lambda: tone(1), lambda: noise(5), lambda: silence(1.5)],
    ids=["beep", "hiss", "breath"],
)
def test_effects_and_a_new_speaker_start_nothing(effect):
    assert scores_of(talk(40), effect(), talk(40, "en-us+f3")).probabilities.sum() < 0.03


def test_game_music_that_changes_under_talk_starts_nothing():
    scores = scores_of(talk(60), silence(6), talk(20), silence(70), talk(40), bed=game_music())
    assert scores.probabilities.sum() < 0.03


def test_a_long_silence_counts_modestly_where_talk_resumes():
    scores = scores_of(talk(40), silence(6), talk(40))
    assert scores.times.tolist() == [46]
    assert 0.2 < scores.probabilities[0] < 0.5


def test_silences_count_less_when_they_are_a_habit():
    scores = scores_of(*[talk(10), silence(6)] * 12, talk(10))
    assert 0 < scores.probabilities.max() < 0.12


def test_talk_and_long_music_each_start_a_part():
    songs = np.concatenate([music(70, 1), music(70, 2)])
    assert likely(scores_of(talk(40), songs, talk(40))) == pytest.approx([40, 110, 180], abs=1.5)


def test_an_announcement_belongs_to_the_music_after_it():
    scores = scores_of(silence(0), music(60, 1), talk(15), music(60, 2))
    assert likely(scores) == pytest.approx([60], abs=1.5)


def test_a_long_wait_for_the_first_word_ends_in_a_start():
    assert likely(scores_of(silence(0), silence(300), talk(60))) == pytest.approx([300], abs=0.5)
    assert not likely(scores_of(silence(0), silence(20), talk(60)))


def test_opening_and_closing_jingles_start_nothing():
    assert scores_of(silence(0), music(15, 1), talk(60), music(15, 1)).probabilities.sum() == 0


def test_real_voices_over_changing_music_give_only_the_jingle(shared):
    voices = open_recording(shared / "media/speech/midsummer-cast-list.mp3").read(0, 120)
    before, after = np.split(at_level(voices), 2)
    samples = np.concatenate([before, music(5, 7), after])
    samples += at_level(game_music()[: len(samples)], -15)
    detector = VoiceDetector()
    detector.add(samples)
    scores = score_sound(sound_evidence(samples, detector.stretches()))
    assert likely(scores) == pytest.approx([60], abs=1.5)
    assert scores.probabilities.sum() < 0.9
