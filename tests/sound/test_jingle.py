import numpy as np
import pytest
from support.sounds import at_level, music, silence, talk

from chaptr.boundaries.jingle import find_jingle, learn_jingle
from chaptr.core.wav import SAMPLE_RATE
from chaptr.evidence.sound import measure_sound


def episode(seed, *sounds):
    """Rows of talk with the sounds between, and the time at which each sound begins."""
    rng = np.random.default_rng(seed)

    def speech():
        # Shuffled, or the looped talk would itself be a recurring sound.
        scraps = rng.permutation(talk(24).reshape(80, -1))
        return scraps.ravel()[rng.integers(4 * SAMPLE_RATE) :]

    parts = [part for sound in sounds for part in (speech(), sound)] + [speech()]
    times = np.cumsum([len(part) for part in parts])[:-1:2] / SAMPLE_RATE
    return measure_sound(np.concatenate(parts)), times.tolist()


@pytest.fixture(scope="module")
def learned():
    return learn_jingle([episode(seed, music(4, 7), music(4, 7)) for seed in (1, 2)])


def test_the_jingle_is_found_again_and_other_music_is_not(learned):
    quiet = at_level(music(4, 7), -12)
    over_game = music(4, 7) + at_level(music(4, 2), -15)
    rows, times = episode(3, quiet, music(4, 8), over_game)
    found = find_jingle(rows, learned)
    assert found.times == pytest.approx(times[::2], abs=0.1)
    assert (found.probabilities > 0.7).all()


@pytest.mark.parametrize("seconds", [0, 1, 30])
def test_nothing_is_found_in_silence(learned, seconds):
    assert len(find_jingle(measure_sound(silence(seconds)), learned).times) == 0


def test_a_show_that_marks_the_end_of_its_jingle_keeps_that_habit():
    rows, times = episode(4, *[music(5, 9)] * 3)
    jingle = learn_jingle([(rows, [0, *np.add(times, 5)])])
    rows, times = episode(5, music(5, 9))
    assert find_jingle(rows, jingle).times == pytest.approx([times[0] + 5], abs=0.1)


def test_different_music_at_each_start_is_no_jingle():
    assert learn_jingle([episode(6, *(music(4, seed) for seed in range(4)))]) is None


def test_a_sound_that_plays_everywhere_is_no_jingle():
    rows, times = episode(7, *[music(4, 7)] * 8)
    assert learn_jingle([(rows, times[::3])]) is None


def test_no_episodes_give_no_jingle():
    assert learn_jingle([]) is None
