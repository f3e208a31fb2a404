"""Telling a whole recording from one that was cut short or partly lost."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from chaptr.core.times import format_time
from chaptr.media.mpeg import count_frames
from chaptr.media.probe import Probe
from chaptr.media.sizes import ends_abruptly

# Encoder delay and padding make honest headers miss by a fraction of this.
_SLACK_SECONDS = 1.0
# What joining MP3s leaves behind, as hosts do to insert adverts: a tag between two frames.
_STRAY_TAG = re.compile(r"Header missing|Error (while decoding|submitting packet)|Decoding error")
_LOST_DATA = re.compile("ended prematurely|CRC mismatch|partial file")


@dataclass(frozen=True)
class Survey:
    """What a file's structure shows without decoding. `seconds` is known for an MP3."""

    is_broken: bool
    seconds: float | None = None


def survey(header: Probe) -> Survey:
    if header.container != "mp3":
        return Survey(ends_abruptly(header.path, header.container))
    frames = count_frames(header.path)
    # Editors leave half a frame at the end too, but then the header agrees with the rest.
    is_vouched_for = not header.length_is_guessed and _agree(header.duration, frames.seconds)
    return Survey(
        frames.has_holes or (frames.is_cut and not is_vouched_for), frames.seconds or None
    )


def tells_of_loss(log: Sequence[str]) -> bool:
    return any(map(_LOST_DATA.search, log))


def damage_warnings(
    header: Probe, is_broken: bool, claimed: float | None, read: float, log: Sequence[str] = ()
) -> list[str]:
    """For audio that gave `read` of its `claimed` seconds while ffmpeg wrote `log`."""
    # What ffprobe also said is mostly about tags or the cover.
    errors = [line for line in log if line not in header.log or _LOST_DATA.search(line)]
    if header.container == "mp3":
        errors = [line for line in errors if not _STRAY_TAG.search(line)]
    if claimed and claimed - read > _SLACK_SECONDS and not header.length_is_guessed:
        extent = f"{format_time(read)} of {format_time(claimed)} could be read"
    elif is_broken or errors:
        extent = f"parts of it are missing, and {format_time(read)} was read"
    else:
        return []
    return [f"The file is truncated or damaged: {extent}. Copy or export it again."]


def seek_warnings(header: Probe, length: float) -> list[str]:
    """Players find a time in an MP3 through its header, or else by assuming one bit rate."""
    if header.container != "mp3" or _agree(header.duration, length):
        return []
    return [
        f"This MP3 has no correct length header: it plays for {format_time(length)} but looks "
        f"like {format_time(header.duration or 0)}, so players may miss the chapter marks. "
        "Repair it with `ffmpeg -i IN.mp3 -c copy OUT.mp3`."
    ]


def _agree(claimed: float | None, counted: float) -> bool:
    return claimed is None or abs(claimed - counted) <= _SLACK_SECONDS
