"""Fit the track-change model: `python -m chaptr.train.sound MUSIC... OUT`.

Each MUSIC is a folder of single tracks that belong together, such as one game's soundtrack.
One network is fitted without each folder. Their answers on the folders that they have not heard
calibrate the ensemble.
"""

import argparse
import logging
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from safetensors.numpy import save_file
from sklearn.linear_model import LogisticRegression
from torch import Tensor, nn

from chaptr.boundaries import tracks as model
from chaptr.boundaries.novelty import colour, novelty, smooth
from chaptr.boundaries.tracks import CONTEXT, DILATIONS, RIVAL_SECONDS, Weights
from chaptr.core.errors import InputError
from chaptr.core.files import replacing
from chaptr.core.wav import SAMPLE_RATE
from chaptr.evidence.sound import Floats, second_levels
from chaptr.media.recording import open_recording
from chaptr.train.albums import Track, random_album, steady_track

log = logging.getLogger(__name__)

SHORTEST_TRACK_SECONDS = 30
_SUFFIXES = {".flac", ".m4a", ".mp3", ".ogg", ".opus", ".wav"}
_COLOUR_AXES = 32
_CHANNELS = 32
_BATCH, _CROP = 12, 384
_DROPOUT = 0.3
_STEADY_SHARE = 0.05


@dataclass(frozen=True)
class Example:
    """One album, padded on either side. `targets` are NaN in the padding."""

    source: int
    features: NDArray[np.float16]
    targets: Floats


class Network(nn.Module):
    """One member of the ensemble that `tracks.predict` runs."""

    def __init__(self, features: int) -> None:
        super().__init__()
        self.read = nn.Linear(features, 2 * _CHANNELS)
        self.narrow = nn.Linear(2 * _CHANNELS, _CHANNELS)
        self.steps = nn.ModuleList(nn.Linear(3 * _CHANNELS, _CHANNELS) for _ in DILATIONS)
        self.answer = nn.Linear(_CHANNELS, 1)
        nn.init.constant_(self.answer.bias, -5)

    def forward(self, features: Tensor) -> Tensor:
        states = self.narrow(self.read(features).relu())
        for layer, step in zip(self.steps, DILATIONS, strict=True):
            middle = states[:, step:-step]
            taps = torch.cat([states[:, : -2 * step], middle, states[:, 2 * step :]], dim=2)
            states = middle + layer(taps.relu())
        return self.answer(states.relu())[..., 0]


def music_files(folder: Path) -> list[Path]:
    """Each file once, however many links lead to it."""
    paths = sorted(path for path in folder.rglob("*") if path.suffix.lower() in _SUFFIXES)
    return list(dict.fromkeys(path.resolve() for path in paths))


def read_tracks(folder: Path) -> list[Track]:
    tracks = []
    for path in music_files(folder):
        track = Track.of(np.concatenate(list(open_recording(path).blocks())))
        start, end = track.span_above(8)
        if end - start >= SHORTEST_TRACK_SECONDS * SAMPLE_RATE:
            tracks.append(track)
    if len(tracks) < 2:
        raise InputError(
            f"{folder} has fewer than two tracks of {SHORTEST_TRACK_SECONDS} s; name another."
        )
    log.info("%s: %d tracks", folder, len(tracks))
    return tracks


def fit(collections: Sequence[Sequence[Track]], albums: int, steps: int) -> Weights:
    torch.manual_seed(0)
    weights = {"projection": fit_projection([track for each in collections for track in each])}
    examples, scaling = _examples(collections, albums, weights["projection"])
    sources = range(len(collections))
    members = [
        train_network([each for each in examples if each.source != source], steps)
        for source in sources
    ]
    unheard = [each for each in examples if each.source in sources]
    weights["calibration"] = calibrate(members, unheard)
    return weights | scaling | export(members)


def export(members: Sequence[Network]) -> Weights:
    states = [member.state_dict() for member in members]
    return {name: np.stack([state[name].numpy() for state in states]) for name in states[0]}


def calibrate(members: Sequence[Network], examples: Sequence[Example]) -> Floats:
    """The slope and shift that turn the log odds of a change within 10 s into true ones."""
    weights = [export([member]) for member in members]
    found = np.concatenate(
        [model.run_members(each.features, weights[each.source])[:, 0] for each in examples]
    )
    targets = np.concatenate([each.targets[CONTEXT:-CONTEXT] for each in examples])
    mass, right = model.nearby_mass(found), model.nearby_mass(targets) > 0.5
    # Weighted so, the seconds around each peak count as one guess.
    guesses = found / mass * (mass > 0.02)
    accepted = guesses * (mass > 0.5)
    f1 = 200 * accepted[right].sum() / (accepted.sum() + targets.sum())
    log.info("F1 of single networks on folders that they have not heard: about %.0f", f1)
    line = LogisticRegression().fit(model.log_odds(mass)[:, None], right, sample_weight=guesses)
    return np.array([line.coef_.item(), line.intercept_.item()], np.float32)


def fit_projection(tracks: Sequence[Track]) -> Floats:
    """Linear discriminants: the axes of `colour` that vary between tracks more than within."""
    means, scatters = [], []
    for track in tracks:
        rows = track.rows.astype(np.float32)
        colours = smooth(colour(rows), 3)[second_levels(rows) > track.level - 25, :-1]
        means.append(colours.mean(axis=0))
        scatters.append(np.cov(colours.T))
    within = np.mean(scatters, axis=0)
    whiten = np.linalg.inv(np.linalg.cholesky(within + np.diag(0.01 * within.diagonal() + 1e-6))).T
    _, directions = np.linalg.eigh(np.cov((means @ whiten).T))
    axes = whiten @ directions[:, -_COLOUR_AXES:]
    return np.vstack([axes, -np.mean(means, axis=0) @ axes]).astype(np.float32)


def train_network(examples: Sequence[Example], steps: int) -> Network:
    features = torch.from_numpy(np.concatenate([each.features for each in examples]))
    targets = torch.from_numpy(np.concatenate([each.targets for each in examples]))
    log.info("Fitting on %.0f hours, %.0f changes", len(targets) / 3600, targets.nansum())
    network = Network(features.shape[1])
    optimizer = torch.optim.AdamW(network.parameters(), weight_decay=0.1, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 4e-3, total_steps=steps)
    for _ in range(steps):
        rows = torch.randint(len(targets) - _CROP, (_BATCH, 1)) + torch.arange(_CROP)
        # Hiding the same features throughout a crop keeps the network from trusting any one.
        shown = nn.functional.dropout(torch.ones(_BATCH, 1, features.shape[1]), _DROPOUT)
        logits = network(features[rows].float() * shown)
        loss = _loss(logits, targets[rows[:, CONTEXT:-CONTEXT]])
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        schedule.step()
    return network


def _loss(logits: Tensor, targets: Tensor) -> Tensor:
    """The cross-entropy, per second, of a softmax over each window's seconds and "no change"."""
    odds = logits.clamp(max=30).exp() * targets.isfinite()
    windows = nn.functional.pad(odds, (RIVAL_SECONDS - 1,) * 2).unfold(1, RIVAL_SECONDS, 1)
    cost = windows.sum(dim=2).log1p().sum() / RIVAL_SECONDS
    return (cost - (logits * targets.nan_to_num()).sum()) / targets.numel()


def _examples(
    collections: Sequence[Sequence[Track]], count: int, projection: Floats
) -> tuple[list[Example], Weights]:
    """Random albums, and the scaling that was applied to their features."""
    rng = np.random.default_rng(0)
    sizes = np.array([len(each) for each in collections])
    shares = [*((1 - _STEADY_SHARE) * sizes / sizes.sum()), _STEADY_SHARE]
    rows = np.concatenate([track.rows for each in collections for track in each[:8]])
    sample = novelty(rows.astype(np.float32), projection)
    scaling = {"mean": sample.mean(axis=0), "scale": sample.std(axis=0) + 0.1}
    collections = [*collections, [steady_track(rng) for _ in range(2 + count // 40)]]
    examples = []
    for source in rng.choice(len(shares), count, p=shares):
        album = random_album(collections[source], rng)
        features = model.pad_features(novelty(album.rows, projection), scaling)
        targets = np.pad(album.targets, CONTEXT, constant_values=np.nan)
        examples.append(Example(source, features.astype(np.float16), targets))
    return examples, scaling


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m chaptr.train.sound", description=__doc__)
    parser.add_argument("music", type=Path, nargs="+", metavar="MUSIC")
    parser.add_argument("out", type=Path, metavar="OUT", help="the .safetensors file to write")
    parser.add_argument("--albums", type=int, default=1000, help="random albums to fit on")
    parser.add_argument("--steps", type=int, default=1600, help="updates of each network")
    given = parser.parse_args(arguments)
    if given.out.suffix != ".safetensors" or not given.out.parent.is_dir():
        parser.error("OUT must be a .safetensors file in a folder that exists")
    if len(given.music) < 2:
        parser.error("name at least two MUSIC folders, so that one can calibrate the other")
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    try:
        collections = [read_tracks(folder) for folder in given.music]
    except InputError as error:
        parser.error(str(error))
    weights = fit(collections, given.albums, given.steps)
    with replacing(given.out) as temporary:
        save_file({name: np.ascontiguousarray(array) for name, array in weights.items()}, temporary)


if __name__ == "__main__":
    main()
