"""The compact networks give what transformers' own classes give."""

import numpy as np
import pytest
import torch
from support.episodes import spoken

from chaptr.evidence.transcriber import whisper_model
from chaptr.models import embedder
from chaptr.models.bert import Bert
from chaptr.models.recognizer import Recognizer

CPU = torch.device("cpu")
TEXTS = ["Bread needs flour.", "The rings of Saturn are made of ice, dust and a little rock."]


def test_embeddings():
    from transformers import BertModel

    ours = Bert(embedder.ENGLISH, CPU, 128, exact=True)
    theirs = BertModel.from_pretrained(embedder.ENGLISH.folder()).eval()
    [(order, states, mask)] = ours.states(TEXTS)
    fast = embedder.embed(TEXTS, "en", "cpu")
    for row, index in enumerate(order):
        with torch.no_grad():
            expected = theirs(torch.tensor([ours.tokenizer.encode(TEXTS[index]).ids]))[0][0]
        torch.testing.assert_close(states[row, mask[row]], expected, atol=1e-4, rtol=0)
        assert torch.cosine_similarity(torch.tensor(fast[index]), expected.mean(0), dim=0) > 0.98


def test_whisper():
    from transformers import WhisperFeatureExtractor, WhisperForConditionalGeneration

    folder = whisper_model("tiny.en").folder()
    windows = [spoken(text).copy() for text in reversed(TEXTS)] + [spoken("Thank you.").copy()]
    ours = Recognizer(folder, CPU, exact=True)
    theirs = WhisperForConditionalGeneration.from_pretrained(folder).eval()
    mels = WhisperFeatureExtractor()(windows, sampling_rate=16000, return_tensors="pt")
    with torch.no_grad():
        encoded = theirs.model.encoder(mels.input_features)
        tokens = theirs.generate(encoder_outputs=encoded, max_new_tokens=40)
    torch.testing.assert_close(
        ours.model.encode(windows[0])[0][0], encoded[0][0], atol=5e-3, rtol=0
    )
    for hearing, expected in zip(ours.transcribe(windows, "en"), tokens.tolist(), strict=True):
        assert [word.text for word in hearing.words] == ours.tokenizer.decode(expected).split()
        assert (np.diff([word.moment for word in hearing.words]) >= 0).all()


def test_a_hurried_whisper_hears_the_same_words_at_the_same_times():
    folder = whisper_model("tiny.en").folder()
    window = [np.append(np.zeros(48000, np.float32), spoken("Good morning, and welcome home."))]
    [exact] = Recognizer(folder, CPU, exact=True).transcribe(window, "en")
    [hurried] = Recognizer(folder, CPU, hurried=True).transcribe(window, "en")
    assert [word.text.strip(",.!") for word in hurried.words] == [
        w.text.strip(",.!") for w in exact.words
    ]
    assert hurried.words[-1][0] == pytest.approx(exact.words[-1][0], abs=0.3)
