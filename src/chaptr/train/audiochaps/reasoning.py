"""Reasoning for the cold start, in AudioChaps' three steps.

An audio model that is told the label argues for it. A text model reduces that to a log of what
was heard, with no trace of the label. From the log, it then writes the reasoning to be learned.
"""

import re
from dataclasses import dataclass
from pathlib import Path

from chaptr.core.errors import ChaptrError
from chaptr.core.rows import read_rows, write_rows
from chaptr.core.wav import read_wav
from chaptr.evaluate.clipset import Clip, read_clips
from chaptr.lalm.prompts import boundary_question
from chaptr.lalm.replies import parse_reply, split_reasoning
from chaptr.lalm.windows import WINDOW_SECONDS
from chaptr.models.server import Server
from chaptr.train.audiochaps.rewards import MIN_REASONING_WORDS
from chaptr.train.data.stage import Stage
from chaptr.train.data.teacher import MAX_TOKENS, ask

FILE_NAME = "reasoning.jsonl"
# A draft that breaks a rule is sampled again at each next temperature.
TEMPERATURES = (0.0, 0.7, 1.0)

LABELS = {
    True: "a new chapter begins around the middle of this clip",
    False: "this whole clip belongs to one chapter",
}
PSEUDO = (
    "According to the recording's creator, {label}. Listen to it from start to end. Say in order "
    "what you hear: voices and their subjects, music, effects, pauses and changes of mood. Then "
    "explain how that supports the creator's choice."
)
PERCEPTION = """\
<notes>
{notes}
</notes>
Rewrite these notes on an audio clip as a log of what is heard, in order from start to end. Keep \
observations only. Leave out every conclusion, every time, and any mention of a creator, a label, \
a chapter or a boundary. Reply with the log alone."""
TARGET = """\
<log>
{log}
</log>
Write the thoughts of someone who has just heard this audio and is asked: {question}
Their answer is that {label}. In under 200 words, go from what they heard to that answer, with \
phrases such as 'let me think' and 'wait', and check it once. Use only evidence from the log. \
Tell the order of events with words such as 'at first' and 'then', never with times. Do not \
mention the log or that the answer was given. Reply with the thoughts alone and then the answer \
in its tags. If the log cannot support that answer, reply with the other one."""

# A story may well have a chapter or a label in it; these phrases are about the task.
_LABEL_LEAK = re.compile(
    r"\bchapter (?:boundar|break|change|transition|mark)|\b(?:new|one|same|single) chapter\b"
    r"|\b(?:a|no) boundary\b|\bground.truth\b|\bcreator's (?:choice|label)|<answer>",
    re.IGNORECASE,
)
_SOURCE_LEAK = re.compile(
    r"\bthe (?:perception )?log\b|\bground.truth\b|\b(?:given|provided) (?:answer|label)"
    r"|\bI was told\b|\b\d{1,2}:\d\d\b|\b(?:at|around) \d+(?:\.\d+)?[ -]?(?:s|secs?|seconds?)\b",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Reasoning:
    """What the teachers wrote about the clip in `audio`. Only `target` is learned."""

    audio: str
    pseudo: str
    perception: str
    target: str


def write_reasoning(folder: Path, listener: Server, writer: Server) -> str | None:
    """A report, from the process that ends last. Test clips are never shown to a teacher."""
    clips = {clip.audio: clip for clip in read_clips(folder, "train")}
    _ = writer.model  # A wrong --llm is better found before the first clip is sent.
    heard, logged, written = (Stage(folder, name) for name in ("pseudo", "perception", "target"))

    def work(clip: Clip) -> list[str]:
        pseudo = heard.remember(clip.audio, clip, lambda _: _pseudo(listener, folder, clip))
        log = pseudo and logged.remember(clip.audio, pseudo, lambda _: _perception(writer, pseudo))
        return [pseudo, log, log and _target(writer, log, clip.positive)]

    written.run("Writing reasoning", clips, work, listener.map)
    return written.finish(clips, lambda: _write(folder, written.results(clips), len(clips)))


def read_reasoning(folder: Path) -> dict[str, str]:
    rows = read_rows(folder / FILE_NAME, Reasoning, "chaptr train reasoning")
    return {row.audio: row.target for row in rows}


def _pseudo(listener: Server, folder: Path, clip: Clip) -> str:
    """A thinking model makes most of its observations while it thinks, so all of it is kept."""
    prompt = PSEUDO.format(label=LABELS[clip.positive])
    reply = listener.chat(prompt, audio=read_wav(folder / clip.audio), max_tokens=MAX_TOKENS)
    return "\n".join(filter(None, [reply.reasoning.strip(), *split_reasoning(reply.text)]))


def _perception(writer: Server, notes: str) -> str:
    drafts = (ask(writer, PERCEPTION.format(notes=notes), temperature=t) for t in TEMPERATURES)
    return next((log for log in drafts if log and not _LABEL_LEAK.search(log)), "")


def _target(writer: Server, log: str, positive: bool) -> str:
    """Empty where the writer cannot get from the log to the label without making things up."""
    question = boundary_question(reasoning=False)
    prompt = TARGET.format(log=log, question=question, label=LABELS[positive])
    for temperature in TEMPERATURES:
        thoughts, tag, answer = ask(writer, prompt, temperature=temperature).partition("<answer>")
        verdict = parse_reply(tag + answer, WINDOW_SECONDS).boundary
        if verdict is (not positive):
            break
        argued = len(thoughts.split()) >= MIN_REASONING_WORDS
        if verdict is positive and argued and not _SOURCE_LEAK.search(thoughts):
            return thoughts.strip()
    return ""


def _write(folder: Path, results: dict[str, list[str]], clips: int) -> str:
    rows = [Reasoning(audio, *steps) for audio, steps in results.items() if all(steps)]
    if not rows:
        raise ChaptrError(
            "The teachers wrote no usable reasoning; delete pseudo, perception and target in "
            f"{folder / 'progress'}, and use stronger models."
        )
    write_rows(folder / FILE_NAME, rows)
    return (
        f"Reasoning for {len(rows)} of {clips} clips; {len(results) - len(rows)} were dropped as "
        "unsupported or leaking the label."
    )
