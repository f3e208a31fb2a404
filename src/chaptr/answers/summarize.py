"""A timed summary, usable as show notes."""

from pathlib import Path

from chaptr.answers.material import Material, open_material
from chaptr.answers.parts import fill_parts
from chaptr.answers.results import Part, Summary
from chaptr.boundaries.compact import score
from chaptr.boundaries.outline import plain_outline
from chaptr.boundaries.request import Request
from chaptr.core.options import Options
from chaptr.core.style import Style, load_style
from chaptr.lalm.spans import Span
from chaptr.titles import write_titles

# A part gets one more quote for each of these lengths that it reaches.
QUOTE_STEPS_SECONDS = (0, 45, 240, 720)


def summarize(input: str | Path, options: Options) -> Summary:
    """Unlike the main job, this keeps the titles in `--at`: notes go with published chapters."""
    request, style = Request.read(options, retitle=False), load_style(options.style)
    is_steered = request.given or options.count or options.min_length or style.name
    with open_material(input, options) as material:
        parts, warnings = [], [*request.warnings, *material.warnings]
        if material.hearing and not is_steered:
            timed = material.hearing.summarize()
            parts = [Part(span.start, span.end, span.title, span.text) for span in timed.spans]
            warnings += timed.warnings
        if not parts:
            spans, about_titles = titled_spans(material, request, style)
            parts, about_texts = fill_parts(material, spans, [_quotes(span) for span in spans])
            warnings += [*about_titles, *about_texts]
        return Summary(material.title, material.evidence.duration, tuple(parts), tuple(warnings))


def titled_spans(
    material: Material, request: Request, style: Style
) -> tuple[list[Span], tuple[str, ...]]:
    """The compact engine's chapters, and warnings."""
    evidence, options = material.evidence, material.options
    outline = plain_outline(request, score(evidence, style, options), evidence)
    written = write_titles(
        evidence,
        outline.starts,
        options,
        episode_title=material.title,
        given=outline.given,
        manner=style.titles,
    )
    spans = [
        Span(chapter.start, chapter.end or evidence.duration, title=title)
        for chapter, title in zip(outline.chapters, written.titles, strict=True)
    ]
    # Notes need no least number of parts, as a platform's chapter list does.
    return spans, (outline.warnings if options.count else ()) + written.warnings


def _quotes(span: Span) -> int:
    return sum(span.end - span.start >= length for length in QUOTE_STEPS_SECONDS)
