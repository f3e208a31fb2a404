import os
import random
import shutil
import struct
import subprocess
import sys
import tracemalloc
from pathlib import Path

import mutagen
import numpy as np
import psutil
import pytest
from mutagen import id3
from support.media import PICTURE, TONE, ffmpeg, generate
from support.website import website

from chaptr.core.cache import Cache
from chaptr.core.errors import ChaptrError, InputError
from chaptr.core.wav import SAMPLE_RATE
from chaptr.media import recording as recording_module
from chaptr.media.recording import open_recording

WAVE = "0.5*sin(2*PI*440*t)"
NOISE = "anoisesrc=seed=1:sample_rate=16000:amplitude=0.3"
BEEP_AT_2 = f"aevalsrc='{WAVE}*gte(t,2)':s=16000"


def decode(path, track=None):
    recording = open_recording(path, track)
    return np.concatenate(list(recording.blocks())), recording.warnings


def level(samples, hertz):
    wave = np.exp(2j * np.pi * hertz * np.arange(len(samples)) / SAMPLE_RATE)
    return 2 * abs(samples @ wave) / len(samples)


def onset(samples):
    return np.argmax(np.abs(samples) > 0.1) / SAMPLE_RATE


def ffmpeg_children():
    return [child for child in psutil.Process().children() if child.name() == "ffmpeg"]


@pytest.fixture(scope="module")
def long_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("long") / "hour.flac"
    return generate(path, "anullsrc=r=16000:cl=mono", seconds=3600, options="-frame_size 32768")


@pytest.mark.parametrize(
    ("channels", "rate"),
    [
        (WAVE, 8000),
        (f"{WAVE}|{WAVE}", 192000),
        (f"0|{WAVE}", 44100),
        (f"{WAVE}|-{WAVE}", 48000),
        (f"0|0|{WAVE}|0|0|0", 48000),
        (f"0|0|0|{WAVE}|0|0", 48000),
    ],
    ids=["8k", "192k", "silent", "inverted", "centre", "fourth-microphone"],
)
def test_any_rate_and_wiring_keeps_the_sound(tmp_path, channels, rate):
    samples, warnings = decode(
        generate(tmp_path / "a.wav", f"aevalsrc={channels}:s={rate}", seconds=1)
    )
    assert len(samples) == pytest.approx(SAMPLE_RATE, abs=20)
    assert samples.dtype == np.float32
    assert level(samples, 440) > 0.24
    assert not warnings


def test_tracks_are_mixed_with_notice_unless_one_is_picked(tmp_path, caplog):
    path = generate(tmp_path / "game.mkv", TONE, "sine=1000", options="-c:a flac")
    with caplog.at_level("INFO"):
        mixed, _ = decode(path)
    assert level(mixed, 440) > 0.1 and level(mixed, 1000) > 0.1
    assert "tracks 1, 2 of 2; --track" in caplog.text
    second, _ = decode(path, track=2)
    assert level(second, 440) < 0.01 and level(second, 1000) > 0.1
    assert len({open_recording(path, track).identity for track in (None, 1, 2)}) == 3
    with pytest.raises(InputError, match="highest --track is 2"):
        open_recording(path, 3)


@pytest.mark.parametrize("name", ["a.ts", "a.mkv", "a.mp4", "a.opus"])
def test_times_count_from_the_first_frame(tmp_path, name):
    path = generate(tmp_path / name, BEEP_AT_2, seconds=4, options="-output_ts_offset 100")
    samples, warnings = decode(path)
    assert onset(samples) == pytest.approx(2, abs=0.1)
    assert onset(open_recording(path).read(1.5, 3)) == pytest.approx(0.5, abs=0.1)
    assert not warnings


def test_audio_that_starts_late_or_has_a_hole_stays_on_the_video_clock(tmp_path):
    shift = "-af asetpts=PTS+(3+2*gte(T\\,1))/TB -c:a pcm_s16le -c:v mpeg4"
    path = generate(tmp_path / "late.mkv", PICTURE, BEEP_AT_2, seconds=4, options=shift)
    assert onset(decode(path)[0]) == pytest.approx(7, abs=0.1)
    assert onset(open_recording(path).read(1, 8)) == pytest.approx(6, abs=0.1)


def test_a_hole_of_hours_is_filled_in_little_memory(tmp_path):
    shift = "-af asetpts=PTS+7200*gte(T\\,1)/TB -c:a pcm_s16le"
    path = generate(tmp_path / "paused.mka", "sine=r=8000", seconds=10, options=shift)
    samples = peak = 0
    for number, block in enumerate(open_recording(path).blocks()):
        samples += len(block)
        if number == 100:
            peak = ffmpeg_children()[0].memory_info().rss
    assert samples / SAMPLE_RATE == pytest.approx(7210, abs=0.2)
    assert 0 < peak < 200e6


def test_vbr_without_a_header_takes_its_length_from_the_samples(tmp_path):
    source = "aevalsrc='(random(0)-0.5)*gte(t,10)':s=22050"
    path = generate(tmp_path / "vbr.mp3", source, seconds=20, options="-q:a 2 -write_xing 0")
    recording = open_recording(path)
    assert recording.header.duration > 30
    assert recording.estimated_duration == pytest.approx(20, abs=0.2)
    assert sum(map(len, recording.blocks())) / SAMPLE_RATE == pytest.approx(20, abs=0.2)
    assert "players may miss the chapter marks" in recording.warnings[0]
    assert onset(recording.read(9, 12)) == pytest.approx(1, abs=0.1)


@pytest.mark.parametrize("kind", ["opus", "ts"])
def test_parts_with_their_own_clocks_play_one_after_the_other(tmp_path, kind):
    parts = [generate(tmp_path / f"{n}.{kind}", BEEP_AT_2, seconds=n).read_bytes() for n in (2, 4)]
    (tmp_path / "joined").write_bytes(b"".join(parts))
    samples, warnings = decode(tmp_path / "joined")
    assert onset(samples) == pytest.approx(4, abs=0.2) and not warnings
    assert onset(open_recording(tmp_path / "joined").read(3, 5)) == pytest.approx(1, abs=0.2)


def test_a_cover_between_joined_mp3s_is_not_damage(tmp_path):
    path = generate(tmp_path / "a.mp3")
    tag = id3.ID3(path)
    tag.add(id3.APIC(0, "image/jpeg", 3, "", random.Random(1).randbytes(20_000)))
    tag.save(v1=2)
    path.write_bytes(path.read_bytes() * 2)
    samples, warnings = decode(path)
    assert len(samples) / SAMPLE_RATE == pytest.approx(6, abs=0.3)
    assert not any("damaged" in warning for warning in warnings)


def test_joined_mp3s_of_different_rates_are_whole(tmp_path):
    parts = [
        generate(tmp_path / f"{rate}.mp3", f"sine=r={rate}", options="-b:a 64k")
        for rate in (44100, 48000)
    ]
    (tmp_path / "joined.mp3").write_bytes(b"".join(part.read_bytes() for part in parts))
    samples, warnings = decode(tmp_path / "joined.mp3")
    assert len(samples) / SAMPLE_RATE == pytest.approx(6, abs=0.2)
    assert not warnings


@pytest.mark.parametrize(
    "recipe",
    [
        *("mp3", "wav", "aiff", "w64", "flac", "opus", "ogg", "mka", "aac", "ts", "avi", "wma"),
        "m4a -movflags faststart",
        "mp3 -write_xing 0",
        "flv -ar 22050",
    ],
)
def test_a_truncated_file_is_not_taken_for_whole(tmp_path, recipe):
    kind, _, options = recipe.partition(" ")
    path = generate(tmp_path / f"a.{kind}", NOISE, seconds=8, options=options)
    assert decode(path)[1] == ()
    os.truncate(path, path.stat().st_size * 2 // 3)
    assert "truncated or damaged" in decode(path)[1][0]


@pytest.mark.parametrize("kind", ["mp3", "flac", "ogg", "m4a"])
def test_a_damaged_stretch_is_reported(tmp_path, kind):
    path = generate(tmp_path / f"a.{kind}", NOISE, seconds=10)
    data = bytearray(path.read_bytes())
    fifth = len(data) // 5
    data[2 * fifth : 3 * fifth] = bytes(fifth)
    path.write_bytes(data)
    assert "truncated or damaged" in decode(path)[1][0]


def test_a_truncated_file_and_its_repair_are_not_one_recording_to_the_cache(tmp_path):
    path = generate(tmp_path / "cut.mka", NOISE, seconds=8, options="-c:a flac")
    os.truncate(path, path.stat().st_size * 2 // 3)
    ffmpeg("-i", path, "-c", "copy", tmp_path / "repaired.mka")
    assert open_recording(path).identity != open_recording(tmp_path / "repaired.mka").identity


@pytest.mark.parametrize("rf64", ["never", "always"])
def test_a_wav_written_to_a_pipe_is_whole(tmp_path, rf64):
    path = tmp_path / "piped.wav"
    path.write_bytes(ffmpeg("-f", "lavfi", "-t", 2, "-i", TONE, "-rf64", rf64, "-f", "wav", "-"))
    samples, warnings = decode(path)
    assert (len(samples), warnings) == (2 * SAMPLE_RATE, ())


@pytest.mark.parametrize(
    ("stated", "trailer"),
    [(0, b""), (32_000, b""), (96_044, b""), (96_000, b"iXML" + struct.pack("<I", 40_000))],
    ids=["zero", "stale", "counts-its-header", "right-before-a-large-chunk"],
)
def test_a_wav_is_read_whole_whatever_size_it_states(tmp_path, stated, trailer):
    audio = ffmpeg("-f", "lavfi", "-t", 3, "-i", TONE, "-f", "s16le", "-")
    layout = struct.pack("<IHHIIHH", 16, 1, 1, SAMPLE_RATE, 2 * SAMPLE_RATE, 2, 16)
    header = b"RIFF%bWAVEfmt %bdata%b" % (
        struct.pack("<I", stated + 36),
        layout,
        struct.pack("<I", stated),
    )
    (tmp_path / "a.wav").write_bytes(header + audio + (trailer and trailer + b"x" * 40_000))
    samples, warnings = decode(tmp_path / "a.wav")
    assert (len(samples), warnings) == (3 * SAMPLE_RATE, ())


def test_a_malformed_tag_is_not_damage(shared):
    assert decode(shared / "media/speech/cavendish-preface.mp3")[1] == ()


def test_odd_names_and_wrong_extensions(tmp_path, monkeypatch):
    original = generate(tmp_path / "plain.flac", seconds=1)
    monkeypatch.chdir(tmp_path)
    identity = open_recording(original).identity
    not_unicode = [os.fsdecode(b"caf\xe9")] if sys.platform == "linux" else []
    for name in ["-i", "a:\nb.mp3", "pipe:0", "100%d 日本語 'x'.wav", "concat:a|b", *not_unicode]:
        shutil.copy(original, name)
        recording = open_recording(Path(name))
        assert recording.identity == identity
    assert level(recording.read(0, 1), 440) > 0.1


@pytest.mark.parametrize(
    "playlist",
    [
        "#EXTM3U\n#EXT-X-TARGETDURATION:3\n#EXTINF:3,\n{url}/secret.mp3\n#EXT-X-ENDLIST\n",
        "#EXTM3U\n#EXT-X-TARGETDURATION:3\n#EXTINF:3,\nsecret.mp3\n#EXT-X-ENDLIST\n",
        "ffconcat version 1.0\nfile secret.mp3\n",
    ],
)
def test_a_playlist_posing_as_media_opens_nothing(tmp_path, playlist):
    secret = generate(tmp_path / "secret.mp3")
    with website({"/secret.mp3": secret.read_bytes()}) as site:
        (tmp_path / "episode").write_text(playlist.format(url=site.url))
        with pytest.raises(InputError, match=r"list of other files|not audio or video"):
            open_recording(tmp_path / "episode")
    assert not site.requests


def test_unusable_files_name_the_cause(tmp_path):
    (tmp_path / "empty.mp3").touch()
    (tmp_path / "junk.mp3").write_bytes(b"\x01junk" * 500)
    generate(tmp_path / "mute.mp4", PICTURE)
    bought = generate(tmp_path / "bought.m4a")
    bought.write_bytes(bought.read_bytes().replace(b"mp4a", b"drms"))
    causes = {
        "missing.mp3": "does not exist",
        "empty.mp3": "is empty",
        "junk.mp3": "not audio or video|cannot decode",
        "mute.mp4": "has no audio",
        "bought.m4a": "copy-protected",
        ".": "is a folder",
    }
    for name, cause in causes.items():
        with pytest.raises(InputError, match=cause):
            open_recording(tmp_path / name)


def test_missing_ffmpeg_says_how_to_get_it(tmp_path, monkeypatch):
    path = generate(tmp_path / "a.wav")
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(ChaptrError, match="not found; install"):
        open_recording(path)


def test_over_48_hours_is_refused_before_decoding(tmp_path):
    path = generate(tmp_path / "long.wav", "anullsrc=r=1:cl=mono", seconds=49 * 3600)
    with pytest.raises(InputError, match="48 hours"):
        open_recording(path)


def test_a_long_mp3_without_a_header_is_refused_before_it_is_hashed(tmp_path, monkeypatch):
    path = generate(tmp_path / "a.mp3", options="-write_xing 0")
    monkeypatch.setattr(recording_module, "MAX_AUDIO_SECONDS", 2)
    monkeypatch.delattr(recording_module, "scan")
    with pytest.raises(InputError, match="longer than the limit"):
        open_recording(path)


def test_a_short_file_on_a_late_clock_is_not_over_the_limit(tmp_path):
    path = generate(tmp_path / "a.mkv", options=f"-output_ts_offset {49 * 3600}")
    assert open_recording(path).estimated_duration == pytest.approx(3, abs=0.2)


def test_the_limit_also_holds_when_the_header_lies(long_file, monkeypatch):
    recording = open_recording(long_file)
    monkeypatch.setattr(recording_module, "MAX_AUDIO_SECONDS", 60)
    with pytest.raises(InputError, match="longer than the limit"):
        list(recording.blocks())


def test_identity_survives_retagging_but_not_editing(tmp_path):
    path = generate(tmp_path / "a.mp3")
    identity = open_recording(path, cache=Cache()).identity
    tags = mutagen.File(path, easy=True)
    tags["title"] = "New"
    tags.save()
    retagged = open_recording(path, cache=Cache())
    assert (retagged.identity, retagged.header.title) == (identity, "New")
    assert open_recording(generate(path, "sine=500"), cache=Cache()).identity != identity


def test_a_known_file_starts_no_process(tmp_path, monkeypatch):
    path = generate(tmp_path / "a.opus")
    first = open_recording(path, cache=Cache())
    monkeypatch.delattr(subprocess, "Popen")
    again = open_recording(path, cache=Cache())
    assert (again.identity, again.tracks) == (first.identity, first.tracks)


def test_memory_does_not_grow_with_length(long_file):
    recording = open_recording(long_file)
    tracemalloc.start()
    samples = sum(map(len, recording.blocks()))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert samples == 3600 * SAMPLE_RATE
    assert peak < 50e6  # The whole would take 230 MB.


def test_an_abandoned_pass_leaves_no_child(long_file):
    recording = open_recording(long_file)
    blocks = recording.blocks()
    next(blocks)
    assert ffmpeg_children()
    recording.close()
    assert not ffmpeg_children()


@pytest.mark.parametrize("stop", ["kill", "terminate"])
def test_a_dying_ffmpeg_is_an_error_and_not_a_short_recording(long_file, stop):
    blocks = open_recording(long_file).blocks()
    next(blocks)
    getattr(ffmpeg_children()[0], stop)()
    with pytest.raises(ChaptrError, match="stopped before it finished"):
        list(blocks)
