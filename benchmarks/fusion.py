"""Fusion with SIMULATED judges, on a corpus of creators' chapters. No audio model runs here.

    python benchmarks/fusion.py CORPUS_FOLDER [--scores FOLDER]

Each judge is tuned so that the paper's run decoder reaches a stated precision and F1 on these
episodes. Its errors persist over neighbouring windows, its letter log-odds are noisier than its
verdicts, and its timestamps err as the paper reports. Fusion is not told which judge it has.
"""

import argparse
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path

import numpy as np

from chaptr.boundaries.fusion import fuse, refine
from chaptr.boundaries.judged import shortlist
from chaptr.boundaries.select import select_starts
from chaptr.core.evidence import Evidence
from chaptr.core.options import Options
from chaptr.core.scores import Scores
from chaptr.core.style import Style
from chaptr.evaluate.bootstrap import bootstrap
from chaptr.evaluate.boundaries import score_boundaries
from chaptr.lalm.decoders import decode_runs, decode_votes
from chaptr.lalm.replies import Verdict
from chaptr.lalm.windows import Window, slide
from chaptr.train.corpus import Episode, read_corpus

# Precision, F1 and the mean timestamp error in seconds, from AudioChaps.
QUALITIES = {"untuned": (0.224, 0.264, 6.75), "tuned": (0.482, 0.462, 2.98)}
ERRORS = {
    "drift": "noise that drifts from window to window",
    "decoys": "false events that every window holding them hears",
    "shared": "such events, half of them where the compact model errs too",
}
PERSISTENCE = 0.6
LETTER_NOISE = 0.5


@dataclass(frozen=True)
class Case:
    starts: np.ndarray
    compact: Scores
    windows: list[Window]


@dataclass(frozen=True)
class Hearing:
    """One judge's view of one episode: at a given skill, its belief is skill * signal + noise."""

    signal: np.ndarray
    noise: np.ndarray
    letter_noise: np.ndarray
    true_times: np.ndarray
    false_times: np.ndarray
    time_errors: np.ndarray


@dataclass(frozen=True)
class Judge:
    skill: float
    threshold: float
    time_error: float = 10.0
    binary: bool = False


def read_cases(corpus: Path, saved: Path | None, language: str) -> Iterator[Case]:
    for episode in read_corpus(corpus):
        file = saved and saved / episode.show / f"{episode.index}.scores.npz"
        if episode.language == language and (not file or file.exists()):
            scores = Scores(**np.load(file)) if file else compact_scores(episode)
            starts = np.array([chapter.start for chapter in episode.chapters])
            yield Case(starts[starts >= 10], scores, slide(episode.duration))


def compact_scores(episode: Episode) -> Scores:
    from chaptr.boundaries.compact import score
    from chaptr.models.embedder import embed

    vectors = embed([sentence.text for sentence in episode.sentences], episode.language)
    evidence = Evidence("", episode.duration, episode.language, (), episode.sentences, vectors)
    return score(evidence, Style(), Options(cache=False))


def loudest(case: Case, events: np.ndarray, sizes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """How strongly each window hears its strongest event, and when. Edges are heard less."""
    offsets = np.append(events, -99.0)[:, None] - [window.middle for window in case.windows]
    heard = np.append(sizes, 0)[:, None] * np.interp(np.abs(offsets), [18, 30], [1, 0])
    return heard.max(0), np.append(events, -99.0)[heard.argmax(0)]


def drift(count: int, random: np.random.Generator) -> np.ndarray:
    values = random.standard_normal(count)
    for index in range(1, count):
        values[index] = (
            PERSISTENCE * values[index - 1] + (1 - PERSISTENCE**2) ** 0.5 * values[index]
        )
    return values


def hear(case: Case, errors: str, random: np.random.Generator) -> Hearing:
    count, duration = len(case.windows), case.windows[-1].end
    signal, true_times = loudest(case, case.starts, random.gamma(6, 1 / 6, len(case.starts)))
    noise = drift(count, random)
    false_times = np.array([random.uniform(*window) for window in case.windows])
    if errors != "drift":
        decoys = random.uniform(0, duration, 1 + int(duration / 90))
        if errors == "shared":
            times = case.compact.times
            wrong = np.abs(times[:, None] - np.append(case.starts, 0)).min(1) > 20
            weights = case.compact.probabilities * wrong + 1e-12
            decoys[::2] = random.choice(times, len(decoys[::2]), p=weights / weights.sum())
        bumps, decoy_times = loudest(case, decoys, random.exponential(1.2, len(decoys)))
        noise, false_times = bumps - 0.6 + 0.4 * noise, np.where(bumps, decoy_times, false_times)
    letter_noise = LETTER_NOISE * drift(count, random)
    return Hearing(signal, noise, letter_noise, true_times, false_times, random.laplace(size=count))


def verdicts(case: Case, hearing: Hearing, judge: Judge) -> dict[Window, Verdict]:
    signal = judge.skill * hearing.signal
    times = np.where(signal > hearing.noise / 2, hearing.true_times, hearing.false_times)
    times = (
        np.where(signal > 0, times, hearing.false_times) + judge.time_error * hearing.time_errors
    )
    positive = signal + hearing.noise > judge.threshold
    no = Verdict(False)
    return {
        window: Verdict(True, min(max(time - window.start, 0), window.seconds)) if yes else no
        for window, yes, time in zip(case.windows, positive.tolist(), times.tolist(), strict=True)
    }


def runs_quality(cases: list[Case], hearings: list[Hearing], judge: Judge) -> np.ndarray:
    scores = [
        score_boundaries(decode_runs(list(verdicts(case, hearing, judge).items())), case.starts)
        for case, hearing in zip(cases, hearings, strict=True)
    ]
    return np.mean([(score.precision, score.f1) for score in scores], axis=0)


def calibrate(cases: list[Case], hearings: list[Hearing], quality: str) -> Judge:
    """The judge nearest to a quality, by a search on ever finer grids."""
    *target, time_error = QUALITIES[quality]
    best = Judge(2.2, 1.4, time_error)
    for step in (0.6, 0.25, 0.12, 0.05):
        nearby = [
            replace(best, skill=best.skill + a * step, threshold=best.threshold + b * step)
            for a, b in product(range(-2, 3), repeat=2)
        ]
        best = min(nearby, key=lambda j: np.square(runs_quality(cases, hearings, j) - target).sum())
    return best


def chosen(case: Case, scores: Scores) -> list[float]:
    return [start.time for start in select_starts(scores, case.windows[-1].end)]


def fused_starts(case: Case, hearing: Hearing, judge: Judge) -> list[float]:
    belief = judge.skill * hearing.signal + hearing.noise - judge.threshold
    leanings = np.sign(belief) if judge.binary else belief + hearing.letter_noise
    fused, said = (
        fuse(case.compact, case.windows, leanings.tolist()),
        verdicts(case, hearing, judge),
    )
    return chosen(
        case, refine(fused, [(w, said[w]) for w in shortlist(fused.scores, case.windows)])
    )


def f1(case: Case, starts: list[float]) -> float:
    return 100 * score_boundaries(starts, case.starts).f1


def report(cases: list[Case], alone: np.ndarray, errors: str, quality: str, seeds: int) -> str:
    random = np.random.default_rng(0)
    repeated = cases * seeds
    hearings = [hear(case, errors, random) for case in repeated]
    judge = Judge(0.0, 1.0) if quality == "random" else calibrate(repeated, hearings, quality)
    precision, runs = 100 * runs_quality(repeated, hearings, judge)
    pairs = list(zip(repeated, hearings, strict=True))
    votes = np.mean([f1(c, decode_votes(list(verdicts(c, h, judge).items()))) for c, h in pairs])
    fused, binary = (
        np.reshape([f1(c, fused_starts(c, h, kind)) for c, h in pairs], (seeds, -1)).mean(0)
        for kind in (judge, replace(judge, binary=True))
    )
    gain = bootstrap((fused - alone).tolist())
    return (
        f"| {quality} | {errors} | {precision:.1f} | {runs:.1f} | {votes:.1f} | {fused.mean():.1f} "
        f"| {gain.mean:+.1f} ({gain.low:+.1f} to {gain.high:+.1f}) | {binary.mean():.1f} |"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--scores", type=Path, help="saved SHOW/INDEX.scores.npz, to skip scoring")
    parser.add_argument("--language", default="en")
    parser.add_argument("--seeds", type=int, default=3)
    arguments = parser.parse_args()
    cases = list(read_cases(arguments.corpus, arguments.scores, arguments.language))
    alone = np.array([f1(case, chosen(case, case.compact)) for case in cases])
    print(f"{len(cases)} episodes; compact alone: F1 {alone.mean():.1f}. Simulated errors:")
    print(*(f"- {name}: {meaning}" for name, meaning in ERRORS.items()), sep="\n", end="\n\n")
    print("| Judge | Errors | Runs P | Runs F1 | Votes F1 | Fused F1 | Gain | Fused, yes/no only |")
    print("|---" * 8 + "|")
    for quality in ("random", *QUALITIES):
        for errors in ERRORS:
            print(report(cases, alone, errors, quality, arguments.seeds), flush=True)


if __name__ == "__main__":
    main()
