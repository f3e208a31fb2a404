"""Collecting the evidence about one input, each part at most once."""

from collections.abc import Generator
from contextlib import closing
from dataclasses import astuple

import numpy as np

from chaptr.core import progress
from chaptr.core.cache import Cache, Entry, key_of
from chaptr.core.errors import InputError
from chaptr.core.evidence import Evidence
from chaptr.core.options import Options
from chaptr.core.transcript import Cue, Sentence, Transcript
from chaptr.core.wav import SAMPLE_RATE
from chaptr.evidence.fit import misfit_warnings
from chaptr.evidence.sentences import split_sentences
from chaptr.evidence.transcriber import whisper_model
from chaptr.media.recording import Recording
from chaptr.media.source import Source
from chaptr.models import embedder

LANGUAGE_SENTENCES = 200


def gather(source: Source, options: Options) -> Evidence:
    cache = Cache(options.cache)
    recording, transcript = source.recording, source.transcript
    audio: Entry = {}
    audio_key = None
    if recording:
        model = options.asr and whisper_model(options.asr).key
        recogniser = None if transcript else (options.language, model, options.device)
        audio_key = key_of(recording.identity, recogniser)
        audio = cache.remember(
            "audio", audio_key, lambda: _listen(recording, options, transcript is None)
        )
    given = transcript and [transcript.language, *map(_cue_row, transcript.cues)]
    transcript = transcript or Transcript(
        tuple(Cue(*row) for row in audio["words"]), audio["language"]
    )
    key = key_of(audio_key, given, options.language, options.device)
    text = cache.remember("text", key, lambda: _read(transcript, audio.get("duration"), options))
    return Evidence(
        key=key,
        duration=text["duration"],
        language=text["language"],
        cues=transcript.cues,
        sentences=tuple(Sentence(*row) for row in text["sentences"]),
        embeddings=text["embeddings"].astype(np.float32),
        speech=audio.get("speech"),
        sound=audio.get("sound"),
        warnings=(*source.warnings, *misfit_warnings(source, cache), *audio.get("warnings", ())),
        unsure=frozenset(audio.get("unsure", ())),
    )


def _listen(recording: Recording, options: Options, transcribing: bool) -> Entry:
    """One pass over the samples, for sound, voice and words."""
    from chaptr.evidence.sound import SoundMeter
    from chaptr.evidence.speech import as_transcript, recognize, unheard, unsure_words
    from chaptr.evidence.voice import Samples, VoiceDetector, speech_windows

    meter, detector = SoundMeter(), VoiceDetector()
    samples = 0
    expected = recording.estimated_duration

    def measured() -> Generator[Samples, None, None]:
        nonlocal samples
        with closing(recording.blocks()) as blocks:
            for block in blocks:
                meter.add(block)
                samples += len(block)
                advance(len(block) / SAMPLE_RATE)
                yield block

    # Each second counts once when it is decoded, and once more when its words are heard.
    work = expected and expected * (1 + transcribing)
    with progress.step("Listening", work) as advance, closing(measured()) as blocks:
        heard = []
        if transcribing:
            heard = recognize(speech_windows(blocks, detector), expected, options, advance)
        else:
            for block in blocks:
                detector.add(block)
    duration = samples / SAMPLE_RATE
    speech = np.minimum(detector.stretches(), duration)
    transcript = as_transcript(heard, speech)
    return {
        "duration": duration,
        "speech": speech,
        "sound": meter.finish(),
        "words": [_cue_row(cue) for cue in transcript.cues],
        "unsure": unsure_words(heard),
        "language": transcript.language,
        "warnings": recording.warnings
        + (unheard(transcript, speech, duration) if transcribing else ()),
    }


def _read(transcript: Transcript, duration: float | None, options: Options) -> Entry:
    cues = [cue for cue in transcript.cues if duration is None or cue.start < duration]
    sentences = split_sentences(cues, duration)
    if duration is None:
        duration = _length_of(sentences, cues)
    texts = [sentence.text for sentence in sentences]
    language = options.language or transcript.language or _detect_language(texts)
    with progress.step("Reading", len(texts)) as advance:
        embeddings = embedder.embed(texts, language, options.device, advance)
    return {
        "duration": duration,
        "language": language,
        "sentences": [astuple(sentence) for sentence in sentences],
        "embeddings": embeddings.astype(np.float16),
    }


def _detect_language(texts: list[str]) -> str | None:
    if not texts:
        return None
    import py3langid

    return py3langid.classify(" ".join(texts[:: 1 + len(texts) // LANGUAGE_SENTENCES]))[0]


def _length_of(sentences: tuple[Sentence, ...], cues: list[Cue]) -> float:
    if not sentences:
        raise InputError("The transcript holds no words; give the recording instead.")
    return max(sentences[-1].end, cues[-1].end or cues[-1].start)


def _cue_row(cue: Cue) -> tuple[float, float | None, str, str | None]:
    return cue.start, cue.end, cue.text, cue.speaker
