import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from chaptr.lalm.spans import Span, parse_spans, render_spans, with_title


def times(reply, duration=600):
    return [(span.start, span.end) for span in parse_spans(reply, duration).spans]


@pytest.mark.parametrize(
    "reply",
    [
        "00:01:05 - 00:01:30",
        "It happens from 1:05 to 1:30.",
        "The applause is between 01:05 and 01:30",
        "[00:01:05–00:01:30] applause",
        "1. **01:05 - 01:30**: applause",
        "00:01:05,000 --> 00:01:30,000",
        "65.0s - 90.0s",
        "From 65 to 90 seconds.",
        "[65, 90]",
        "[65.00]And then they clapped.[90.00]",
        "65-90: applause",
        "00:01:30 - 00:01:05",
    ],
)
def test_spellings_of_an_interval(reply):
    timed = parse_spans(reply, 600)
    assert [(span.start, span.end) for span in timed.spans] == [(65, 90)]
    assert not timed.warnings


def test_spans_are_ordered_and_kept_inside():
    timed = parse_spans("09:00 - 12:00\n00:10 - 00:20 and 01:00 - 01:05\n11:00 - 11:30", 600)
    assert timed.spans == (Span(10, 20), Span(60, 65), Span(540, 600))
    assert "past the end" in timed.warnings[0]


@pytest.mark.parametrize(
    "reply",
    [
        "Around the middle.",
        "It takes 3 to 5 people.",
        "00:75:00 - 00:76:00",
        "00:01:xx - 00:02:00",
        "00:01:00 - 00:0",
        "hh:mm:ss - hh:mm:ss",
        "",
    ],
)
def test_an_unreadable_time_is_reported_and_not_guessed(reply):
    timed = parse_spans(reply, 600)
    assert not timed.spans
    assert timed.warnings


@pytest.mark.parametrize("reply", ["none", "None.", "There isn't any applause."])
def test_a_refusal_is_no_match_and_no_warning(reply):
    timed = parse_spans(reply, 600)
    assert (timed.spans, timed.warnings) == ((), ())


def test_numbers_in_a_summary_are_not_times():
    reply = "00:00 - 02:00 Sales: 2019-2020 took 3 to 5 people.\nThe call was at 9:30 that day."
    assert times(reply) == [(0, 120)]


@pytest.mark.parametrize(
    "reply",
    [
        "00:00 - 02:00 Bees: They dance.",
        "- **00:00 - 02:00 Bees**: They dance.",
        "### [00:00 - 02:00] Bees\nThey dance.",
        "00:00-02:00 — Bees — They dance.",
    ],
)
def test_titles_come_off_the_text(reply):
    (span,) = parse_spans(reply, 600).spans
    assert with_title(span) == Span(0, 120, "They dance.", "Bees")


@given(
    st.lists(st.tuples(st.integers(0, 7000), st.integers(1, 200)), max_size=5),
    st.sampled_from(["clock", "seconds"]),
)
def test_a_rendered_reply_reads_back(pairs, style):
    spans = [Span(start, start + length, "They talk.", "Bees") for start, length in sorted(pairs)]
    timed = parse_spans(render_spans(spans, style), 7200)
    assert [with_title(span) for span in timed.spans] == spans
    assert not timed.warnings


@given(
    st.lists(st.sampled_from([*"0123456789:-[].,s \n", " to ", "00:", "word", "٣"])).map("".join)
)
def test_any_reply_gives_ordered_spans_inside_the_recording(reply):
    found = times(reply, 100)
    assert found == sorted(found)
    assert all(0 <= start <= end <= 100 for start, end in found)


def test_a_model_that_repeats_itself_is_read_in_linear_time():
    began = time.process_time()
    assert not times("[1]" + "word " * 20_000)
    assert time.process_time() - began < 5
