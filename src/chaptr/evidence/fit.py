"""Whether a transcript belongs to this cut of a recording."""

from chaptr.core.cache import Cache, key_of
from chaptr.core.times import format_time
from chaptr.core.transcript import Transcript
from chaptr.media.recording import Recording
from chaptr.media.source import Source

# A last cue may linger after the audio ends, but not for longer than this.
OVERRUN_SECONDS = 10.0
# An inserted advert usually lasts 30 seconds, and pushes as much speech past the last cue.
SHORTFALL_SECONDS = 25.0
UNTRANSCRIBED_SPEECH_SECONDS = 15.0
WORDS_PER_SECOND = 2.5
SPAN_SECONDS = 120


def misfit_warnings(source: Source, cache: Cache) -> tuple[str, ...]:
    recording, transcript = source.recording, source.transcript
    if recording and transcript and (problem := misfit(transcript, recording, cache)):
        return (f"{problem}. If they are different cuts, chapters will be off; drop --transcript.",)
    return ()


def misfit(transcript: Transcript, recording: Recording, cache: Cache) -> str | None:
    """Why the transcript seems to belong to another cut, if it does. Closing music is no reason."""
    duration = recording.estimated_duration
    if not transcript.cues or duration is None:
        return None
    last = transcript.cues[-1]
    end = last.end or last.start + len(last.text.split()) / WORDS_PER_SECOND
    ends = f"The transcript ends at {format_time(end)}"
    if (last.end or last.start) > duration + OVERRUN_SECONDS:
        return f"{ends} but the audio at {format_time(duration)}"
    if duration - end <= SHORTFALL_SECONDS:
        return None
    key = key_of(recording.identity, end)
    tail = cache.remember("tails", key, lambda: {"spoken": _is_spoken(recording, end, duration)})
    if tail["spoken"]:
        return f"{ends} but the speech goes on, and the audio ends at {format_time(duration)}"
    return None


def _is_spoken(recording: Recording, start: float, end: float) -> bool:
    from chaptr.evidence.voice import VoiceDetector

    detector = VoiceDetector()
    for time in range(int(start), int(end), SPAN_SECONDS):
        detector.add(recording.read(time, time + SPAN_SECONDS))
        if sum(last - first for first, last in detector.stretches()) > UNTRANSCRIBED_SPEECH_SECONDS:
            return True
    return False
