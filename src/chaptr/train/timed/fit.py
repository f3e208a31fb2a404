"""Supervised training on time-anchored questions."""

import logging
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from chaptr.core.errors import InputError
from chaptr.core.options import Options
from chaptr.evaluate.questions import read_question_file
from chaptr.lalm import spans
from chaptr.lalm.checkpoint import find_manner
from chaptr.lalm.manner import Manner
from chaptr.train.settings import Training
from chaptr.train.timed.mixture import Excerpt, mix
from chaptr.train.tuning.policy import Audio, Policy
from chaptr.train.tuning.supervised import Example, imitate

# Room in the context for the question and a long summary.
TEXT_TOKENS = 4096

log = logging.getLogger(__name__)


def fit_timed(
    folder: Path,
    output: Path,
    options: Options,
    training: Training,
    minutes: Sequence[float],
    markers: Mapping[str, Any],
) -> str | None:
    """`markers` are fields to change in the model's marker layout. A period of 0 means none."""
    questions = read_question_file(folder / "train.jsonl")
    excerpts = list(mix(questions, [60 * limit for limit in minutes], training.seed))
    if not excerpts:
        raise InputError(f"No train question in {folder} fits these durations; raise --minutes.")
    if len(excerpts) < len(questions):
        log.warning("Left out %d questions that outlast --minutes.", len(questions) - len(excerpts))
    lengths = [excerpt.end - excerpt.start for excerpt in excerpts]
    counts = Counter(min(m for m in minutes if length <= 60 * m + 1) for length in lengths)
    log.info("Examples: %s.", ", ".join(f"{counts[m]} up to {m:g} min" for m in sorted(minutes)))
    manner = _manner(options, markers, max(lengths))
    policy = Policy(options, manner, training, output)
    _check_context(policy, max(lengths))
    return imitate(policy, [example(folder, excerpt, manner) for excerpt in excerpts])


def example(folder: Path, excerpt: Excerpt, manner: Manner) -> Example:
    """Asked and answered in the words that `find`, `describe` and `summarize` use."""
    style, first = spans.style_of(manner.layout), excerpt.spans[0]
    if excerpt.question.task == "grounding":
        question = spans.grounding_prompt(first.text, style)
        reply = spans.render_spans([replace(span, text="") for span in excerpt.spans], style)
    elif excerpt.question.task == "description":
        question, reply = spans.description_prompt(first.start, first.end, style), first.text
    else:
        question, reply = spans.summary_prompt(style), spans.render_spans(excerpt.spans, style)
    audio = Audio(folder, excerpt.question.audio, excerpt.start, excerpt.end)
    return Example(audio, question, reply, manner.without_reasoning)


def _manner(options: Options, markers: Mapping[str, Any], longest: float) -> Manner:
    before = find_manner(options)
    changes = {**markers, "period": None} if markers.get("period") == 0 else markers
    layout = replace(before.layout, **changes)
    if options.adapter and layout != before.layout:
        raise InputError("--adapter was trained with other markers; drop it or the marker options.")
    # A model does not ground in audio much longer than any it was trained on.
    return replace(before, layout=layout, max_seconds=max(float(round(longest)), 60.0))


def _check_context(policy: Policy, seconds: float) -> None:
    model = policy.model
    tokens = round(seconds * model.tokens_per_second)
    markers = policy.manner.layout.markers(tokens, model.tokens_per_second)
    needed = tokens + sum(len(text) for _, text in markers) + TEXT_TOKENS
    if needed > (context := model.decoder.config.max_position_embeddings):
        raise InputError(
            f"{seconds / 60:.0f} minutes need {needed:,} positions and the model has {context:,}; "
            "lower --minutes or raise --marker-every."
        )
