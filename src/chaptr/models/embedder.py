"""Sentence embeddings. Vectors are comparable only if they were made for the same language."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from chaptr.core.progress import Advance, ignore
from chaptr.models.hub import HubModel
from chaptr.models.lanes import map_in_lanes, stop_if_abandoned
from chaptr.models.loaded import kept

if TYPE_CHECKING:
    from chaptr.models.bert import Bert

ENGLISH = HubModel(
    "sentence-transformers/all-MiniLM-L6-v2", "1110a243fdf4706b3f48f1d95db1a4f5529b4d41"
)
MULTILINGUAL = HubModel(
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
)
WIDTH = 384
MAX_TOKENS = 128
# Tokenizing more at once would make memory grow with the recording.
TEXTS_AT_ONCE = 1024


def embed(
    texts: Sequence[str],
    language: str | None,
    device: str | None = None,
    advance: Advance = ignore,
) -> NDArray[np.float32]:
    """A unit vector for each text."""
    if not texts:
        return np.zeros((0, WIDTH), np.float32)
    model = _load(language == "en", device)

    def embed_share(share: Sequence[str]) -> NDArray[np.float32]:
        vectors = np.zeros((len(share), WIDTH), np.float32)
        for indices, states, mask in model.states(share):
            stop_if_abandoned()
            vectors[indices] = (states * mask[..., None]).sum(1).cpu().numpy()
            advance(len(indices))
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)

    return np.concatenate(list(map_in_lanes(embed_share, texts, TEXTS_AT_ONCE, device)))


@kept(1)
def _load(english: bool, device: str | None) -> "Bert":
    from chaptr.models.bert import Bert
    from chaptr.models.devices import pick_device

    model = ENGLISH if english else MULTILINGUAL
    with model.opened():
        return Bert(model, pick_device(device), MAX_TOKENS)
