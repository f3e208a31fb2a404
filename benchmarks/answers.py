"""Quality of the compact engine's answers.

python benchmarks/answers.py topics CORPUS --embeddings FOLDER
python benchmarks/answers.py phrases AUDIO
"""

import random
from collections import defaultdict
from pathlib import Path
from statistics import fmean, median

import numpy as np
import typer

from chaptr.answers.features import names_a_place
from chaptr.answers.find import Finder, find
from chaptr.core.evidence import Evidence
from chaptr.core.options import Options
from chaptr.core.wav import SAMPLE_RATE
from chaptr.evaluate.bootstrap import bootstrap
from chaptr.evaluate.grounding import Trial, iou, score_by_duration, score_grounding
from chaptr.media.recording import open_recording
from chaptr.train.boundaries import episode_embeddings
from chaptr.train.corpus import Episode, read_corpus

ALIGNER = "facebook/wav2vec2-base-960h"
ALIGNER_FRAME_SECONDS = 0.02
ALIGNER_BLOCK_SECONDS = 20
UNRELATED = [
    "how to bake sourdough bread",
    "the fall of the Roman empire",
    "training a puppy",
    "treating a knee injury",
    "the best beaches in Portugal",
    "pruning apple trees",
    "Beethoven's late string quartets",
    "the offside rule in football",
]

app = typer.Typer(add_completion=False)


@app.command()
def topics(corpus: Path, embeddings: Path = Path("embeddings"), language: str = "en") -> None:
    """Find every chapter by its title, and look for things that are not there."""
    episodes = [episode for episode in read_corpus(corpus) if episode.language == language]
    chance = random.Random(0)
    trials: list[tuple[str, list[Trial]]] = []
    refused = defaultdict(list)
    for episode in episodes:
        finder = Finder(_evidence(episode, embeddings), Options(cache=False))
        trials.append((episode.show, _find_chapters(episode, finder)))
        others = [c.title for e in episodes if e.network != episode.network for c in e.chapters]
        titles = [title for title in others if not any(names_a_place(title))]
        for name, queries in (("Unrelated subjects", UNRELATED), ("Other shows' titles", titles)):
            drawn = chance.sample(queries, min(3, len(queries)))
            refused[name] += [not finder.find(query) for query in drawn]
    _report(trials)
    for name, outcomes in refused.items():
        if outcomes:
            print(f"{name}: no match for {fmean(outcomes):.1%} of {len(outcomes)}")


def _evidence(episode: Episode, embeddings: Path) -> Evidence:
    vectors = episode_embeddings(episode, embeddings)
    return Evidence(
        "", episode.duration, episode.language, episode.cues, episode.sentences, vectors
    )


def _find_chapters(episode: Episode, finder: Finder) -> list[Trial]:
    ends = [*(chapter.start for chapter in episode.chapters[1:]), episode.duration]
    trials = []
    for chapter, end in zip(episode.chapters, ends, strict=True):
        best = next(((match.start, match.end) for match in finder.find(chapter.title)), None)
        trials.append(Trial(best, (chapter.start, end), episode.duration))
    return trials


def _report(episodes: list[tuple[str, list[Trial]]]) -> None:
    shows = defaultdict(list)
    for show, trials in episodes:
        shows[show] += trials
    scores = {show: score_grounding(trials) for show, trials in shows.items()}
    every = [trial for trials in shows.values() for trial in trials]
    scores["up to 90 min"] = score_grounding([t for t in every if t.duration <= 5400] or every)
    for name, score in (scores | score_by_duration(every)).items():
        print(
            f"{name:36} {score.queries:5} titles  mIoU {100 * score.mean_iou:5.1f}  "
            f"no match {score.missed:3}  midpoint error {score.midpoint_error or 0:6.1f} s"
        )
    means = [fmean(iou(t.predicted, t.reference) for t in trials) for _, trials in episodes]
    for name, weights in (("titles", [len(t) for _, t in episodes]), ("episodes", None)):
        estimate = bootstrap([100 * mean for mean in means], weights)
        print(f"mIoU over {name}: {estimate.mean:.1f} ({estimate.low:.1f} to {estimate.high:.1f})")


@app.command()
def phrases(audio: Path, seconds: int = 240) -> None:
    """Find 3 to 5 s phrases of English speech, as another recogniser heard and timed them."""
    words = _aligned_words(audio, seconds)
    chance = random.Random(0)
    trials = []
    for first in range(0, len(words), 8):
        start, length = words[first][1], chance.uniform(3, 5)
        phrase = [word for word in words[first:] if word[2] <= start + length]
        if phrase and phrase[-1][2] - start >= 3:
            query = " ".join(word[0] for word in phrase)
            found = find(audio, f'"{query}"', Options(engine="compact")).matches
            best = next(((match.start, match.end) for match in found), None)
            trials.append(Trial(best, (start, phrase[-1][2]), seconds))
    score = score_grounding(trials)
    errors = [
        abs(sum(t.predicted) - sum(t.reference)) / 2 if t.predicted else np.inf for t in trials
    ]
    print(
        f"{score.queries} phrases, {score.missed} not found, mIoU {100 * score.mean_iou:.1f}, "
        f"median midpoint error {median(errors):.2f} s with a miss counted as infinite"
    )


def _aligned_words(audio: Path, seconds: int) -> list[tuple[str, float, float]]:
    import torch
    from transformers import AutoModelForCTC, AutoProcessor

    processor = AutoProcessor.from_pretrained(ALIGNER)
    model = AutoModelForCTC.from_pretrained(ALIGNER)
    samples = open_recording(audio).read(0, seconds)
    words = []
    for start in range(0, len(samples) // SAMPLE_RATE - 1, ALIGNER_BLOCK_SECONDS):
        block = samples[start * SAMPLE_RATE : (start + ALIGNER_BLOCK_SECONDS) * SAMPLE_RATE]
        with torch.inference_mode():
            inputs = processor(block, sampling_rate=SAMPLE_RATE, return_tensors="pt")
            letters = model(inputs.input_values).logits[0].argmax(-1)
        for word in processor.tokenizer.decode(letters, output_word_offsets=True).word_offsets:
            times = (word[edge] * ALIGNER_FRAME_SECONDS for edge in ("start_offset", "end_offset"))
            words.append((word["word"].lower(), *(start + float(time) for time in times)))
    return words


if __name__ == "__main__":
    app()
