"""Track changes in joined albums, and the speed of the whole job on music.

Each MUSIC is a folder of single tracks. Tracks shorter than the default chapter are left out.
"""

import argparse
import subprocess
import sys
import tempfile
import time
import wave
from pathlib import Path

import numpy as np

from chaptr.boundaries.select import Start, select_starts
from chaptr.boundaries.sound import score_sound
from chaptr.core.chapters import TOLERANCE_SECONDS
from chaptr.core.evidence import Evidence
from chaptr.core.options import Options
from chaptr.core.platforms import DEFAULT_MIN_SECONDS
from chaptr.core.wav import SAMPLE_RATE
from chaptr.evaluate.boundaries import score_boundaries
from chaptr.evidence.sound import SoundMeter
from chaptr.evidence.voice import VoiceDetector
from chaptr.media.recording import open_recording
from chaptr.pipeline import make_chapters
from chaptr.train.sound import music_files

# How far below a track's usual level its ends are cut, in dB, and the seconds of crossfade.
JOINS = {
    "as released": (np.inf, 0),
    "gapless": (35, 0),
    "gapless, fades cut": (8, 0),
    "8 s crossfade": (35, 8),
}


def read_album(folder):
    tracks = [np.concatenate(list(open_recording(path).blocks())) for path in music_files(folder)]
    return [each for each in tracks if len(trimmed(each, 8)) >= DEFAULT_MIN_SECONDS * SAMPLE_RATE]


def trimmed(samples, below_db):
    step = SAMPLE_RATE // 10
    power = samples[: len(samples) // step * step].reshape(-1, step).var(axis=1)
    loud = np.flatnonzero(power >= np.percentile(power, 70) * 10 ** (-below_db / 10))
    return samples[loud[0] * step : (loud[-1] + 1) * step]


def write_joined(path, tracks, below_db, fade_seconds):
    """Returns the true changes: the middle of each linear crossfade."""
    rise = np.linspace(0, 1, fade_seconds * SAMPLE_RATE, dtype=np.float32)
    parts = [trimmed(track, below_db).copy() for track in tracks]
    for index in range(1, len(parts)):
        kept, tail = np.split(parts[index - 1], [len(parts[index - 1]) - len(rise)])
        parts[index][: len(rise)] = parts[index][: len(rise)] * rise + tail * (1 - rise)
        parts[index - 1] = kept
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, SAMPLE_RATE, 0, "NONE", ""))
        for part in parts:
            file.writeframes((np.clip(part / 2, -1, 1) * 32767).astype("<i2").tobytes())
    return np.cumsum([len(part) for part in parts[:-1]]) / SAMPLE_RATE + fade_seconds / 2


def whole_job(path):
    chapters = make_chapters(path, Options(engine="compact", cache=False)).chapters
    return [Start(chapter.start, chapter.confidence) for chapter in chapters]


def sound_only(path):
    """The same steps without speech recognition and titles."""
    meter, detector = SoundMeter(), VoiceDetector()
    for block in open_recording(path).blocks():
        meter.add(block)
        detector.add(block)
    rows, no_embeddings = meter.finish(), np.zeros((0, 0), np.float32)
    evidence = Evidence("", len(rows), None, (), (), no_embeddings, detector.stretches(), rows)
    return select_starts(score_sound(evidence), evidence.duration)


def report_quality(albums, orders, path, find_starts):
    print("| Album | Joins | Changes | Precision | Recall | F1 | Median error |")
    print("|---|---|---|---|---|---|---|")
    guesses = []
    for name, tracks in albums.items():
        for join, settings in JOINS.items():
            scores = []
            for seed in range(orders):
                order = np.random.default_rng(seed).permutation(len(tracks))
                changes = write_joined(path, [tracks[index] for index in order], *settings)
                found = find_starts(path)[1:]
                scores.append(score_boundaries([each.time for each in found], changes.tolist()))
                guesses += [(each.confidence, np.abs(changes - each.time).min()) for each in found]
            shares = np.mean([(each.precision, each.recall, each.f1) for each in scores], axis=0)
            error = np.median([abs(value) for each in scores for value in each.deviations])
            cells = [join, orders * len(changes), *(f"{100 * each:.1f}" for each in shares)]
            print(f"| {name}", *cells, f"{error:.1f} s |", sep=" | ", flush=True)
    report_calibration(*np.array(guesses).T)


def report_calibration(confidences, errors):
    print("\n| Confidence | Starts | Mean confidence | Right |\n|---|---|---|---|")
    for low, high in (0, 0.6), (0.6, 0.8), (0.8, 0.9), (0.9, 1):
        if (chosen := (confidences > low) & (confidences <= high)).any():
            right = np.mean(errors[chosen] <= TOLERANCE_SECONDS)
            mean = confidences[chosen].mean()
            print(f"| {low} to {high} | {chosen.sum()} | {mean:.2f} | {right:.2f} |")


def report_speed(albums, path):
    """From process start, on a stereo MP3, with ffmpeg's decoding alone for comparison."""
    for name, tracks in albums.items():
        write_joined(path, tracks, *JOINS["as released"])
        mp3, ffmpeg = path.with_suffix(".mp3"), ["ffmpeg", "-v", "error", "-y", "-i"]
        encoding = ["-ar", "44100", "-ac", "2", "-b:a", "160k", "-compression_level", "9"]
        subprocess.run([*ffmpeg, path, *encoding, mp3], check=True)
        seconds = sum(map(len, tracks)) / SAMPLE_RATE
        job = timed([sys.executable, "-m", "chaptr", mp3, "--engine", "compact", "--no-cache"])
        decoding = timed([*ffmpeg, mp3, "-f", "null", "-"])
        print(
            f"{name}: {seconds / 60:.0f} minutes at {seconds / job:.0f} times real time, "
            f"{job / decoding:.1f} times as long as decoding"
        )


def timed(command):
    started = time.perf_counter()
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - started


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("music", type=Path, nargs="+", metavar="MUSIC")
    parser.add_argument("--orders", type=int, default=2, help="shuffles of each album")
    parser.add_argument("--speed", action="store_true", help="measure speed instead of quality")
    parser.add_argument("--sound-only", action="store_true", help="skip speech recognition")
    given = parser.parse_args()
    albums = {folder.name: read_album(folder) for folder in given.music}
    with tempfile.TemporaryDirectory() as scratch:
        if given.speed:
            report_speed(albums, Path(scratch, "album.wav"))
        else:
            find_starts = sound_only if given.sound_only else whole_job
            report_quality(albums, given.orders, Path(scratch, "album.wav"), find_starts)


if __name__ == "__main__":
    main()
