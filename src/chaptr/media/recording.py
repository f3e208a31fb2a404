"""The audio of one media file, as mono samples on the clock that a player shows."""

import logging
from collections.abc import Generator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field
from pathlib import Path
from weakref import WeakSet

from chaptr.core.cache import Cache, Entry, key_of
from chaptr.core.errors import InputError
from chaptr.core.limits import MAX_AUDIO_SECONDS
from chaptr.core.wav import SAMPLE_RATE
from chaptr.media import damage
from chaptr.media.decode import Samples, TrackReader, decoding, read_ahead, read_mixed
from chaptr.media.probe import Probe, Track, probe, require_file, scan

# A smaller file's packets are counted in moments, so a wrong header need not be believed.
_TRUST_HEADER_BYTES = 100_000_000

log = logging.getLogger(__name__)


@dataclass
class Recording:
    """`identity` stands for the chosen tracks' audio, whatever the file's name and tags.

    `estimated_duration` comes from counting packets, so a wrong header does not mislead it.
    `warnings` is complete once `blocks` has run to its end.
    """

    header: Probe
    tracks: Sequence[Track]
    identity: str
    estimated_duration: float | None
    _is_broken: bool
    warnings: tuple[str, ...] = field(default=(), init=False)
    _passes: WeakSet[Generator[Samples, None, None]] = field(default_factory=WeakSet, init=False)

    @property
    def path(self) -> Path:
        return self.header.path

    def blocks(self) -> Generator[Samples, None, None]:
        """The whole recording. Every block but the last is 30 seconds long."""
        blocks = self._decode()
        self._passes.add(blocks)
        return blocks

    def read(self, start: float, end: float) -> Samples:
        """The samples of a span, or as many as there are before the recording ends."""
        start = max(0.0, start)
        length = max(0.0, end - start)
        input = self.header.input
        with decoding(input, self.tracks, start, length, may_seek=not self._is_joined) as readers:
            samples = read_mixed(readers, round(length * SAMPLE_RATE))
            for reader in readers:
                reader.child.finish()
        return samples

    def close(self) -> None:
        """Stop the ffmpeg behind any unfinished `blocks`, which a traceback may keep alive."""
        for blocks in list(self._passes):
            with suppress(ValueError):  # Another thread is in it.
                blocks.close()

    @property
    def _is_joined(self) -> bool:
        """Whether its parts each have their own clock, so that ffmpeg sees the length of one."""
        beyond = (self.estimated_duration or 0) - (self.header.duration or 0)
        return self.header.container in ("ogg", "mpegts", "mpeg") and beyond > 1

    def _decode(self) -> Generator[Samples, None, None]:
        samples = 0
        with (
            decoding(self.header.input, self.tracks) as readers,
            closing(read_ahead(readers)) as blocks,
        ):
            for block in blocks:
                samples += len(block)
                check_length(self.path, samples / SAMPLE_RATE)
                yield block
            found = [warning for reader in readers for warning in self._finish(reader)]
        self.warnings = tuple(dict.fromkeys(found))

    def _finish(self, reader: TrackReader) -> list[str]:
        finished = reader.child.finish()
        if not reader.decoded and len(self.tracks) == 1:
            raise InputError(f"{self.path} holds no audio that decodes; export or copy it again.")
        errors = finished.log if finished.ok else (*finished.log, "ffmpeg gave up")
        seconds = reader.decoded / SAMPLE_RATE
        return damage.damage_warnings(
            self.header, self._is_broken, reader.track.length, seconds, errors
        ) or damage.seek_warnings(self.header, seconds)


def open_recording(
    path: Path, track: int | None = None, cache: Cache | None = None, digest: str | None = None
) -> Recording:
    """`track` counts from 1; without it, all are mixed. A cache spares running ffmpeg again.

    It knows a file by its name and times, or a temporary one by the `digest` of its content.
    """
    require_file(path)
    stat = path.stat()
    # Taggers can put the modification time back, but not the change time.
    version = digest or (path.resolve(), stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns)
    cache = cache or Cache(enabled=False)
    entry = cache.remember("headers", key_of(version, track), lambda: _inspect(path, track))
    header = Probe(path, *entry["header"])
    tracks = _choose_tracks(header, track)
    if track is None and len(header.tracks) > 1:
        numbers = ", ".join(str(header.tracks.index(chosen) + 1) for chosen in tracks)
        log.info("Mixing audio tracks %s of %d; --track picks one.", numbers, len(header.tracks))
    return Recording(header, tracks, entry["identity"], entry["duration"], entry["is_broken"])


def _inspect(path: Path, number: int | None) -> Entry:
    header = probe(path)
    tracks = _choose_tracks(header, number)
    if not header.length_is_guessed and path.stat().st_size > _TRUST_HEADER_BYTES:
        check_length(path, (header.duration or 0) - header.start)
    survey = damage.survey(header)
    check_length(path, survey.seconds or 0)
    packets = scan(header, [track.stream for track in tracks])
    duration = survey.seconds or packets.seconds
    check_length(path, duration or 0)
    is_broken = survey.is_broken or damage.tells_of_loss(packets.log)
    # The claimed length is here so that a truncated file and its repair get their own warnings.
    claims = [0 if header.length_is_guessed else round(track.length or 0) for track in tracks]
    layout = [(track.channels, track.sample_rate, round(track.offset, 1)) for track in tracks]
    return {
        "header": [header.format, header.streams, header.chapters, header.log],
        "identity": key_of(packets.hashes, layout, claims, is_broken),
        "duration": duration,
        "is_broken": is_broken,
    }


def _choose_tracks(header: Probe, number: int | None) -> list[Track]:
    path, tracks = header.path, header.tracks
    if header.is_protected:
        raise InputError(f"{path} is copy-protected; give a recording that is not.")
    if not tracks:
        raise InputError(f"{path} has no audio; give a recording with sound, or a transcript.")
    if number and number > len(tracks):
        raise InputError(
            f"{path} has no audio track {number}; the highest --track is {len(tracks)}."
        )
    usable = [track for track in ([tracks[number - 1]] if number else tracks) if track.channels]
    if not usable:
        raise InputError(f"ffmpeg cannot decode the audio in {path}; export or copy it again.")
    return usable


def check_length(name: Path | str, seconds: float) -> None:
    if seconds > MAX_AUDIO_SECONDS:
        raise InputError(
            f"{name} is longer than the limit of {MAX_AUDIO_SECONDS // 3600} hours; split it first."
        )
