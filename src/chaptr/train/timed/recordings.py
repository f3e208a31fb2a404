"""From any recordings to a filtered, balanced and split list of transcribed ones."""

from collections import Counter
from collections.abc import Sequence
from contextlib import closing
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from chaptr.catalog import Item, list_items
from chaptr.core.errors import InputError
from chaptr.core.options import Options
from chaptr.core.rows import write_rows
from chaptr.evidence.gather import gather
from chaptr.train.data.inputs import edits, hearing, keep_audio, outside
from chaptr.train.data.split import held_out
from chaptr.train.data.stage import Stage
from chaptr.train.timed import filters
from chaptr.train.timed.talks import FILE_NAME, Talk


@dataclass(frozen=True)
class Selection:
    """Each field is the command-line option of the same name."""

    language: str
    max_silence: float
    balance: bool
    test_share: float
    seed: int


def collect(
    inputs: Sequence[str], limit: int | None, folder: Path, options: Options, selection: Selection
) -> str | None:
    """Add to the recordings in `folder`. A report comes from the process that ends last."""
    listed = outside(folder, list_items(inputs, options, limit))
    items = {item.id: (item, edits(item)) for item in listed}
    # Whisper is not told the language, or it would translate the very recordings to leave out.
    settings = selection.language, selection.max_silence, options.track, options.asr
    stage = Stage(folder, "recordings", settings)
    stage.run("Transcribing", items, lambda pair: _survey(pair[0], folder, options, selection))
    return stage.finish(items, lambda: _write(folder, stage.all_results(), selection))


def _survey(item: Item, folder: Path, options: Options, selection: Selection) -> dict[str, Any]:
    with hearing(item, options) as heard:
        evidence = gather(heard.source, heard.options)
        spoken = () if evidence.speech is None else evidence.speech.tolist()
        if filters.silence_share(spoken, evidence.duration) > selection.max_silence:
            return {"dropped": "too much silence"}
        if (
            filters.language_share(evidence.sentences, selection.language)
            <= filters.MIN_LANGUAGE_SHARE
        ):
            return {"dropped": "another language"}
        name = heard.recording.identity
        with closing(heard.recording.blocks()) as blocks:
            audio = keep_audio(folder, name, blocks)
    transcript = f"transcripts/{name}.jsonl"
    (folder / "transcripts").mkdir(exist_ok=True)
    write_rows(folder / transcript, evidence.sentences)
    return asdict(Talk(audio, transcript, evidence.duration, "train"))


def _write(folder: Path, results: list[dict[str, Any]], selection: Selection) -> str:
    dropped = Counter(result["dropped"] for result in results if "dropped" in result)
    talks = {result["audio"]: result for result in results if "dropped" not in result}
    buckets = {audio: filters.bucket(talk["duration"]) for audio, talk in talks.items()}
    if selection.balance:
        buckets = filters.balanced(buckets, selection.seed)
        dropped["balance (--no-balance keeps them)"] = len(talks) - len(buckets)
    reasons = ", ".join(f"{count} for {reason}" for reason, count in (+dropped).items())
    if not buckets:
        raise InputError(f"No recording is left ({reasons}); see --language and --max-silence.")
    held = held_out(buckets, selection.test_share, selection.seed)
    rows = [
        replace(Talk(**talks[a]), split="test" if a in held else "train") for a in sorted(buckets)
    ]
    write_rows(folder / FILE_NAME, rows)
    sizes = Counter(buckets.values())
    kept = ", ".join(f"{name}: {sizes[name]}" for name in filters.BUCKETS)
    report = f"Kept {len(rows)} recordings ({kept}), {len(held)} of them for testing."
    return f"{report}\nDropped {reasons}." if reasons else report
