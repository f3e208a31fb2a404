"""The supervised cold start: the form of a reply, and a first sense of where chapters begin."""

from dataclasses import replace
from pathlib import Path

from chaptr.core.errors import InputError
from chaptr.core.options import Options
from chaptr.evaluate.clipset import Clip, read_clips
from chaptr.lalm.checkpoint import find_manner
from chaptr.lalm.manner import Manner
from chaptr.lalm.prompts import boundary_question
from chaptr.lalm.replies import Verdict, render_reply
from chaptr.train.audiochaps.reasoning import FILE_NAME, read_reasoning
from chaptr.train.settings import Training
from chaptr.train.tuning.policy import Audio, Policy
from chaptr.train.tuning.supervised import Example, imitate


def cold_start(
    folder: Path,
    output: Path,
    options: Options,
    training: Training,
    *,
    reasoning: bool,
    times: bool,
) -> str | None:
    """Without `reasoning`, the model learns the verdict alone, and no teacher is needed.

    With `times`, a model that can tell time also learns when the boundary comes.
    """
    clips = read_clips(folder, "train")
    targets = _targets(folder) if reasoning else {clip.audio: "" for clip in clips}
    before = find_manner(options)
    timed = before.timed and times
    question = boundary_question(reasoning=reasoning, timed=timed)
    manner = replace(before, question=question, timed=timed, thinks=before.thinks or reasoning)
    examples = [_example(folder, c, targets[c.audio], manner) for c in clips if c.audio in targets]
    if not examples:
        raise InputError(f"No train clip in {folder} has reasoning; run `chaptr train reasoning`.")
    return imitate(Policy(options, manner, training, output), examples)


def _targets(folder: Path) -> dict[str, str]:
    if not (folder / FILE_NAME).exists():
        raise InputError(
            f"{folder} has no reasoning; run `chaptr train reasoning`, or add --no-reasoning."
        )
    return read_reasoning(folder)


def _example(folder: Path, clip: Clip, reasoning: str, manner: Manner) -> Example:
    verdict = Verdict(clip.positive, clip.boundary if manner.timed else None, reasoning)
    reply = render_reply(verdict, thinks=manner.thinks)
    return Example(Audio(folder, clip.audio), manner.question, reply)
