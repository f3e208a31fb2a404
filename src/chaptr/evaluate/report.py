"""Scoring a run's chapters against a creator's: by episode, by show and against another run."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean, median

from chaptr.core.chapters import Result
from chaptr.core.errors import InputError
from chaptr.evaluate.bootstrap import Estimate, bootstrap, paired_bootstrap
from chaptr.evaluate.boundaries import BoundaryScore, fixed_interval, match, score_boundaries
from chaptr.evaluate.episodes import Episode, pair_episodes
from chaptr.evaluate.titles import title_f1
from chaptr.media.chapters import read_any_chapters


@dataclass(frozen=True)
class EpisodeScore:
    """`titles` has the word F1 of each of the creator's chapters that was found, by its index."""

    boundaries: BoundaryScore
    baseline_f1: float | None
    titles: dict[int, float]


@dataclass(frozen=True)
class Summary:
    """Shares from 0 to 1, averaged over episodes; `title_f1` over the `titles` compared."""

    episodes: int
    precision: float
    recall: float
    f1: float
    baseline_f1: float | None
    median_deviation: float | None
    count_ratio: float | None
    title_f1: float | None
    titles: int


@dataclass(frozen=True)
class Comparison:
    """The other run's summary, and by how much the first run exceeds it."""

    other: Summary
    f1: Estimate | None
    title_f1: Estimate | None


@dataclass(frozen=True)
class Report:
    """Intervals need at least two episodes."""

    overall: Summary
    f1_interval: tuple[float, float] | None
    shows: dict[str, Summary]
    episodes: dict[str, Summary]
    against: Comparison | None
    warnings: tuple[str, ...]


def evaluate_chapters(
    run: Path, reference: Path, against: Path | None = None, encoding: str | None = None
) -> Report:
    """Score a chapter file, or a folder of them in which each subfolder is a show."""
    episodes, warnings = pair_episodes(reference, [run, against] if against else [run])

    def read(path: Path) -> Result:
        result = read_any_chapters(path, encoding)
        warnings.extend(f"{path}: {warning}" for warning in result.warnings)
        return result

    references, unreadable = _read_references(episodes, read)
    episodes = list(references)
    ours, *other = (
        [score_episode(read(e.runs[index]), references[e]) for e in episodes]
        for index in range(2 if against else 1)
    )
    by_show: dict[str, list[EpisodeScore]] = {}
    for episode, score in zip(episodes, ours, strict=True):
        by_show.setdefault(episode.show, []).append(score)
    spread = bootstrap([score.boundaries.f1 for score in ours]) if len(ours) > 1 else None
    return Report(
        overall=summarize(ours),
        f1_interval=(spread.low, spread.high) if spread else None,
        shows={show: summarize(scores) for show, scores in by_show.items()},
        episodes={e.name: summarize([score]) for e, score in zip(episodes, ours, strict=True)},
        against=compare(ours, other[0]) if other else None,
        warnings=(*warnings, *unreadable),
    )


def score_episode(predicted: Result, reference: Result) -> EpisodeScore:
    ours, theirs = ([chapter.start for chapter in r.chapters] for r in (predicted, reference))
    duration = reference.duration or predicted.duration
    titles = {
        index: title_f1(predicted.chapters[found].title, reference.chapters[index].title)
        for index, found in match(ours, theirs).items()
        if index > 0 and reference.chapters[index].title
    }
    baseline = score_boundaries(fixed_interval(duration), theirs).f1 if duration else None
    return EpisodeScore(score_boundaries(ours, theirs), baseline, titles)


def summarize(scores: Sequence[EpisodeScore]) -> Summary:
    boundaries = [score.boundaries for score in scores]
    baselines = [score.baseline_f1 for score in scores]
    titles = [f1 for score in scores for f1 in score.titles.values()]
    return Summary(
        episodes=len(scores),
        precision=fmean(score.precision for score in boundaries),
        recall=fmean(score.recall for score in boundaries),
        f1=fmean(score.f1 for score in boundaries),
        # A baseline over fewer episodes than the run's would not be comparable.
        baseline_f1=None if None in baselines else _of_known(fmean, baselines),
        median_deviation=_of_known(median, (d for score in boundaries for d in score.deviations)),
        count_ratio=_of_known(median, (score.count_ratio for score in boundaries)),
        title_f1=_of_known(fmean, titles),
        titles=len(titles),
    )


def compare(ours: Sequence[EpisodeScore], other: Sequence[EpisodeScore]) -> Comparison:
    """Titles are compared on the chapters that both runs found."""
    f1s = [[score.boundaries.f1 for score in run] for run in (ours, other)]
    gains = [
        [a.titles[index] - b.titles[index] for index in sorted(a.titles.keys() & b.titles.keys())]
        for a, b in zip(ours, other, strict=True)
    ]
    gains = [each for each in gains if each]
    means, sizes = [fmean(each) for each in gains], [len(each) for each in gains]
    return Comparison(
        other=summarize(other),
        f1=paired_bootstrap(*f1s) if len(ours) > 1 else None,
        title_f1=bootstrap(means, sizes) if len(gains) > 1 else None,
    )


def _read_references(
    episodes: list[Episode], read: Callable[[Path], Result]
) -> tuple[dict[Episode, Result], list[str]]:
    """A back catalogue may have episodes without chapters, which cannot be scored."""
    references, errors = {}, []
    for episode in episodes:
        try:
            references[episode] = read(episode.reference)
        except InputError as error:
            errors.append(error)
    if not references:
        raise errors[0]
    return references, [f"An episode was left out: {error}" for error in errors]


def _of_known(
    statistic: Callable[[list[float]], float], values: Iterable[float | None]
) -> float | None:
    known = [value for value in values if value is not None]
    return statistic(known) if known else None
