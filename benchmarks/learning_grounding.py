"""Does a tiny MOSS-Audio learn to say when something happens better with time markers?

    python benchmarks/learning_grounding.py TRACKS WORK

The event is a pause between two real tracks. It is easy to hear, so what differs is telling time.
"""

from dataclasses import replace

import torch
from learning import arguments, encode_each_clip_once, load, tiny_model
from learning_audio import PAUSE, decoded, write_pauses

from chaptr.core.options import Options
from chaptr.evaluate.bootstrap import paired_bootstrap
from chaptr.evaluate.grounding import Trial, iou, score_grounding
from chaptr.evaluate.questions import read_question_file
from chaptr.evaluate.table import gain, percent
from chaptr.lalm.spans import grounding_prompt, parse_spans
from chaptr.train.settings import Training
from chaptr.train.timed.fit import example, fit_timed
from chaptr.train.timed.mixture import mix

WORDS = (grounding_prompt(PAUSE, "seconds"), ".0s", " - ")
SECONDS = 30
MINUTES = (0.25, 0.5)
RECORDINGS = {"train": 1500, "test": 200}
LAYOUTS = {"markers": {}, "none": {"period": 0}}
TRAINING = Training(epochs=6, batch_size=16, micro_batch=16, rate=5e-3, quantize=False)
REPLY_TOKENS = 10


def main():
    tracks, work = arguments(__doc__)
    folder = prepare(tracks, work)
    options = Options(model=str(tiny_model(work / "moss-timed", WORDS)))
    for name, markers in LAYOUTS.items():
        fit_timed(folder, work / name, options, TRAINING, MINUTES, markers)
    report(work, folder)


def prepare(tracks, work):
    folder = work / "pauses"
    for split, count in RECORDINGS.items():
        if not (folder / f"{split}.jsonl").exists():
            write_pauses(folder, split, decoded(tracks, split, work)["music"], count, SECONDS)
    encode_each_clip_once()
    return folder


def report(work, folder):
    questions = read_question_file(folder / "test.jsonl")
    excerpts = list(mix(questions, [60 * minutes for minutes in MINUTES], seed=0))
    runs = {name: list(trials(load(work / name), folder, excerpts)) for name in LAYOUTS}
    runs["the middle 5 s"] = [
        replace(t, predicted=(t.duration / 2 - 2.5, t.duration / 2 + 2.5)) for t in runs["none"]
    ]
    print("Run\tmIoU\tMedian midpoint error")
    for name, run in runs.items():
        score = score_grounding(run)
        error = "no answers" if score.midpoint_error is None else f"{score.midpoint_error:.2f} s"
        print(name, percent(score.mean_iou), error, sep="\t")
    overlaps = ([iou(t.predicted, t.reference) for t in runs[name]] for name in LAYOUTS)
    print(f"Gain from markers: {gain(paired_bootstrap(*overlaps))}")


@torch.no_grad()
def trials(policy, folder, excerpts):
    for first in range(0, len(excerpts), 16):
        batch = excerpts[first : first + 16]
        examples = [example(folder, excerpt, policy.manner) for excerpt in batch]
        prompts = [policy.prompt(e.audio, e.question, e.opening) for e in examples]
        for excerpt, reply in zip(batch, policy.sample(prompts, REPLY_TOKENS, 0), strict=True):
            duration, [truth] = excerpt.end - excerpt.start, excerpt.spans
            found = parse_spans(policy.model.detokenize(reply), duration).spans
            predicted = (found[0].start, found[0].end) if found else None
            yield Trial(predicted, (truth.start, truth.end), duration)


if __name__ == "__main__":
    main()
