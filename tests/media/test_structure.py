"""The readers that look at a file's bytes without ffmpeg."""

import random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from mutagen.apev2 import APEv2
from support.media import generate

from chaptr.media import sizes
from chaptr.media.mpeg import count_frames


@pytest.fixture(scope="module")
def frames(tmp_path_factory):
    """Three seconds in frames of 192 bytes, and nothing else."""
    options = "-ar 48000 -b:a 64k -write_xing 0 -id3v2_version 0"
    return generate(tmp_path_factory.mktemp("frames") / "a.mp3", options=options).read_bytes()


def counted(folder, data):
    (folder / "a.mp3").write_bytes(data)
    return count_frames(folder / "a.mp3")


@pytest.mark.parametrize("recipe", ["mp3 -ar 8000", "mp3 -ar 22050", "mp3 -q:a 0 -ar 44100", "mp2"])
def test_frames_add_up_to_the_length(tmp_path, recipe):
    kind, _, options = recipe.partition(" ")
    found = count_frames(generate(tmp_path / f"a.{kind}", options=options))
    assert found.seconds == pytest.approx(3.1, abs=0.15)
    assert not found.has_holes and not found.is_cut


def test_a_cut_anywhere_inside_a_frame_shows(frames, tmp_path):
    cuts = [counted(tmp_path, frames[: 192 + kept]).is_cut for kept in range(193)]
    assert cuts == [False, *[True] * 191, False]


def test_tags_and_splices_are_not_holes_but_a_lost_block_is(frames, tmp_path):
    whole = counted(tmp_path, frames)
    noise = random.Random(1).randbytes(40_000)
    tag = APEv2()
    tag["Cover Art (Front)"] = noise
    tag.save(tmp_path / "a.mp3")
    assert count_frames(tmp_path / "a.mp3") == whole
    assert not counted(tmp_path, frames[:1000] + frames[3000:]).has_holes
    assert counted(tmp_path, frames[:4096] + noise[:4096] + frames[8192:]).has_holes
    assert counted(tmp_path, frames + bytes(40_000)).has_holes


def test_any_bytes_get_an_answer(tmp_path):
    words = [b"RIFF", b"RF64", b"data", b"OggS\0", b"ID3\3\0", b"APETAGEX", b"\xff\xfb\x90"]

    @given(st.lists(st.sampled_from(words) | st.binary(max_size=12)))
    def answered(parts):
        assert counted(tmp_path, b"".join(parts)).seconds >= 0
        assert sizes.wav_outruns_its_header(tmp_path / "a.mp3") in (True, False)
        for container in ("wav", "w64", "asf", "flv", "mpegts", "ogg"):
            assert sizes.ends_abruptly(tmp_path / "a.mp3", container) in (True, False)

    answered()
