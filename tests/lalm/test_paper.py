import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from chaptr.core.errors import InputError
from chaptr.lalm.decoders import decode_runs, decode_votes
from chaptr.lalm.drafts import read_title
from chaptr.lalm.manner import FILE_NAME, Manner, native_manner
from chaptr.lalm.markers import GIGACHAT_LAYOUT, MOSS_LAYOUT, MarkerLayout
from chaptr.lalm.replies import Verdict, parse_reply, render_reply
from chaptr.lalm.windows import Window, cut, slide


@pytest.mark.parametrize(
    ("duration", "expected"),
    [(7, [(0, 7)]), (60, [(0, 60)]), (100.5, [(0, 60), (20, 80), (40, 100), (60, 100.5)])],
)
def test_windows_include_the_tail(duration, expected):
    assert slide(duration) == expected


@given(st.lists(st.tuples(st.integers(0, 50), st.integers(1, 20))), st.integers(1, 9))
def test_cutting_a_stream_equals_slicing_the_whole(spans, blocks):
    audio = np.arange(4000, dtype=np.float32)
    spans = sorted((100 * first, 100 * (first + length)) for first, length in spans)
    windows = [Window(first / 16000, stop / 16000) for first, stop in spans]
    clips = [clip.tolist() for clip in cut(np.array_split(audio, blocks), windows)]
    assert clips == [audio[first:stop].tolist() for first, stop in spans]


def test_runs_become_their_midpoints():
    said = [{"+": True, "-": False, "?": None}[sign] for sign in "+--+++-++?+"]
    assert decode_runs(list(zip(slide(255), map(Verdict, said), strict=True))) == [
        30,
        110,
        180,
        227.5,
    ]


def test_only_runs_under_20_s_apart_merge_by_their_median():
    judgments = []
    for start in (0, 6, 24, 44):
        judgments += [(Window(start, start + 60), Verdict(said)) for said in (True, False)]
    assert decode_runs(judgments) == [36, 74]


def test_votes_cluster_at_10_s():
    verdicts = [(True, 50), (True, 31), (True, 21), (True, 11.5), (False, 5), (True, None)]
    judgments = [(w, Verdict(*verdict)) for w, verdict in zip(slide(160), verdicts, strict=True)]
    assert decode_votes(judgments) == [51, 71.5]


@pytest.mark.parametrize(
    ("reply", "boundary", "time"),
    [
        ("<think>(B)? Wait.</think>\n<answer>A</answer><time>31.5</time>", True, 31.5),
        ("so <answer>A</answer> maybe</think></think><answer> b </answer>", False, None),
        ("<think>Hmm.\n<answer>(A) Yes</answer> <time>0:42 s</time>", True, 42),
        ("<answer>A</answer><time>75</time>", True, None),
        ("<answer>A</answer><time>-5</time>", True, None),
        ("<answer>A</answer><time>20-30</time>", True, None),
        ("<answer>B</answer><time>30</time>", False, None),
        ("A", True, None),
        ("**B**", False, None),
        ("(B) No, the whole clip belongs to one chapter.", False, None),
        ("Yes, the topic changes at 28 seconds.", True, 28),
        ("A speaker goes on about bread. The answer is B.", False, None),
        ("The music stops [12.40]. Answer: A", True, 12.4),
        ("<think>The answer is A, or <answer>A</answer>? Let me", None, None),
        ("<answer>A</answer><answer>B</answer>", None, None),
        ("<answer>A or B</answer>", None, None),
        ("<answer>C</answer>", None, None),
        ("A man talks about bread.", None, None),
        ("No one speaks in this clip.", None, None),
        ("It could be (A) or (B).", None, None),
        ("It is not (A).", None, None),
        ("Yes, but the answer is B.", None, None),
        ("", None, None),
    ],
)
def test_only_an_unambiguous_reply_counts(reply, boundary, time):
    verdict = parse_reply(reply, 60)
    assert (verdict.boundary, verdict.time) == (boundary, time)


@given(st.booleans(), st.integers(0, 600), st.from_regex(r"\w([\w (),.]*\w)?", fullmatch=True))
def test_a_training_target_reads_back(boundary, tenths, reasoning):
    verdict = Verdict(boundary, tenths / 10 if boundary else None, reasoning)
    assert parse_reply(render_reply(verdict), 60) == verdict


PIECES = [
    "<think>",
    "</think>",
    "<answer>",
    "</answer>",
    "<time>",
    "</time>",
    "A",
    "(B)",
    "1:",
    "9",
]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=4)))
def test_any_reply_is_read_without_failing(pieces):
    verdict, title = parse_reply("".join(pieces), 60), read_title("".join(pieces))
    assert verdict.time is None or (verdict.boundary and 0 <= verdict.time <= 60)
    assert title is None or (title.strip() and title.isprintable())


@pytest.mark.parametrize(
    "reply",
    ['"Baking bread."', "<think>x</think>\n**Title:** Baking bread\nWhy", "Here:\nBaking bread"],
)
def test_a_title_loses_its_wrapping(reply):
    assert read_title(reply) == "Baking bread"


def test_each_model_gets_its_own_markers():
    assert MOSS_LAYOUT.markers(74, 12.5) == [(25, "2"), (50, "4")]
    assert GIGACHAT_LAYOUT.markers(400, 6.25) == [
        (0, "00:00:00"),
        (375, "00:01:00"),
        (400, "00:01:04"),
    ]
    assert MarkerLayout(60, closing=True).markers(375, 6.25) == [(375, "00:01:00")]
    assert MarkerLayout().markers(400, 25) == []
    spellings = ["hh:mm:ss", "m:0", "m:", "m", "seconds"]
    spelled = [MarkerLayout(60, spelling).spell(3720) for spelling in spellings]
    assert spelled == ["01:02:00", "62:0", "62:", "62", "3720"]
    with pytest.raises(InputError, match="whole minutes"):
        MarkerLayout(7, "m")


def test_only_the_models_own_name_says_whether_it_thinks():
    names = [
        "/home/instructor/moss",
        "/x/my-instruct/MOSS-Thinking",
        "MOSS-4B-Instruct/snapshots/1",
    ]
    assert [native_manner("moss_audio", name).thinks for name in names] == [True, True, False]


def test_a_manner_is_saved_and_a_damaged_one_is_named(tmp_path):
    manner = native_manner("", "ai-sage/GigaChat3.1-Audio-10B-A1.8B")
    assert Manner.load(tmp_path) is None
    manner.save(tmp_path)
    assert Manner.load(tmp_path) == manner
    text = (tmp_path / FILE_NAME).read_text()
    for old, new in [
        ('"version": 1', '"version": 2'),
        ("7200.0", '"long"'),
        ("{", "["),
        ("spelling", "x"),
        ("hh:", ""),
    ]:
        (tmp_path / FILE_NAME).write_text(text.replace(old, new))
        with pytest.raises(InputError, match=FILE_NAME):
            Manner.load(tmp_path)
