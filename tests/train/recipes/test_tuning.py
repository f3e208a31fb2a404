import shutil
from dataclasses import replace

import pytest
import torch
from filelock import FileLock
from support.cli import chaptr
from support.launch import launch_two
from support.training import rows_of, weights_of

from chaptr.core.options import Options
from chaptr.core.rows import write_rows
from chaptr.evaluate.questions import Question
from chaptr.lalm.checkpoint import find_checkpoint
from chaptr.lalm.listener import open_listener
from chaptr.lalm.manner import Manner
from chaptr.lalm.markers import MarkerLayout
from chaptr.lalm.spans import Span
from chaptr.train.audiochaps.reasoning import Reasoning
from chaptr.train.settings import Training
from chaptr.train.tuning.checkpoint import Checkpoint
from chaptr.train.tuning.likelihood import score_group, score_pairs
from chaptr.train.tuning.policy import LOCK, Audio, Policy

# Steps of five clips and of one, so that two processes get uneven shares and one gets none.
STEPS = ("--batch-size", 5, "--epochs", 1.8, "--rate", 0.01, "--save-every", 1)
REPLIES = [[5, 6, 7], [8], [9, 10, 11, 12, 13]]


def sft(model, clips, output, *more):
    return chaptr(
        "train", "sft", clips, "--model", model, "--no-reasoning", "-o", output, *STEPS, *more
    )


def grpo(clips, adapter, output):
    sampling = ("--samples", 4, "--max-tokens", 8, "--epochs", 1)
    return ("train", "grpo", clips, "--adapter", adapter, "-o", output, *STEPS, *sampling)


def stop_after_one_step(monkeypatch):
    def save_and_stop(self, step, save=Checkpoint.save):
        save(self, step)
        monkeypatch.setattr(Checkpoint, "save", save)
        raise KeyboardInterrupt

    monkeypatch.setattr(Checkpoint, "save", save_and_stop)


@pytest.fixture(scope="module")
def warm(model, clips, tmp_path_factory):
    """An adapter that has half learned the form, so that its replies earn different rewards."""
    output = tmp_path_factory.mktemp("warm")
    run = sft(model, clips, output, "--epochs", 12, "--micro-batch", 5, "--rate", 0.02)
    assert run.code == 0, run.err
    return output


@pytest.fixture(scope="module")
def aligned(clips, warm, tmp_path_factory):
    output = tmp_path_factory.mktemp("aligned")
    run = chaptr(*grpo(clips, warm, output))
    assert run.code == 0, run.err
    return output


@pytest.fixture
def policy(model, tmp_path):
    options = Options(model=str(model))
    return Policy(options, find_checkpoint(options).manner, Training(encoder_rate=1e-3), tmp_path)


def test_a_group_scores_as_its_replies_would_alone(policy, clips):
    prompt = policy.prompt(Audio(clips, "audio/train0.wav"), "Q?")
    alone = score_pairs(policy.model, [prompt] * len(REPLIES), REPLIES)
    torch.testing.assert_close(score_group(policy.model, prompt, REPLIES), alone)
    logits = policy.model(torch.tensor([prompt.ids]), prompt.audio)[0, -1]
    torch.testing.assert_close(alone[1][0], logits.log_softmax(0)[8])


def test_the_audio_reaches_the_model_when_replies_are_scored(policy, clips):
    prompts = [policy.prompt(Audio(clips, f"audio/train{n}.wav"), "Q?") for n in (0, 1)]
    first, second = (torch.cat(score_group(policy.model, prompt, REPLIES)) for prompt in prompts)
    assert (first - second).abs().min() > 1e-4
    [slope] = torch.autograd.grad(first.sum(), prompts[0].audio)
    assert slope.abs().sum(dim=2).min() > 0  # At every audio token, in every DeepStack stream.


def test_activation_checkpointing_as_on_a_gpu_changes_no_sample_or_gradient(policy, clips):
    def step():
        prompt = policy.prompt(Audio(clips, "audio/train1.wav"), "Q?")
        replies = policy.sample([prompt], 6, temperature=0)
        total = torch.cat(score_group(policy.model, prompt, REPLIES)).sum()
        return replies, torch.autograd.grad(total, policy.weights)

    plain = step()
    policy.model.network.activation_checkpointing_enable({"use_reentrant": False})
    torch.testing.assert_close(step(), plain)


def test_grpo_moves_the_weights_away_from_the_cold_start(warm, aligned):
    first, second = rows_of(aligned / "log.jsonl")
    assert first["kl"] == pytest.approx(0, abs=1e-5)
    assert second["kl"] > 1e-4
    assert Manner.load(aligned) == Manner.load(warm)


def test_an_interrupted_run_ends_with_the_same_weights(clips, warm, aligned, tmp_path, monkeypatch):
    stop_after_one_step(monkeypatch)
    assert chaptr(*grpo(clips, warm, tmp_path)).code == 130
    assert not (tmp_path / "adapter_model.safetensors").exists()
    assert "Continuing after step 1" in chaptr(*grpo(clips, warm, tmp_path)).err
    torch.testing.assert_close(weights_of(tmp_path), weights_of(aligned), rtol=0, atol=0)
    assert rows_of(tmp_path / "log.jsonl") == rows_of(aligned / "log.jsonl")


def test_two_processes_give_the_weights_of_one(clips, warm, aligned, tmp_path):
    outputs = launch_two(*grpo(clips, warm, tmp_path))
    assert ["--adapter" in output for output in outputs] == [True, False]
    torch.testing.assert_close(weights_of(tmp_path), weights_of(aligned), rtol=0, atol=1e-3)


def test_another_runs_folder_is_left_alone(model, clips, warm, tmp_path):
    folder = shutil.copytree(warm, tmp_path / "taken")
    with FileLock(folder / LOCK):
        assert "Another run" in sft(model, clips, folder).err
    assert "other data or settings" in sft(model, clips, folder).err
    (folder / "checkpoint.safetensors").write_bytes(b"cut")
    assert "is damaged" in sft(model, clips, folder).err
    (folder / "checkpoint.safetensors").unlink()
    assert "already holds an adapter" in sft(model, clips, folder).err
    torch.testing.assert_close(weights_of(folder), weights_of(warm))


def test_others_may_read_an_adapter_as_they_may_read_its_settings(warm):
    assert len({path.stat().st_mode for path in warm.glob("adapter_*")}) == 1


@pytest.mark.parametrize("option", [("--rate", "nan"), ("--batch-size", 0), ("--samples", 1)])
def test_impossible_settings_are_refused(clips, tmp_path, option):
    run = chaptr("train", "grpo", clips, "-o", tmp_path, *option)
    assert run.code == 2
    assert f"{option[0]} must be" in run.err


def test_the_cold_start_learns_from_the_clips_that_have_reasoning(model, clips, tmp_path):
    folder = shutil.copytree(clips, tmp_path / "clips")
    command = ("train", "sft", folder, "--model", model, "-o", tmp_path / "a", "--batch-size", 1)
    assert "chaptr train reasoning" in chaptr(*command).err
    rows = [Reasoning(f"audio/{name}.wav", "", "", "A gap.") for name in ("train1", "test0")]
    write_rows(folder / "reasoning.jsonl", rows)
    assert "Trained for 2 steps" in chaptr(*command).out
    assert "<think>" in Manner.load(tmp_path / "a").question


def test_grpo_runs_from_a_base_model_of_either_family(model, clips, tmp_path):
    from support.tiny_lalm import tiny_flamingo

    for name, base in (("moss", model), ("flamingo", tiny_flamingo(tmp_path / "base", width=32))):
        briefly = ("--epochs", 0.2, "--samples", 2, "--max-tokens", 3, "--no-quantize")
        run = chaptr("train", "grpo", clips, "--model", base, "-o", tmp_path / name, *briefly)
        assert run.code == 0, run.err
        assert Manner.load(tmp_path / name).timed == (name == "moss")


def test_markers_and_rates_are_settings_that_inference_then_follows(model, clips, tmp_path):
    folder, output = shutil.copytree(clips, tmp_path / "data"), tmp_path / "adapter"
    span = Span(1, 3, "A gap.", "Gap")
    tasks = ("grounding", "description", "summary")
    write_rows(folder / "train.jsonl", [Question("audio/train1.wav", 4, t, (span,)) for t in tasks])
    markers = (
        "--marker-every",
        1,
        "--marker-spelling",
        "m:0",
        "--closing-marker",
        "--timing-tokens",
    )
    rates = ("--rate", 0.01, "--encoder-rate", 0.001)
    run = chaptr("train", "timed", folder, "--model", model, "-o", output, *markers, *rates)
    assert run.code == 0, run.err

    # Adam's first step moves a weight by its rate, and LoRA's B starts at zero.
    moved = {name: w.abs().max().item() for name, w in weights_of(output).items() if "_B" in name}
    assert max(m for name, m in moved.items() if "audio_" in name) == pytest.approx(0.001, rel=0.01)
    assert max(m for name, m in moved.items() if "language" in name) == pytest.approx(
        0.01, rel=0.01
    )

    options = Options(adapter=str(output))
    listener = open_listener(options)
    assert listener.layout == MarkerLayout(1, "m:0", closing=True, dedicated=True)
    trained = Policy(options, listener.manner, replace(Training(), rank=4), tmp_path / "unused")
    prompt = trained.prompt(Audio(folder, "audio/train1.wav"), "Q?")
    served = listener.backend.model
    torch.testing.assert_close(
        served(torch.tensor([prompt.ids]), prompt.audio).float(),
        trained.model(torch.tensor([prompt.ids]), prompt.audio).float(),
    )
