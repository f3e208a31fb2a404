"""Damaged, huge and pathological text ends in a result or one clear line, and soon."""

import time
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.chapter_lists import chapters

from chaptr.core.errors import InputError
from chaptr.core.limits import MAX_CHAPTERS, MAX_TEXT_BYTES
from chaptr.formats import (
    FORMATS,
    check_text,
    merge_description,
    parse_chapters,
    parse_transcript,
    read_text,
    render,
    write_chapters,
)

READABLE = [name for name, entry in FORMATS.items() if entry.reader]
SAMPLE = chapters((0, "A"), (61.5, "B c"), (3700, "D"), duration=4000)
SEEDS = [
    *(write_chapters(SAMPLE, name) for name in READABLE),
    "CHAPTER01=00:00:00.000\nCHAPTER01NAME=A\n",
    'Start,Title,End\n0:00,"A, b",60\n90.5,C,\n',
    "Prose at 1:00\n\n- A (0:00)\n- B (1m2s - 2:00)\n0:00 C 1:00 D 2:00 E",
    "1\n00:00:01,000 --> 00:00:02,000\n<v A>Hi &amp; bye\n\n2\n00:00:02,000 --> 00:00:03,000\nB\n",
    '{"segments": [{"start": 0, "end": 1, "text": "a", "words": [{"word": "a", "start": 0}]}]}',
]
PIECES = [
    *'\n\t \\"<>[]{}:,.-=&0\x00\x1b\ud800²٣',
    *("9" * 5000, "null", "true", "[]", "{}", "1e999", "\\ud800", "&#0;", "-->", "0:00", "1h"),
]


def use_in_every_way(text):
    with suppress(InputError):
        assert all(cue.text and cue.start >= 0 for cue in parse_transcript(text).cues)
    with suppress(InputError):
        check_text(text, "spotify")
    with suppress(InputError):
        merge_description(text, SAMPLE).encode()
    with suppress(InputError):
        return parse_chapters(text)


@st.composite
def damaged(draw):
    text = draw(st.sampled_from(SEEDS))
    for _ in range(draw(st.integers(1, 3))):
        place = draw(st.integers(0, len(text)))
        text = (
            text[:place] + draw(st.sampled_from(PIECES)) + text[place + draw(st.integers(0, 6)) :]
        )
    return text


@settings(max_examples=400)
@given(damaged())
def test_damaged_files_are_read_or_refused(text):
    if result := use_in_every_way(text):
        for name in READABLE:
            assert parse_chapters(render(result, name)[0].encode().decode()).chapters


@pytest.mark.parametrize(
    "start", ["", "0:00 A\n1:00 ", "A 1:00 ", "WEBVTT\n\n0:00.0 --> 0:01.0\n", ";FFMETADATA1\n"]
)
def test_no_repeated_text_makes_a_parser_crawl(start):
    for piece in (" ", "\n", "0", "1:", "<v ", "{\\", "\\", "](", "- ", "1m ", "[CHAPTER]\n\n"):
        began = time.process_time()
        use_in_every_way(start + piece * (40_000 // len(piece)) + "x")
        # Linear work takes a few hundredths of this, and quadratic work many times as long.
        assert time.process_time() - began < 1.5, repr(piece)


@pytest.mark.parametrize("name", READABLE)
def test_a_chapter_over_the_limit_is_refused(name):
    many = chapters(*((n * 10, "T") for n in range(MAX_CHAPTERS + 1)))
    with pytest.raises(InputError, match="over 10,000 chapters"):
        parse_chapters(FORMATS[name].writer(many))


def test_the_limit_itself_is_allowed():
    text = "".join(f"{n}\t{n}\tT\n" for n in range(MAX_CHAPTERS))
    assert len(parse_chapters(text).chapters) == MAX_CHAPTERS


def test_a_file_over_the_limit_is_refused(tmp_path):
    path = tmp_path / "huge.srt"
    with path.open("wb") as file:
        file.truncate(MAX_TEXT_BYTES * 2)
    with pytest.raises(InputError, match="limit of 50 MB"):
        read_text(path)
