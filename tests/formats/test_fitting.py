import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.chapter_lists import chapters, pairs

from chaptr.core.errors import InputError
from chaptr.core.platforms import problems
from chaptr.formats import parse_chapters, render, shift, with_duration, write_chapters


def test_youtube_text_starts_at_zero_and_writes_hours():
    text, written = render(chapters((1, "A"), (142, "B"), (3608, "C")), "youtube")
    assert text == "00:00 A\n02:22 B\n1:00:08 C\n"
    assert written.warnings == ('Moved the first chapter to 00:00: "A" at 00:01.',)


def test_a_late_first_chapter_stays_and_one_is_added_before_it():
    text, written = render(chapters((10, "A"), (30, "B")), "youtube")
    assert text == "00:00 Intro\n00:10 A\n00:30 B\n"
    assert "Added" in written.warnings[0]


def test_short_chapters_stay_and_are_named_the_last_included():
    result = chapters((0, "A"), (60, "B"), (65, "C"), (200, "D"), duration=205)
    text, written = render(result, "youtube")
    assert text == "00:00 A\n01:00 B\n01:05 C\n03:20 D\n"
    assert written.warnings == (
        "The chapter at 01:00 lasts 5 s; YouTube needs at least 10 s.",
        "The chapter at 03:20 lasts 5 s; YouTube needs at least 10 s.",
    )


def test_other_formats_keep_short_and_late_chapters():
    result = chapters((5, "A" * 200), (6, "B"), duration=7)
    text, written = render(result, "podlove")
    assert (pairs(parse_chapters(text)), written.warnings) == (pairs(result), ())


@given(st.lists(st.floats(0, 120), min_size=1, max_size=12), st.floats(0.1, 30))
def test_neither_a_rejection_nor_a_change_is_silent(starts, tail):
    starts = sorted(starts)
    result = chapters(*((s, f"Part {n}") for n, s in enumerate(starts)), duration=starts[-1] + tail)
    text, written = render(result, "youtube")
    back = with_duration(parse_chapters(text), result.duration)
    assert not problems(back) or any("YouTube needs" in warning for warning in written.warnings)
    assert written.warnings or pairs(back) == [(int(s + 0.0005), t) for s, t in pairs(result)]
    assert render(written, "youtube") == (text, written)


def test_the_text_only_call_logs_what_it_changed(caplog):
    write_chapters(chapters((0, "a <b>"), (20, "B"), (40, "C")), "youtube")
    assert "Replaced < and >" in caplog.text


def test_a_list_too_long_for_a_description_is_whole_and_warned_about():
    text, written = render(chapters(*((n * 20, "é" * 30) for n in range(100))), "youtube")
    assert len(text.splitlines()) == 100
    assert "5,000" in written.warnings[0]


def test_an_offset_moves_every_time():
    moved = shift(with_duration(chapters((0, "A"), (60.1, "B")), 100), 12.2)
    assert pairs(moved) == [(12.2, "A"), (72.3, "B")]
    assert (moved.duration, moved.chapters[-1].end, moved.warnings) == (112.2, 112.2, ())


def test_a_negative_offset_names_what_it_drops():
    moved = shift(chapters((0, "Ad"), (30, "A"), (90, "B")), -40)
    assert pairs(moved) == [(0, "A"), (50, "B")]
    assert '"Ad" at 00:00' in moved.warnings[0]


@pytest.mark.parametrize("offset", [-100, -500, 48 * 3600])
def test_an_offset_that_leaves_the_recording_is_refused(offset):
    with pytest.raises(InputError, match="offset"):
        shift(chapters((0, "A"), (60, "B"), duration=100), offset)


def test_a_duration_before_the_last_start_is_refused():
    with pytest.raises(InputError, match='"B" at 01:00'):
        with_duration(chapters((0, "A"), (60, "B")), 60)
