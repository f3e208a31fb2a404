import json
import subprocess
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.chapter_lists import chapters, pairs

from chaptr.core.chapters import Chapter, Result, Review
from chaptr.formats import FORMATS, format_for, parse_chapters, plain, render, write_chapters

AWKWARD = [
    *("AC\\DC", "C#; a=b", "end\\", 'say "hi"', "a --> b", "<b>&amp;</b>", "爱 ❤️😊", "42"),
    *("[CHAPTER]", "NOTE this", "{\\an8}x", "TRACK 01 AUDIO", '"startTime": 1', "CHAPTER01=5"),
]
titles = st.sampled_from(AWKWARD) | st.text(min_size=1, max_size=12).map(plain).filter(bool)
links = st.none() | st.just("https://example.com/?a=1&b=<2>")


@st.composite
def results(draw, titles=titles):
    gaps = draw(st.lists(st.integers(11_000, 4_000_000), min_size=1, max_size=5))
    times = [sum(gaps[:count]) / 1000 for count in range(len(gaps) + 1)]
    listed = [
        Chapter(times[index], draw(titles), times[index + 1], url=draw(links), image=draw(links))
        for index in range(len(gaps))
    ]
    return Result(tuple(listed), times[-1])


@pytest.mark.parametrize(
    ("name", "tolerance", "kept"),
    [
        ("json", 0, ("end", "url", "image")),
        ("podcast", 0, ("end", "url", "image")),
        ("podlove", 0, ("url", "image")),
        ("ffmetadata", 0, ("end",)),
        ("vtt", 0, ("end",)),
        ("audacity", 0, ("end",)),
        ("cue", 1 / 140, ()),
    ],
)
@given(result=results())
def test_a_format_keeps_all_it_can_hold_or_warns(name, tolerance, kept, result):
    text, written = render(result, name)
    back = parse_chapters(text)
    assert written.chapters == result.chapters or written.warnings
    for sent, got in zip(written.chapters, back.chapters, strict=True):
        assert abs(got.start - sent.start) <= tolerance
        assert all(getattr(got, field) == getattr(sent, field) for field in ("title", *kept))
    assert write_chapters(back, name) == text or name == "json"


@given(results(titles.filter(lambda t: (t[0].isalnum() and t.isprintable()) or t in AWKWARD)))
def test_youtube_text_reads_back_to_the_second(result):
    text, written = render(result, "youtube")
    assert pairs(parse_chapters(text)) == [(int(start), title) for start, title in pairs(written)]


@pytest.mark.parametrize("name", FORMATS)
def test_control_characters_reach_no_output(name):
    text = write_chapters(chapters((0, "a\x1b[31mb\x00\x9b\ud800\uffffc"), duration=20), name)
    assert "abc" in text


@pytest.mark.parametrize("name", [name for name in FORMATS if name not in ("json", "html")])
def test_an_untitled_chapter_is_given_a_title(name):
    text = write_chapters(chapters((0, "A"), (20, ""), (40, "C"), duration=60), name)
    assert pairs(parse_chapters(text)) == [(0, "A"), (20, "Chapter 2"), (40, "C")]


def test_ffmpeg_reads_our_metadata_back_unchanged(tmp_path):
    names = [*AWKWARD, "two\nlines", "; comment", "# too", "\\\\", "a\\\nb", "last\\"]
    result = chapters(*((n * 0.97, title) for n, title in enumerate(names)), duration=60.5)
    path = tmp_path / "list.ffmeta"
    path.write_bytes(write_chapters(result, "ffmetadata").encode())
    command = ["ffprobe", "-v", "error", "-show_chapters", "-of", "json", path]
    probed = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)["chapters"]
    assert [chapter["tags"]["title"].rstrip(" ") for chapter in probed] == names
    assert [chapter["start"] for chapter in probed] == [970 * n for n in range(len(names))]
    assert (probed[0]["time_base"], probed[0]["end"], probed[-1]["end"]) == ("1/1000", 970, 60500)


def test_json_version_1_is_written_and_read_as_documented():
    first = {"start": 0.0, "end": 314.5, "title": "Preface", "confidence": 1.0, "reason": "Opens"}
    document = {"version": 1, "duration": 2967.25, "engine": "compact", "language": "en"}
    document |= {"warnings": [], "chapters": [first | {"url": "u", "image": "i"}]}
    assert json.loads(write_chapters(parse_chapters(json.dumps(document)), "json")) == document


def test_json_leaves_out_what_is_unknown():
    assert json.loads(write_chapters(chapters((0, "A")), "json")) == {
        "version": 1,
        "warnings": [],
        "chapters": [{"start": 0, "title": "A"}],
    }


def test_podcast_and_podlove_use_their_specifications_names():
    result = Result((Chapter(3723.5, "A", url="u", image="i"),))
    assert json.loads(write_chapters(result, "podcast")) == {
        "version": "1.2.0",
        "chapters": [{"startTime": 3723.5, "title": "A", "url": "u", "img": "i"}],
    }
    root = ElementTree.fromstring(write_chapters(result, "podlove"))
    assert root.tag == "{http://podlove.org/simple-chapters}chapters"
    assert root[0].attrib == {"start": "01:02:03.500", "title": "A", "href": "u", "image": "i"}


def test_a_cue_sheet_names_its_recording_and_counts_frames():
    result = replace(chapters((3723.52, 'A "B"')), review=Review(media=Path("x/ep 1.mp3")))
    assert write_chapters(result, "cue").splitlines() == [
        *('FILE "ep 1.mp3" MP3', "  TRACK 01 AUDIO", '    TITLE "A “B”"', "    INDEX 01 62:03:39")
    ]


def test_a_converted_cue_sheet_still_names_its_recording():
    sheet = 'FILE "Side A.flac" WAVE\nTRACK 01 AUDIO\nINDEX 01 00:00:00'
    assert write_chapters(parse_chapters(sheet), "cue").startswith('FILE "Side A.flac" WAVE')


@pytest.mark.parametrize("name", FORMATS)
def test_a_link_is_written_or_warned_about(name):
    text, written = render(Result((Chapter(0, "A", 60, url="https://example.com"),)), name)
    assert ("example.com" in text) != any("Left out links" in w for w in written.warnings)


@pytest.mark.parametrize("name", ["vtt", "ffmetadata"])
def test_an_unknown_last_end_is_asked_for_and_stays_unknown(name):
    text, written = render(chapters((0, "A"), (60, "B")), name)
    assert "--duration" in written.warnings[0]
    assert [chapter.end for chapter in parse_chapters(text).chapters] == [60, None]


def test_the_longest_extension_names_the_format():
    for name, entry in FORMATS.items():
        assert format_for(Path(f"Ep. 1{entry.extension.upper()}")) == name
    assert format_for(Path("chapters.json")) == "json"
    assert format_for(Path("episode.mp3")) is None
