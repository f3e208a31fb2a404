"""Our T5 against the reference implementation, on a tiny random model with the real tokenizer."""

import shutil

import pytest
import torch
from safetensors.torch import save_file

from chaptr.models.hub import HubModel
from chaptr.models.t5 import T5
from chaptr.titles.hub import WRITER
from chaptr.train.titles import writer
from chaptr.train.titles.examples import Example

PROMPTS = ["Why do bees swarm? " * 30, "Bread."]
TITLES = [["Bees", "Why bees swarm in spring"], ["Bread"]]
LAYER = "decoder.block.0.layer.0.SelfAttention.q"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("t5")


@pytest.fixture(scope="module")
def models(folder):
    from transformers import T5Config, T5ForConditionalGeneration

    torch.manual_seed(0)
    sizes = {"d_model": 16, "d_kv": 8, "d_ff": 32, "num_heads": 2, "num_layers": 2}
    config = T5Config(
        **sizes, feed_forward_proj="gated-gelu", tie_word_embeddings=False, decoder_start_token_id=0
    )
    reference = T5ForConditionalGeneration(config).eval()
    config.save_pretrained(folder)
    tensors = {name: tensor.clone() for name, tensor in reference.state_dict().items()}
    save_file(tensors, folder / "model.safetensors")
    shutil.copy(WRITER.folder() / "tokenizer.json", folder)
    up, down = torch.randn(16, 2), torch.randn(2, 16) / 10
    save_file({f"{LAYER}.up": up, f"{LAYER}.down": down}, folder / "adapter")
    reference.get_submodule(LAYER).weight.data += up @ down
    return T5(HubModel(str(folder)), torch.device("cpu"), folder / "adapter", exact=True), reference


def reference_score(reference, prompt, title):
    loss = reference(input_ids=torch.tensor([prompt]), labels=torch.tensor([title])).loss
    return -loss.item() * len(title)


@torch.inference_mode()
def test_likelihoods_match_the_reference(models):
    ours, reference = models
    scores, _ = ours.likelihoods(ours.remember([ours.encode(p) for p in PROMPTS]), TITLES)
    for row, prompt in enumerate(ours.tokenize(PROMPTS)):
        for column, title in enumerate(ours.tokenize(TITLES[row])):
            expected = reference_score(reference, prompt, title)
            assert scores[row, column].item() == pytest.approx(expected, abs=1e-3)


@torch.inference_mode()
def test_search_scores_what_it_finds_as_a_full_pass_does(models, monkeypatch):
    ours, _ = models
    monkeypatch.setattr("chaptr.models.t5.SEARCH_MARGIN", 100)
    memory = ours.remember([ours.encode(prompt) for prompt in PROMPTS])
    found = ours.search(memory, beams=8, steps=4)
    scores, lengths = ours.likelihoods(memory, [list(texts) for texts in found])
    # A text that the tokenizer would split in another way has another score.
    matching = [
        int(lengths[row, column])
        for row, texts in enumerate(found)
        for column, score in enumerate(texts.values())
        if abs(scores[row, column] - score) < 1e-3
    ]
    assert {2, 3, 4} <= set(matching)


@pytest.mark.usefixtures("models")
def test_fitting_makes_the_titles_likelier(folder, tmp_path, monkeypatch):
    hub = HubModel(str(folder))
    monkeypatch.setattr(writer, "WRITER", hub)
    monkeypatch.setattr(writer, "FIRST_ADAPTED_BLOCK", 1)
    monkeypatch.setattr(writer, "BATCH", 1)
    adapter = writer.fit_writer([Example("Bread.", ["Bread"])] * 20)
    save_file(adapter, tmp_path / "adapter")

    def score(path):
        model = T5(hub, torch.device("cpu"), path, exact=True)
        return model.likelihoods(model.remember([model.encode("Bread.")]), [["Bread"]])[0].item()

    assert score(tmp_path / "adapter") > score(None) + 0.01
    assert adapter["encoder.block.1.layer.0.SelfAttention.v.up"].any()
    assert not any(name.startswith("encoder.block.0") for name in adapter)
