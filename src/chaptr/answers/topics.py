"""Finding the intervals that are about a described topic."""

from collections.abc import Iterator, Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from chaptr.answers.features import Floats, TopicFeatures, names_a_place, names_only_a_place
from chaptr.answers.intervals import overlap_ratios, text_in
from chaptr.answers.results import Match
from chaptr.answers.span_model import SpanModel, ending_at, shipped_model, starting_at
from chaptr.core.transcript import Sentence

MIN_PRESENCE = 0.3
# The model judges a passage against the rest of its recording. With hardly any rest, the query's
# words or its meaning must be there for all to see.
FEW_SENTENCES = 10
MIN_PLAIN_LIKENESS = 0.35
# Added to the first or last sentence for a query like "the intro".
CERTAIN_LOGIT = 12.0
# A further match must hold this share of the first one's probability.
MIN_RELATIVE_MASS = 0.25
MAX_MATCHES = 5
LIKELY_EDGES = 80
LIKELY_RUNS = 500
# A longer silence after the last sentence is not part of the topic.
MAX_TRAILING_SECONDS = 5.0


class TopicIndex:
    """`starts` has the probability that a chapter starts with each of the sentences."""

    def __init__(
        self,
        sentences: Sequence[Sentence],
        embeddings: Floats,
        starts: Floats,
        language: str | None,
        model: SpanModel | None = None,
    ) -> None:
        self.sentences = sentences
        self.features = TopicFeatures(sentences, embeddings, starts, language)
        self.model = model or shipped_model()
        self.starts, ends = np.array([(sentence.start, sentence.end) for sentence in sentences]).T
        following = np.append(self.starts[1:], ends[-1])
        self.ends = np.clip(following, ends, ends + MAX_TRAILING_SECONDS)

    @torch.inference_mode()
    def find(self, query: str, vector: Floats, is_said: bool = False) -> list[Match]:
        """Intervals that do not overlap, best first.

        There are none if the topic seems not to come up, unless its very words are said.
        """
        first, last, logit = self.model(torch.from_numpy(self.features.of(query, vector))[None])
        presence = float(logit.sigmoid())
        if len(self.sentences) < FEW_SENTENCES:
            likeness = max(self.features.embeddings @ vector)
            coverage = max(self.features.terms.hits(query).coverage())
            presence *= bool(max(likeness, coverage) >= MIN_PLAIN_LIKENESS)
        opens, closes = names_a_place(query)
        if opens != closes and names_only_a_place(query, self.features.terms.stop_words):
            edge = first[0, :1] if opens else last[0, -1:]
            edge += CERTAIN_LOGIT
            presence = 1.0
        if presence < MIN_PRESENCE and not is_said:
            return []
        places = list(_distinct(*self._likely_runs(first[0], last[0])))
        best = places[0][2]
        return [
            Match(start, end, presence * min(mass, best), text_in(self.sentences, start, end))
            for start, end, mass in sorted(places, key=lambda place: -min(place[2], best))
            if mass >= MIN_RELATIVE_MASS * best
        ]

    def _likely_runs(self, first: Tensor, last: Tensor) -> tuple[NDArray, NDArray]:
        """Intervals, and probabilities that sum to 1."""
        count = min(LIKELY_EDGES, len(first))
        firsts = starting_at(first, last).topk(count).indices
        lasts = ending_at(first, last).topk(count).indices
        runs = torch.cartesian_prod(firsts, lasts)
        runs = runs[runs[:, 0] <= runs[:, 1]]
        logits, order = (first[runs[:, 0]] + last[runs[:, 1]]).topk(min(LIKELY_RUNS, len(runs)))
        heads, tails = runs[order].numpy().T
        return np.stack([self.starts[heads], self.ends[tails]], 1), logits.softmax(0).numpy()


def _distinct(intervals: NDArray, probabilities: NDArray) -> Iterator[tuple[float, float, float]]:
    """The interval with the highest expected overlap, then the same among those clear of it."""
    for _ in range(MAX_MATCHES):
        ratios = overlap_ratios(intervals[:, None], intervals)
        best = int((ratios @ probabilities).argmax())
        clear = ratios[best] == 0
        clear[best] = False
        yield (
            float(intervals[best, 0]),
            float(intervals[best, 1]),
            float(probabilities[~clear].sum()),
        )
        if not clear.any():
            return
        intervals, probabilities = intervals[clear], probabilities[clear]
