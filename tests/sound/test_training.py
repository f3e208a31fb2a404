import wave

import numpy as np
import pytest
import torch
from support.sounds import music

from chaptr.boundaries import tracks
from chaptr.core.wav import SAMPLE_RATE
from chaptr.evidence import sound
from chaptr.train import albums
from chaptr.train import sound as training


def test_inference_runs_the_network_that_was_trained():
    torch.manual_seed(0)
    network = training.Network(7)
    features = torch.randn(1, 2 * tracks.CONTEXT + 60, 7)
    odds = network(features)[0].detach().exp().numpy()
    windows = np.convolve(odds, np.ones(tracks.RIVAL_SECONDS), "valid")
    found = tracks.run_members(features[0].numpy(), training.export([network]))
    assert found[30, 0] == pytest.approx(np.mean(odds[30] / (1 + windows[10:31])), rel=1e-4)


@pytest.mark.parametrize("seed", range(4))
def test_reused_rows_match_measuring_the_joined_audio(seed):
    singles = [albums.Track.of(music(32.3 + index, index)) for index in range(2)]
    pieces = albums._arrange(singles, np.random.default_rng(seed))
    rows = albums._render(pieces, curve=1)
    positions = np.arange(len(rows) * SAMPLE_RATE)
    joined = sound.measure_sound(sum(albums._samples(piece, positions, 1) for piece in pieces))
    np.testing.assert_allclose(rows[1:], joined[1:], atol=0.3)


def test_the_command_writes_weights_that_score(tmp_path):
    for seed in range(4):
        path = tmp_path / str(seed % 2) / f"{seed}.wav"
        path.parent.mkdir(exist_ok=True)
        with wave.open(str(path), "wb") as file:
            file.setparams((1, 2, SAMPLE_RATE, 0, "NONE", ""))
            file.writeframes((music(45, seed) * 2**15).astype("<i2").tobytes())
    out = tmp_path / "sound.safetensors"
    training.main([str(tmp_path / "0"), str(tmp_path / "1"), str(out), "--albums=8", "--steps=12"])
    weights = tracks.load_weights(out)
    assert weights.keys() == tracks.load_weights().keys()
    rows = sound.measure_sound(np.concatenate([music(45, 0), music(45, 2)]))
    scores = tracks.score_tracks(rows, weights)
    assert scores.times[scores.probabilities.argmax()] == pytest.approx(45, abs=10)


def test_a_folder_without_music_is_refused(tmp_path, capsys):
    with pytest.raises(SystemExit):
        training.main([str(tmp_path), str(tmp_path), str(tmp_path / "out.safetensors")])
    assert "fewer than two tracks" in capsys.readouterr().err


def test_a_linked_track_is_listed_once(tmp_path):
    (tmp_path / "a.ogg").touch()
    (tmp_path / "b.ogg").symlink_to(tmp_path / "a.ogg")
    assert training.music_files(tmp_path) == [(tmp_path / "a.ogg").resolve()]
