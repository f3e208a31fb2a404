from itertools import pairwise

from hypothesis import given
from hypothesis import strategies as st

from chaptr.core.transcript import Cue, join_words
from chaptr.evidence.sentences import MAX_SENTENCE_CHARACTERS, split_sentences, with_missed_stops


def texts(*cues):
    return [sentence.text for sentence in split_sentences(cues)]


def test_sentences_ignore_where_cues_begin():
    cut = texts(Cue(0, 2, "We met Dr. Jones. She"), Cue(2, 4, "said hello... and left! Why?"))
    assert cut == ["We met Dr. Jones.", "She said hello... and left!", "Why?"]


def test_time_is_shared_out_within_a_cue():
    first, second = split_sentences([Cue(10, 20, "One two three. Four five six.")])
    assert (first.start, second.end) == (10, 20)
    assert 14 < first.end == second.start < 16


def test_a_new_speaker_or_a_long_pause_ends_a_sentence():
    cues = Cue(0, 1, "so I", "A"), Cue(1, 2, "no way", "B"), Cue(9, 10, "anyway", "B")
    assert texts(*cues) == ["so I", "no way", "anyway"]


def test_a_cue_without_an_end_is_not_stretched_over_music():
    first, _ = split_sentences([Cue(0, None, "Here is a song."), Cue(200, None, "That was it.")])
    assert first.end < 5


def test_scripts_without_spaces_are_joined_and_cut():
    words = [
        Cue(index, index + 1, word) for index, word in enumerate(["今日", "は。", "雨", "です。"])
    ]
    assert texts(*words) == ["今日は。", "雨です。"]
    assert join_words(["use", "", "Python", "で", "書く"]) == "use Python で書く"


def test_captions_without_punctuation_are_cut_at_pauses():
    cues = [Cue(t + t // 30, t + t // 30 + 1, "word" if t % 30 else "so") for t in range(200)]
    assert all(text.startswith("so ") for text in texts(*cues))


cue_lists = st.lists(
    st.tuples(
        st.floats(0, 1000), st.none() | st.floats(0, 60), st.text("ab.?。語 \n", max_size=900)
    )
).map(
    lambda rows: [
        Cue(start, length and start + length, text)
        for start, length, text in sorted(rows, key=lambda row: row[0])
    ]
)


@given(cue_lists)
def test_no_text_is_lost_and_time_runs_forwards(cues):
    sentences = split_sentences(cues)
    kept = "".join(sentence.text for sentence in sentences)
    assert "".join(kept.split()) == "".join("".join(cue.text for cue in cues).split())
    assert all(a.start <= a.end <= b.start + 1e-3 for a, b in pairwise(sentences))
    assert all(0 < len(sentence.text) < 2 * MAX_SENTENCE_CHARACTERS for sentence in sentences)


def test_a_heard_comma_before_a_new_part_becomes_a_full_stop():
    def heard(text):
        words = [Cue(at, at + 0.6, word) for at, word in enumerate(text.split())]
        return [sentence.text for sentence in split_sentences(with_missed_stops(words))]

    long = "The best time for watching the stars is a clear winter night with no moon"
    assert heard(f"{long}, and that brings us to tomatoes.")[1] == "And that brings us to tomatoes."
    assert len(heard(f"{long}, and no clouds.")) == 1
    assert len(heard("Okay, so, let's move on to tomatoes.")) == 1
