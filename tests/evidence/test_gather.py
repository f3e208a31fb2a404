import numpy as np
import pytest
from support.episodes import PARTS, spoken, write_audio, write_srt
from support.sounds import music, silence

from chaptr import InputError, Options
from chaptr.evidence.gather import gather
from chaptr.media.source import open_source

GERMAN = (
    "Guten Morgen und herzlich willkommen. Heute sprechen wir über das Wetter in Deutschland. "
    "Im Norden regnet es, und im Süden scheint die Sonne. Morgen wird es wieder kälter."
)


def evidence_of(path, **settings):
    options = Options(**settings)
    with open_source(path, options) as source:
        return gather(source, options)


def test_words_after_music_have_their_true_times(tmp_path):
    path = tmp_path / "late.wav"
    pieces = music(35, 2), spoken("Good morning, and welcome."), silence(8), spoken(PARTS[1][:90])
    starts = write_audio(path, *pieces)
    evidence = evidence_of(path)
    assert evidence.language == "en"
    assert evidence.duration == sum(map(len, pieces)) / 16000
    assert evidence.sentences[0].start == pytest.approx(starts[1], abs=0.5)
    topic = next(sentence for sentence in evidence.sentences if "topic" in sentence.text)
    assert topic.start == pytest.approx(starts[3], abs=0.5)
    assert np.linalg.norm(evidence.embeddings, axis=1) == pytest.approx(1, abs=0.01)


def test_the_language_is_detected_and_may_change(tmp_path):
    path = tmp_path / "two.wav"
    write_audio(path, spoken(PARTS[0][:380]), silence(3), *[spoken(GERMAN, "de")] * 2)
    text = " ".join(sentence.text for sentence in evidence_of(path).sentences).lower()
    assert "water" in text
    assert "heute" in text


def test_a_transcript_beside_the_media_gives_the_words(tmp_path):
    write_srt(tmp_path / "a.srt", PARTS[:1])
    write_audio(tmp_path / "a.wav", silence(52))
    evidence = evidence_of(tmp_path / "a.wav", transcript=tmp_path / "a.srt")
    assert (evidence.duration, evidence.language) == (52, "en")
    assert evidence.sentences[0].text == "Welcome to the show."
    assert len(evidence.sound) == 52
    assert not evidence.warnings
    write_audio(tmp_path / "a.wav", silence(20))
    [warning] = evidence_of(tmp_path / "a.wav", transcript=tmp_path / "a.srt").warnings
    assert "different cuts" in warning


def test_an_edited_transcript_is_read_again(tmp_path):
    path = tmp_path / "a.srt"
    write_srt(path, PARTS[:1])
    before = evidence_of(path)
    path.write_text(path.read_text().replace("the show", "the club"))
    after = evidence_of(path)
    assert after.key != before.key
    assert after.sentences[0].text == "Welcome to the club."


def test_a_language_that_whisper_lacks_is_refused(tmp_path):
    write_audio(tmp_path / "a.wav", spoken("Good morning, and welcome."))
    with pytest.raises(InputError, match="does not know the language"):
        evidence_of(tmp_path / "a.wav", language="xx")
