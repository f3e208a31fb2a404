"""From chaptered recordings to a folder of labelled clips."""

import random
from collections import Counter
from collections.abc import Sequence
from contextlib import closing
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from chaptr.catalog import Item, own_chapters
from chaptr.core.chapters import Chapter
from chaptr.core.errors import InputError
from chaptr.core.options import Options
from chaptr.core.rows import write_rows
from chaptr.core.wav import SAMPLE_RATE, read_wav
from chaptr.evaluate.clipset import Clip, Kind
from chaptr.lalm.windows import WINDOW_SECONDS, Window, cut
from chaptr.media.recording import Recording
from chaptr.train.audiochaps.kinds import acoustic_kind
from chaptr.train.audiochaps.sampling import Cut, plan_clips
from chaptr.train.data.inputs import edits, hearing, keep_audio
from chaptr.train.data.split import held_out
from chaptr.train.data.stage import Stage

CLIPS_FOR_THE_KIND = 8


@dataclass(frozen=True)
class Chaptered:
    """`chapters` come from an annotation file; without them, the item's own are looked for."""

    item: Item
    chapters: tuple[Chapter, ...] = ()


def make_clips(
    sources: Sequence[Chaptered],
    folder: Path,
    options: Options,
    *,
    kind: Kind | None,
    test_share: float,
    seed: int,
) -> str | None:
    """Add to the clips in `folder`. A report comes from the process that ends last."""
    stage = Stage(folder, "clips", (kind, seed, options.track))
    items = {source.item.id: (source, edits(source.item)) for source in sources}
    stage.run("Cutting clips", items, lambda pair: _clips(pair[0], folder, options, kind, seed))

    def write() -> str:
        report = _write(folder, stage.all_results(), test_share, seed)
        lacking = len(items) - sum(map(bool, stage.results(items).values()))
        return report + f"\n{lacking} of {len(items)} inputs gave no clips." * bool(lacking)

    return stage.finish(items, write)


def _clips(
    source: Chaptered, folder: Path, options: Options, kind: Kind | None, seed: int
) -> list[dict[str, Any]] | None:
    own = None if source.chapters else own_chapters(source.item, options)
    chapters = own.chapters if own else source.chapters
    if not chapters and not source.item.problem:
        return None
    with hearing(source.item, options) as heard:
        recording, duration = heard.recording, heard.recording.estimated_duration or 0.0
        if chapters[-1].start > duration:
            raise InputError(
                f"{source.item.shown} ends before its last chapter begins; use the cut that the "
                "chapters were made for."
            )
        rng = random.Random(f"{seed} {recording.identity}")
        kept = _keep(recording, plan_clips([c.start for c in chapters], duration, rng), folder)
    if kept and not kind:
        sample = rng.sample(list(kept), min(len(kept), CLIPS_FOR_THE_KIND))
        titles = [heard.source.title, *(chapter.title for chapter in chapters)]
        kind = acoustic_kind((read_wav(folder / audio) for audio in sample), titles)
    return [
        asdict(Clip(audio, recording.identity, kind, *at)) for audio, at in kept.items() if kind
    ]


def _keep(recording: Recording, cuts: list[Cut], folder: Path) -> dict[str, Cut]:
    """Each clip's file. One that a damaged recording cuts short is left out."""
    kept = {}
    windows = [Window(start, start + WINDOW_SECONDS) for start, _ in cuts]
    with closing(recording.blocks()) as blocks:
        for (start, boundary), samples in zip(cuts, cut(blocks, windows), strict=False):
            if len(samples) >= (WINDOW_SECONDS - 0.1) * SAMPLE_RATE:
                audio = keep_audio(folder, f"{recording.identity}-{start:.2f}", [samples])
                kept[audio] = round(start, 2), boundary and round(boundary, 2)
    return kept


def _write(folder: Path, results: list[list[dict[str, Any]]], test_share: float, seed: int) -> str:
    # By content, so that a copy under another name cannot land on both sides of the split.
    by_source = {rows[0]["source"]: [Clip(**row) for row in rows] for rows in results if rows}
    if not by_source:
        raise InputError(
            "No input has a chapter boundary with 20 seconds on either side; put chapters in the "
            "media, or beside it under the same name. --verbose says why a list was not read."
        )
    held = held_out({source: c[0].kind for source, c in by_source.items()}, test_share, seed)
    lines = []
    for split, sources in (("train", by_source.keys() - held), ("test", held)):
        clips = [clip for source in sorted(sources) for clip in by_source[source]]
        write_rows(folder / f"{split}.jsonl", clips)
        kinds = ", ".join(f"{n} {kind}" for kind, n in Counter(c.kind for c in clips).most_common())
        positives = sum(clip.positive for clip in clips)
        counts = f"{len(clips)} clips ({kinds}), {positives} positive, from {len(sources)} sources"
        lines.append(
            f"{split}: {counts if clips else 'none; a kind needs two sources for a split'}"
        )
    return "\n".join(lines)
