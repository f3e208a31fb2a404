"""AudioChaps' whole-recording measures of where chapters start."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from chaptr.core.chapters import TOLERANCE_SECONDS
from chaptr.core.errors import InputError

# Every method marks the opening, so marks this early are not scored.
OPENING_SECONDS = 10.0
BASELINE_INTERVAL_SECONDS = 180
MAX_NEAR_PAIRS = 1_000_000


@dataclass(frozen=True)
class BoundaryScore:
    """One recording's counts. `deviations` has each reference mark's distance to the nearest."""

    predicted: int
    reference: int
    matched: int
    deviations: tuple[float, ...]

    @property
    def precision(self) -> float:
        return self.matched / self.predicted if self.predicted else float(not self.reference)

    @property
    def recall(self) -> float:
        return self.matched / self.reference if self.reference else float(not self.predicted)

    @property
    def f1(self) -> float:
        marks = self.predicted + self.reference
        return 2 * self.matched / marks if marks else 1.0

    @property
    def count_ratio(self) -> float | None:
        return self.predicted / self.reference if self.reference else None


def score_boundaries(
    predicted: Iterable[float], reference: Iterable[float], tolerance: float = TOLERANCE_SECONDS
) -> BoundaryScore:
    """Score one recording's starts. Shares run from 0 to 1; average them over episodes."""
    ours, theirs = (
        sorted(float(start) for start in starts if start >= OPENING_SECONDS)
        for starts in (predicted, reference)
    )
    deviations = tuple(_distance_to_nearest(ours, mark) for mark in theirs) if ours else ()
    return BoundaryScore(len(ours), len(theirs), len(match(ours, theirs, tolerance)), deviations)


def match(
    predicted: Sequence[float], reference: Sequence[float], tolerance: float = TOLERANCE_SECONDS
) -> dict[int, int]:
    """Pair ascending marks one to one, closest first: a reference index to a predicted index."""
    reach = [
        range(bisect_left(predicted, mark - tolerance), bisect_right(predicted, mark + tolerance))
        for mark in reference
    ]
    if sum(map(len, reach)) > MAX_NEAR_PAIRS:
        raise InputError("Too many chapters start within seconds of each other; check their unit.")
    near = sorted(
        (abs(predicted[ours] - mark), theirs, ours)
        for theirs, mark in enumerate(reference)
        for ours in reach[theirs]
    )
    pairs: dict[int, int] = {}
    taken = set()
    for _, theirs, ours in near:
        if theirs not in pairs and ours not in taken:
            pairs[theirs] = ours
            taken.add(ours)
    return pairs


def fixed_interval(duration: float, interval: float = BASELINE_INTERVAL_SECONDS) -> list[float]:
    """The baseline's starts: a mark every `interval` seconds."""
    marks = (index * interval for index in range(int(duration // interval) + 1))
    return [mark for mark in marks if mark < duration]


def _distance_to_nearest(marks: Sequence[float], time: float) -> float:
    after = bisect_left(marks, time)
    return min(abs(mark - time) for mark in marks[max(after - 1, 0) : after + 1])
