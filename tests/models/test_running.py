import os
import subprocess
import sys
import threading
import time

import numpy as np
import pytest
import torch

from chaptr.core.errors import ChaptrError
from chaptr.models import devices
from chaptr.models.hub import HubModel
from chaptr.models.lanes import map_in_lanes, open_lanes, stop_if_abandoned
from chaptr.models.layers import Linear
from chaptr.models.recognizer import _monotonic_path, _trim_loop
from chaptr.models.weights import load_weights, read_tensors
from chaptr.models.whisper import _merge_alike


def stored_linear(tensors):
    weights = load_weights("test", tensors, lambda name: name == "a.weight", torch.device("cpu"))
    return Linear(weights, "a"), weights["a.bias"].dtype


def test_converted_weights_are_close_and_survive_a_damaged_copy(tmp_path, monkeypatch):
    monkeypatch.setenv("CHAPTR_MODELS_DIR", str(tmp_path))
    torch.manual_seed(0)
    weight, bias, inputs = torch.randn(48, 64), torch.randn(48), torch.randn(5, 64)
    inputs[0] *= 1000
    expected = inputs @ weight.T + bias

    def check(tensors):
        linear, dtype = stored_linear(tensors)
        errors = (linear(inputs.to(dtype)) - expected).norm(dim=1) / expected.norm(dim=1)
        assert errors.max() < 0.03

    check(lambda: [("a.weight", weight), ("a.bias", bias)])
    check(lambda: pytest.fail("the saved copy was not used"))
    [copy] = tmp_path.iterdir()
    copy.write_bytes(copy.read_bytes()[:200])
    check(lambda: [("a.weight", weight), ("a.bias", bias)])


def test_an_interrupt_stops_the_lanes_and_gives_the_threads_back():
    threads, started = torch.get_num_threads(), threading.Event()

    def endless():
        started.set()
        while True:
            stop_if_abandoned()
            time.sleep(0.01)

    with pytest.raises(KeyboardInterrupt), open_lanes("cpu") as lanes:
        work = lanes.submit(endless)
        started.wait()
        raise KeyboardInterrupt
    assert work.done()
    assert torch.get_num_threads() == threads


def test_a_loop_is_cut_but_a_stammer_is_not():
    looping, stammering = [9, *[1, 2, 3] * 9], [9, 1, 1, 1, 1, 2]
    assert _trim_loop(looping)
    assert looping == [9, 1, 2, 3]
    assert not _trim_loop(stammering)


def test_work_for_apples_gpu_stays_on_one_thread():
    def thread(items):
        return threading.get_ident()

    assert set(map_in_lanes(thread, range(8), 2, "mps")) == {threading.get_ident()}
    assert threading.get_ident() not in set(map_in_lanes(thread, range(8), 2, "cpu"))


@pytest.mark.parametrize(
    ("present", "gigabytes", "picked"),
    [("cuda", 8, "cuda"), ("cuda", 2, "cpu"), ("cuda", None, "cpu"), ("mps", 8, "cpu")],
)
def test_a_small_old_or_apple_gpu_is_used_only_when_named(monkeypatch, present, gigabytes, picked):
    def ones(*_, **__):
        if gigabytes is None:
            raise RuntimeError("CUDA error: no kernel image is available")
        return torch.zeros(1)

    monkeypatch.setattr(torch.accelerator, "current_accelerator", lambda **_: torch.device(present))
    monkeypatch.setattr(torch.accelerator, "device_count", lambda: 1)
    monkeypatch.setattr(torch.accelerator, "get_memory_info", lambda _: (0, gigabytes * 1e9))
    monkeypatch.setattr(torch, "ones", ones)
    monkeypatch.setattr(devices, "_is_fit", devices._is_fit.__wrapped__)
    assert devices.pick_device().type == picked
    assert devices.pick_device(present).type == present


def test_copies_that_were_left_or_long_unused_are_removed(tmp_path, monkeypatch):
    monkeypatch.setenv("CHAPTR_MODELS_DIR", str(tmp_path))
    stale, foreign = tmp_path / f"{'a' * 32}.safetensors", tmp_path / "mine.safetensors"
    for path in (stale, foreign):
        path.touch()
        os.utime(path, (0, 0))
    killed = (
        "import os, pathlib, sys; from chaptr.core.files import replacing\n"
        "with replacing(pathlib.Path(sys.argv[1]), large=True) as t: t.touch(); os._exit(0)"
    )
    subprocess.run([sys.executable, "-c", killed, tmp_path / "half"], check=True)
    stored_linear(lambda: [("a.weight", torch.ones(4, 4)), ("a.bias", torch.ones(4))])
    assert len(list(tmp_path.iterdir())) == 2
    assert foreign.exists() and not stale.exists()


def test_a_model_folder_that_was_written_again_has_another_key(tmp_path):
    (tmp_path / "model.safetensors").write_bytes(b"first")
    before = HubModel(str(tmp_path)).key
    (tmp_path / "notes.md").touch()
    assert HubModel(str(tmp_path)).key == before
    (tmp_path / "model.safetensors").write_bytes(b"second")
    assert HubModel(str(tmp_path)).key != before
    with pytest.raises(ChaptrError, match="is damaged"), HubModel(str(tmp_path)).opened():
        list(read_tensors(tmp_path / "model.safetensors"))


def test_words_follow_the_audio_past_a_frame_that_every_token_attends_to():
    attention = np.full((20, 100), 0.001, np.float32)
    attention[range(20), range(0, 100, 5)] = 0.2
    attention[:, 52] = 0.6
    assert _monotonic_path(attention).tolist() == list(range(0, 100, 5))


@pytest.mark.parametrize(("averaged", "first"), [(False, 1.0), (True, 1.1)])
def test_a_run_of_like_frames_becomes_its_middle_or_its_mean(averaged, first):
    states = torch.tensor([[[0.9, 0], [1.0, 0], [1.4, 0], [0, 1], [0, 1]]])
    merged, sizes = _merge_alike(states, torch.ones(5), 2, averaged)
    assert sizes.tolist() == [3, 2]
    torch.testing.assert_close(merged[0], torch.tensor([[first, 0], [0, 1]]))
