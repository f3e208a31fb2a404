"""Fit the title models: `python -m chaptr.train.titles CORPUS/train OUT`."""

import logging
from pathlib import Path

import typer
from safetensors.torch import save_file

from chaptr.titles.hub import ADAPTER_FILE, SALIENCE_FILE
from chaptr.titles.salience import load_salience
from chaptr.train.corpus import read_corpus
from chaptr.train.titles.examples import gather_examples
from chaptr.train.titles.salience import fit_salience
from chaptr.train.titles.writer import fit_writer


def main(corpus: Path, out: Path) -> None:
    """Fit the word salience, unless the folder OUT has it already, and then the writer."""
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    out.mkdir(parents=True, exist_ok=True)
    if not (out / SALIENCE_FILE).exists():
        episodes = (e for e in read_corpus(corpus) if "show-note-bullets" not in e.flags)
        # Every other episode is left out, for choosing how candidate titles are ranked.
        save_file(fit_salience([e for e in episodes if e.index % 2 == 0]), out / SALIENCE_FILE)
    examples = gather_examples(read_corpus(corpus), load_salience(out))
    save_file(fit_writer(examples), out / ADAPTER_FILE)


if __name__ == "__main__":
    typer.run(main)
