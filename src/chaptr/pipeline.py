"""The main job: source, evidence, boundary scores, starts, titles."""

from dataclasses import replace
from pathlib import Path

from chaptr.boundaries import compact
from chaptr.boundaries.outline import judged_outline, plain_outline
from chaptr.boundaries.request import Request
from chaptr.boundaries.select import peaks
from chaptr.core.chapters import Result, Review
from chaptr.core.options import Options
from chaptr.core.style import load_style
from chaptr.evidence.gather import gather
from chaptr.lalm.engine import choose_engine
from chaptr.media.source import open_source
from chaptr.titles import check_titling, write_titles


def make_chapters(input: str | Path, options: Options) -> Result:
    # Whatever can be refused is read before the slow work.
    request, style = Request.read(options), load_style(options.style)
    check_titling(options, style.titles)
    with open_source(input, options) as source:
        if source.recording and source.recording.estimated_duration:
            request.check(source.recording.estimated_duration)
        engine = choose_engine(options, has_audio=source.recording is not None)
        evidence = gather(source, options)
        scores = compact.score(evidence, style, options)
        if engine == "lalm":
            outline = judged_outline(request, scores, evidence, source)
        else:
            outline = plain_outline(request, scores, evidence)
    written = write_titles(
        evidence,
        outline.starts,
        options,
        episode_title=source.title,
        given=outline.given,
        drafts=outline.drafts,
        manner=style.titles,
    )
    titled = zip(outline.chapters, written.titles, strict=True)
    return Result(
        chapters=tuple(replace(chapter, title=title) for chapter, title in titled),
        duration=evidence.duration,
        engine=engine,
        language=evidence.language,
        warnings=(*request.warnings, *evidence.warnings, *outline.warnings, *written.warnings),
        review=Review(source.title, source.file, evidence.sentences, peaks(outline.scores)),
    )
