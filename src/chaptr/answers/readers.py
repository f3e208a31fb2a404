"""Small models for questions: rankers of passages, and an English reader that marks answers."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional

from chaptr.answers.hub import MULTILINGUAL_RANKER, RANKER, READER
from chaptr.models.bert import Bert
from chaptr.models.devices import pick_device
from chaptr.models.hub import HubModel
from chaptr.models.loaded import kept

MAX_TOKENS = 320
MAX_ANSWER_TOKENS = 50
# RoBERTa numbers its positions from after the padding token's id.
_FIRST_POSITION = 2


@dataclass(frozen=True)
class Reading:
    """The characters of a passage that answer best, and their log-odds against no answer."""

    first: int
    end: int
    margin: float


def rank(
    question: str, passages: Sequence[str], language: str | None, device: str | None = None
) -> list[float]:
    """For each passage, a logit of its bearing on the question."""
    if language == "en":
        model, hidden, output = _load(RANKER, device), "pooler.dense", "classifier"
    else:
        model = _load(MULTILINGUAL_RANKER, device)
        hidden, output = "classifier.dense", "classifier.out_proj"
    logits = torch.zeros(len(passages))
    for indices, states, _ in model.states([(question, passage) for passage in passages]):
        pooled = _head(model, hidden, states[:, 0]).tanh()
        logits[indices] = _head(model, output, pooled)[:, 0].cpu()
    return logits.tolist()


def read(question: str, passages: Sequence[str], device: str | None = None) -> list[Reading]:
    model = _load(READER, device)
    pairs = [(question, passage) for passage in passages]
    readings = {}
    for indices, states, _ in model.states(pairs):
        for index, logits in zip(indices, _head(model, "qa_outputs", states).cpu(), strict=True):
            encoding = model.tokenizer.encode(*pairs[index])
            inside = [at for at, sequence in enumerate(encoding.sequence_ids) if sequence == 1]
            head, tail, score = _best_run(*logits[inside].T)
            first, end = encoding.offsets[inside[head]][0], encoding.offsets[inside[tail]][1]
            readings[index] = Reading(first, end, score - float(logits[0].sum()))
    return [readings[index] for index in range(len(passages))]


def _best_run(firsts: Tensor, lasts: Tensor) -> tuple[int, int, float]:
    scores = firsts[:, None] + lasts
    allowed = torch.ones_like(scores, dtype=torch.bool).triu().tril(MAX_ANSWER_TOKENS)
    head, tail = divmod(int(scores.masked_fill(~allowed, -torch.inf).argmax()), len(lasts))
    return head, tail, float(scores[head, tail])


def _head(model: Bert, name: str, states: Tensor) -> Tensor:
    weight, bias = model.weights[f"{name}.weight"], model.weights[f"{name}.bias"]
    return functional.linear(states, weight.float(), bias.float())


@kept(2)
def _load(name: HubModel, device: str | None) -> Bert:
    with name.opened():
        model = Bert(name, pick_device(device), MAX_TOKENS)
    if name != RANKER:
        positions = "embeddings.position_embeddings.weight"
        model.weights[positions] = model.weights[positions][_FIRST_POSITION:]
    return model
