import logging
import os
import shutil
import subprocess
import sys
from types import SimpleNamespace

import pytest

from chaptr.core.errors import ChaptrError, InputError
from chaptr.core.options import Options
from chaptr.lalm.checkpoint import DEFAULT_MODEL, Checkpoint, find_checkpoint
from chaptr.lalm.engine import asking, choose_engine, explain_engine
from chaptr.models import cards


@pytest.fixture
def card(monkeypatch, tmp_path):
    """Sets what nvidia-smi prints, on a machine with a CUDA torch and no model yet."""
    if os.name == "nt":
        pytest.skip("the stand-in for nvidia-smi is a shell script")
    monkeypatch.setenv("CHAPTR_MODELS_DIR", str(tmp_path / "models"))
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    monkeypatch.setattr(cards, "torch_build", lambda: {"cuda": "13.0"})

    def install(*free_mib):
        lines = [f"echo 'GPU-{i}a, {free}, 8192, RTX {i}'" for i, free in enumerate(free_mib)]
        (tmp_path / "nvidia-smi").write_text("\n".join(["#!/bin/sh", *lines]))
        (tmp_path / "nvidia-smi").chmod(0o755)

    return install


def test_choosing_imports_nothing_heavy():
    code = (
        "import sys; from chaptr.core.options import Options;"
        "from chaptr.lalm import engine; from chaptr.models import cards;"
        "engine.choose_engine(Options()); assert cards.torch_build()['__version__'];"
        "assert not {'torch', 'numpy', 'httpx', 'huggingface_hub'} & set(sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_auto_goes_by_free_memory(card, monkeypatch):
    Checkpoint(DEFAULT_MODEL).copy.mkdir(parents=True)
    assert explain_engine(Options()).why == "no NVIDIA GPU"
    card(3000, 7000)
    assert "3.1 GB free" in explain_engine(Options()).why
    devices = [None, "cuda:1", "cpu"]
    assert [choose_engine(Options(device=d)) for d in devices] == ["compact", "lalm", "compact"]
    assert choose_engine(Options(device="cuda:1"), has_audio=False) == "compact"
    for visible, engine in [
        ("1", "lalm"),
        ("GPU-1a,0", "lalm"),
        ("", "compact"),
        ("-1", "compact"),
    ]:
        monkeypatch.setenv("CUDA_VISIBLE_DEVICES", visible)
        assert choose_engine(Options()) == engine


def test_a_script_never_starts_the_download(card, caplog):
    card(7000)
    caplog.set_level(logging.INFO, "chaptr")
    assert choose_engine(Options()) == "compact"
    assert "chaptr doctor --fetch lalm" in caplog.text
    with pytest.raises(InputError, match="chaptr doctor --fetch lalm"):
        choose_engine(Options(decoder="runs"))


@pytest.mark.parametrize(("answer", "engine"), [(True, "lalm"), (False, "compact")])
def test_a_person_is_asked_once(card, answer, engine):
    card(7000)
    questions = []
    with asking(lambda question: questions.append(question) or answer):
        assert [choose_engine(Options()) for _ in range(2)] == [engine] * 2
    assert len(questions) == 1 and "18 GB" in questions[0]
    assert choose_engine(Options()) == "compact"


def test_a_cpu_only_torch_gets_the_reinstall_command(card, monkeypatch):
    card(7000)
    monkeypatch.setattr(cards, "torch_build", lambda: {"cuda": None, "__version__": "2.13.0+cpu"})
    choice = explain_engine(Options())
    assert choice.engine == "compact"
    assert "--reinstall-package torch --torch-backend auto torch==2.13.0`" in choice.why


def test_an_explicit_engine_never_switches(card):
    card(100)
    assert choose_engine(Options(engine="lalm")) == "lalm"
    with pytest.raises(InputError, match="transcript"):
        choose_engine(Options(engine="lalm"), has_audio=False)


def test_a_wrong_model_or_adapter_is_refused_before_any_work(tmp_path):
    for options, message in [
        (Options(model="./no/such/folder"), "no folder"),
        (Options(model=str(tmp_path)), "config.json"),
        (Options(adapter=str(tmp_path)), "adapter_model.safetensors"),
    ]:
        with pytest.raises(InputError, match=message):
            choose_engine(options)
    (tmp_path / "config.json").write_text('{"model_type": "bert"}')
    with pytest.raises(InputError, match="is a bert model"):
        choose_engine(Options(model=str(tmp_path)))


def test_quantizing_happens_once_and_leaves_nothing_if_it_fails(moss_folder, tmp_path, monkeypatch):
    monkeypatch.setenv("CHAPTR_MODELS_DIR", str(tmp_path / "models"))
    weights = shutil.copytree(moss_folder, tmp_path / "moss") / "model.safetensors"
    options = Options(model=str(weights.parent))
    with monkeypatch.context() as patch, pytest.raises(ChaptrError, match="make room"):
        patch.setattr(shutil, "disk_usage", lambda folder: SimpleNamespace(free=1000))
        find_checkpoint(options).quantized("cpu")
    whole = weights.read_bytes()
    weights.write_bytes(whole[:-100])
    with pytest.raises(ChaptrError, match="files are whole"):
        find_checkpoint(options).quantized("cpu")
    assert not any(path.is_dir() for path in (tmp_path / "models").iterdir())
    weights.write_bytes(whole)
    copy = find_checkpoint(options).quantized("cpu")
    made = copy.stat().st_mtime_ns
    assert find_checkpoint(options).quantized("cpu") == copy and copy.stat().st_mtime_ns == made


def test_a_hub_model_is_downloaded_without_its_code_and_then_needs_no_network(
    moss_folder, tmp_path, monkeypatch
):
    import huggingface_hub as hub

    names = [*sorted(file.name for file in moss_folder.iterdir()), "code.py", "think/weights.bin"]
    listing = SimpleNamespace(siblings=[SimpleNamespace(rfilename=n, size=10) for n in names])
    snapshot, failing = tmp_path / "snapshot", ["tokenizer.json"]
    snapshot.mkdir()

    def download(name, file, revision, **settings):
        assert (name, len(revision)) == (DEFAULT_MODEL, 40)
        if file in failing:
            raise OSError("The connection was lost.")
        return shutil.copy(moss_folder / file, snapshot)

    def cached(name, file, revision):
        return str(snapshot / file) if (snapshot / file).exists() else None

    monkeypatch.setenv("CHAPTR_MODELS_DIR", str(tmp_path / "models"))
    monkeypatch.setattr(hub, "model_info", lambda *a, **k: listing)
    monkeypatch.setattr(hub, "try_to_load_from_cache", cached)
    monkeypatch.setattr(hub, "hf_hub_download", download)
    with pytest.raises(ChaptrError, match="connection was lost"):
        find_checkpoint(Options()).quantized("cpu")
    failing.clear()
    copy = find_checkpoint(Options()).quantized("cpu")
    assert (copy / "tokenizer.json").exists()
    monkeypatch.setattr(hub, "hf_hub_download", None)
    monkeypatch.setattr(hub, "model_info", None)
    again = find_checkpoint(Options())
    assert again.is_fetched and again.quantized() == copy and again.manner.thinks
    assert again.original() == snapshot
