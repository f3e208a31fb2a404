"""Title word F1 at the creators' starts, beside five TF-IDF words, and the time that titles take.

python benchmarks/titles.py CORPUS/dev --out titles.jsonl
"""

import argparse
import json
import time
from collections import defaultdict
from pathlib import Path
from statistics import mean

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer

from chaptr.core.evidence import Evidence
from chaptr.core.options import Options
from chaptr.evaluate.bootstrap import bootstrap
from chaptr.evaluate.titles import title_f1
from chaptr.models.embedder import embed
from chaptr.titles import write_titles
from chaptr.titles.passages import chapter_ranges
from chaptr.train.corpus import Episode, read_corpus


def evidence_of(episode: Episode, embeddings: Path | None) -> Evidence:
    if embeddings:
        vectors = np.load(embeddings / episode.show / f"{episode.index}.npy").astype(np.float32)
    else:
        vectors = embed([sentence.text for sentence in episode.sentences], episode.language)
    return Evidence("", episode.duration, episode.language, (), episode.sentences, vectors)


def keyword_titles(episode: Episode, starts: list[float]) -> list[str]:
    spans = chapter_ranges(episode.sentences, starts)
    texts = [" ".join(sentence.text for sentence in episode.sentences[span]) for span in spans]
    vectorizer = TfidfVectorizer(stop_words="english")
    weights = vectorizer.fit_transform(texts).toarray()
    words = vectorizer.get_feature_names_out()
    return [" ".join(words[np.argsort(-row)[:5]]) for row in weights]


def title_episode(episode: Episode, embeddings: Path | None) -> dict:
    starts = [chapter.start for chapter in episode.chapters]
    evidence = evidence_of(episode, embeddings)
    began = time.process_time()
    titles = write_titles(evidence, starts, Options(cache=False)).titles
    return {
        "show": episode.show,
        "index": episode.index,
        "cpu_seconds": time.process_time() - began,
        "ours": titles,
        "tfidf": keyword_titles(episode, starts),
        "creator": [chapter.title for chapter in episode.chapters],
    }


def scores(record: dict, method: str) -> list[float]:
    pairs = zip(record[method][1:], record["creator"][1:], strict=True)
    return [100 * title_f1(*pair) for pair in pairs]


def report(name: str, records: list[dict]) -> None:
    ours, tfidf = ([f for r in records for f in scores(r, m)] for m in ("ours", "tfidf"))
    by_episode = bootstrap([mean(scores(record, "ours")) for record in records])
    print(
        f"{name:36} {len(ours):5} chapters  F1 {mean(ours):4.1f}  TF-IDF {mean(tfidf):4.1f}  "
        f"by episode {by_episode.mean:4.1f} ({by_episode.low:.1f} to {by_episode.high:.1f})"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="a folder of shows, or one show's file")
    parser.add_argument("--language", default="en")
    parser.add_argument("--embeddings", type=Path, help="a folder of SHOW/INDEX.npy to reuse")
    parser.add_argument("--out", type=Path, help="write every title here, as JSON Lines")
    arguments = parser.parse_args()
    episodes = (e for e in read_corpus(arguments.corpus) if e.language == arguments.language)
    records = [title_episode(episode, arguments.embeddings) for episode in episodes]
    if arguments.out:
        arguments.out.write_text("".join(json.dumps(r) + "\n" for r in records), encoding="utf-8")
    shows = defaultdict(list)
    for record in records:
        shows[record["show"]].append(record)
    for show, own in shows.items():
        report(show, own)
    report("all", records)
    seconds = sum(record["cpu_seconds"] for record in records)
    count = sum(len(record["ours"]) for record in records)
    print(f"{seconds / count:.2f} s of CPU a title")


if __name__ == "__main__":
    main()
