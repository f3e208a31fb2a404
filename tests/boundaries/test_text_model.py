import gzip
import json

import numpy as np
import pytest
import torch
from support.episodes import PARTS, sentences_of

from chaptr.boundaries import compact, features
from chaptr.boundaries.text import load_members, text_logits, with_total
from chaptr.core.evidence import Evidence
from chaptr.core.transcript import Sentence
from chaptr.train import boundaries
from chaptr.train.corpus import read_corpus


@pytest.mark.parametrize("texts", [["…", "?"], ["Yes.", "Yes."] * 20, ["雨です。", "晴れ。", "!"]])
def test_odd_episodes_get_finite_scores(texts):
    sentences = [Sentence(0, 0, text) for text in texts]
    episode = features.describe(sentences, np.ones((len(texts), 384), np.float32) / 20, 0, None)
    assert episode.measures.shape == (len(texts), features.WIDTH)
    assert np.isfinite(text_logits(episode, load_members())).all()


def test_probabilities_are_scaled_to_the_total():
    chances = with_total(np.array([-6.0, -3, -1, -4, 2]), 2)
    assert chances.sum() == pytest.approx(2, rel=0.05)
    assert chances.argsort().tolist() == [0, 3, 1, 2, 4]


def test_training_learns_the_starts_of_a_corpus(tmp_path):
    parts = [sentences_of(part) for part in PARTS]
    lines = [line for part in parts for line in part]
    firsts = [lines.index(part[0]) for part in parts]
    record = {
        "show": "demo", "episode": 1, "language": "en", "duration": 150, "flags": [],
        "chapters": [{"start": 5 * first + 1, "title": "A"} for first in firsts],
        "cues": [{"start": 5 * i, "end": None, "text": line} for i, line in enumerate(lines)],
    }  # fmt: skip
    (tmp_path / "demo.jsonl.gz").write_bytes(gzip.compress(json.dumps(record).encode()))
    [episode] = read_corpus(tmp_path)
    example = boundaries.corpus_example(episode, tmp_path / "embeddings")
    model = boundaries.fit([example], boundaries.Settings(steps=60), seed=0)
    best = torch.tensor(text_logits(example.features, [model])[2:]).topk(2).indices + 2
    assert sorted(best.tolist()) == firsts[1:]


def test_words_count_in_a_stretch_of_talk_but_not_as_strays_in_hours_of_music():
    strays = [Sentence(time, time + 3, "La la.") for time in range(0, 3000, 100)]
    talk = [Sentence(time, time + 4.5, "So it goes.") for time in range(5000, 5200, 5)]
    rows = np.zeros((7200, 250), np.float16)
    evidence = Evidence("", 7200, "en", (), (*strays, *talk), np.zeros((70, 384)), None, rows)
    trust = compact._trust_in_words(evidence)
    assert trust[:29].max() == 0
    assert trust[35:-6].min() == 1
