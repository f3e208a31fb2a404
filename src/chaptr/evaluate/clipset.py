"""A folder of labelled clips, as `chaptr train clips` writes it."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from chaptr.core.errors import InputError
from chaptr.core.rows import read_rows

Kind = Literal["speech", "dynamic", "gaming", "music"]


@dataclass(frozen=True)
class Clip:
    """`audio` is a WAV file relative to the folder, cut from `source` at `start`.

    `boundary` is the time within the clip at which a chapter starts, if one does.
    """

    audio: str
    source: str
    kind: Kind
    start: float
    boundary: float | None

    @property
    def positive(self) -> bool:
        return self.boundary is not None


def read_clips(folder: Path, split: Literal["train", "test"]) -> list[Clip]:
    clips = read_rows(folder / f"{split}.jsonl", Clip, "chaptr train clips")
    if not clips:
        raise InputError(
            f"{folder} has no {split} clips; add recordings with `chaptr train clips`."
        )
    return clips
