"""Word error on read telephone prompts, by default and with a recogniser that merges no frames.

PROMPTS holds the unpacked Debian packages asterisk-core-sounds-LANGUAGE and -LANGUAGE-g722. Each
language's longest prompts are joined into OUT/LANGUAGE.wav, which `speed.py` can time.
"""

import gzip
import re
import subprocess
from pathlib import Path

import numpy as np
import typer
from rapidfuzz.distance import Levenshtein

from chaptr.core.options import Options
from chaptr.core.wav import SAMPLE_RATE, write_wav
from chaptr.evidence.gather import gather
from chaptr.media.source import open_source

PAUSE = np.zeros(SAMPLE_RATE // 2, np.float32)


def join_prompts(prompts: Path, language: str, minutes: float, path: Path) -> str:
    """Returns what is said. The menus repeat each other, and brackets describe sounds."""
    with gzip.open(next(prompts.rglob(f"core-sounds-{language}.txt.gz")), "rt") as lines:
        texts = dict(line.split(":", 1) for line in lines if ":" in line and "[" not in line)
    files = prompts.glob(f"usr/share/asterisk/sounds/{language}_*/*.g722")
    blocks, said = [], []
    for file in sorted(files, key=lambda file: (-file.stat().st_size, file.name)):
        has_room = sum(map(len, blocks)) < minutes * 60 * SAMPLE_RATE
        if has_room and file.stem in texts and not re.search("menu|monkeys", file.stem):
            decode = ["ffmpeg", "-v", "error", "-i", file, "-f", "f32le", "-"]
            blocks += [np.frombuffer(subprocess.check_output(decode), np.float32), PAUSE]
            said.append(texts[file.stem])
    with path.open("wb") as file:
        write_wav(file, blocks)
    return " ".join(said)


def words(text: str) -> list[str]:
    """Without digits, which the scripts and Whisper group differently."""
    return re.findall(r"[^\W\d]+", text.lower().replace("ё", "е"))


def word_error(path: Path, said: str, asr: str | None) -> float:
    options = Options(asr=asr, cache=False)
    with open_source(path, options) as source:
        heard = " ".join(cue.text for cue in gather(source, options).cues)
    return 100 * Levenshtein.distance(words(heard), words(said)) / len(words(said))


def main(prompts: Path, out: Path, languages: list[str], minutes: float = 8) -> None:
    out.mkdir(parents=True, exist_ok=True)
    print("| Language | Default | `--asr base` |\n|---|---|---|")
    for language in languages:
        path = out / f"{language}.wav"
        said = join_prompts(prompts, language, minutes, path)
        errors = (f"{word_error(path, said, asr):.1f}" for asr in (None, "base"))
        print(f"| {language}", *errors, sep=" | ", end=" |\n", flush=True)


if __name__ == "__main__":
    typer.run(main)
