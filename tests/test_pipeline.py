import subprocess
import sys

import pytest
from support.episodes import spoken, write_audio, write_programme, write_srt
from support.sounds import music, silence

import chaptr
from chaptr import Options


def starts_of(result):
    return [chapter.start for chapter in result.chapters]


def test_speech_becomes_chapters_that_youtube_accepts(tmp_path):
    path = tmp_path / "show.wav"
    starts = write_programme(path)
    result = chaptr.make_chapters(path, Options(count=3))
    assert starts_of(result) == pytest.approx(starts, abs=6)
    assert not [problem for problem in chaptr.check(result) if problem.rejects]
    assert "saturn" in result.chapters[1].title.lower()
    assert result.chapters[-1].end == result.duration

    # The same audio under another name and tag needs no model, and so no torch.
    copy = tmp_path / "copy.wav"
    subprocess.run(["ffmpeg", "-i", path, "-c", "copy", "-metadata", "artist=A", copy], check=True)
    script = (
        "import sys, chaptr; result = chaptr.make_chapters(sys.argv[1], chaptr.Options(count=3));"
        "print(chaptr.write_chapters(result), 'torch' in sys.modules, sep='')"
    )
    again = subprocess.run([sys.executable, "-c", script, copy], capture_output=True, text=True)
    assert again.stdout == chaptr.write_chapters(result) + "False\n"


def test_a_transcript_is_cut_at_its_topics_and_kept_chapters_stay(tmp_path):
    starts = write_srt(tmp_path / "show.srt")
    keep = tmp_path / "keep.txt"
    keep.write_text("0:00 Our own opening\n0:52 A title that is far longer than we would write\n")
    result = chaptr.make_chapters(tmp_path / "show.srt", Options(keep=keep))
    assert starts_of(result) == pytest.approx([0, 52, starts[2]], abs=5)
    assert result.chapters[1].title == "A title that is far longer than we would write"


def test_given_starts_get_new_titles(tmp_path):
    write_srt(tmp_path / "show.srt")
    (tmp_path / "at.txt").write_text("0:00\n0:50 Old\n1:35\n")
    result = chaptr.make_chapters(tmp_path / "show.srt", Options(at=tmp_path / "at.txt"))
    assert starts_of(result) == [0, 50, 95]
    assert "saturn" in result.chapters[1].title.lower()


def test_a_line_left_out_of_the_given_chapters_is_reported(tmp_path):
    write_srt(tmp_path / "show.srt")
    keep = tmp_path / "keep.txt"
    keep.write_text("0:00 Bread\nThe planets come at 0:50, I think\n1:35 Bicycles\n")
    [warning] = chaptr.make_chapters(tmp_path / "show.srt", Options(keep=keep, count=2)).warnings
    assert "keep.txt: Left out the time on line 2" in warning


def test_an_album_gets_numbered_tracks(tmp_path):
    starts = write_audio(tmp_path / "album.wav", *(music(100, seed) for seed in (1, 2, 3)))
    result = chaptr.make_chapters(tmp_path / "album.wav")
    assert starts_of(result) == pytest.approx(starts, abs=3)
    assert [chapter.title for chapter in result.chapters] == ["Track 1", "Track 2", "Track 3"]


@pytest.mark.parametrize("samples", [silence(0.2), silence(200), spoken("Hello there.")])
def test_too_little_for_three_chapters_gives_one_and_says_so(tmp_path, samples):
    write_audio(tmp_path / "a.wav", samples)
    result = chaptr.make_chapters(tmp_path / "a.wav")
    assert starts_of(result) == [0]
    assert result.chapters[0].title
    assert "3 chapters" in result.warnings[0]
