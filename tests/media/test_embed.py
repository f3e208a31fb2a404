import errno
import os
import re
import shutil
import struct
import subprocess
from base64 import b64encode
from contextlib import nullcontext

import mutagen
import pytest
from hypothesis import given
from hypothesis import strategies as st
from mutagen import id3
from mutagen.flac import FLAC, CueSheet, CueSheetTrack, CueSheetTrackIndex, Picture
from mutagen.mp4 import MP4, MP4Cover
from support.chapter_lists import chapters
from support.media import PICTURE, TONE, ffmpeg, ffprobe, generate, probed_chapters, stream_hashes

from chaptr.core import progress
from chaptr.core.chapters import Chapter, Result
from chaptr.core.errors import ChaptrError, InputError
from chaptr.core.times import parse_time
from chaptr.media.chapters import read_any_chapters
from chaptr.media.containers import boxes, marks, matroska, mp4, vorbis
from chaptr.media.embed import check_embeddable, embed_chapters

AWKWARD = [(0, "AC\\DC"), (1.5, "C#; a=b 爱😊"), (10.6, "end\\"), (11, "<b>&amp;")]
SHORTER = [(0, "One"), (4, "Two")]
KEY = "0" * 32
VIDEO = "-c:v mpeg4 -c:a aac"
RECIPES = {
    "a.mp3": "-id3v2_version 3",
    "a.m4a": "",
    "a.m4b": "-movflags faststart",
    "a.opus": "",
    "a.ogg": "",
    "a.flac": "",
    "v.mp4": f"{VIDEO} -movflags faststart",
    "v.mov": VIDEO,
    "v.mkv": VIDEO,
    "v.webm": "-c:v libvpx",
    "fragmented.mp4": f"{VIDEO} -movflags frag_keyframe+empty_moov",
    "live.webm": "-c:v libvpx -live 1",
}


def numbered(count):
    return [(number / 100, f"Part {number}") for number in range(count)]


@pytest.fixture(scope="module")
def originals(tmp_path_factory):
    folder = tmp_path_factory.mktemp("originals")
    cover = generate(folder / "cover.png", PICTURE, options="-frames:v 1").read_bytes()
    for name, options in RECIPES.items():
        sources = [TONE] if name.startswith("a.") else [PICTURE, TONE]
        options += " -metadata title=Episode -metadata artist=Host"
        decorate(generate(folder / name, *sources, seconds=12, options=options), cover)
    return folder


def decorate(path, cover):
    """Add a cover, and the tags that a stream copy would lose."""
    file = mutagen.File(path)
    if path.suffix == ".mp3":
        file.tags.add(id3.APIC(0, "image/png", 3, "", cover))
        file.tags.add(id3.USLT(1, "eng", "", "Lyrics"))
        file.tags.add(id3.POPM("someone", 200, 3))
        file.tags.add(id3.GEOB(0, "text/plain", "a", "b", b"\xff\xfe"))
        file.save(v2_version=3)
    elif path.suffix in (".m4a", ".m4b", ".mp4"):
        file.update({"covr": [MP4Cover(cover, 14)], "©lyr": "Lyrics", "----:org.a:B": [b"Custom"]})
        file.save()
    elif path.suffix in (".opus", ".ogg", ".flac"):
        picture = Picture()
        picture.data, picture.mime, picture.type = cover, "image/png", 3
        file["METADATA_BLOCK_PICTURE"] = b64encode(picture.write()).decode()
        file["LYRICS"] = "Lyrics"
        file.save()


@pytest.fixture
def copy(originals, tmp_path):
    return lambda name: shutil.copy(originals / name, tmp_path / name)


def other_tags(path):
    file = mutagen.File(path) if path.suffix not in (".mkv", ".webm") else None
    if file is None:
        tags = ffprobe(path)["format"]["tags"]
        return {key.lower(): value for key, value in tags.items()}
    return {k: v for k, v in (file.tags or {}).items() if not re.match("(?i)chap|ctoc", k)}


def second_reading(path):
    """The chapters according to mutagen or MKVToolNix."""
    if path.suffix in (".mkv", ".webm"):
        if not shutil.which("mkvextract"):
            pytest.skip("MKVToolNix is not installed")
        target = path.with_suffix(".txt")
        subprocess.run(["mkvextract", path, "chapters", "--simple", target], check=True)
        values = [line.partition("=")[2] for line in target.read_text("utf-8-sig").splitlines()]
        return list(zip(map(parse_time, values[::2]), values[1::2], strict=True))
    file = mutagen.File(path)
    if isinstance(file, MP4):
        return [(chapter.start, chapter.title) for chapter in file.chapters]
    if path.suffix == ".mp3":
        return [(f.start_time / 1000, str(f.sub_frames["TIT2"])) for f in file.tags.getall("CHAP")]
    keys = sorted(key for key in file if re.fullmatch(r"chapter\d{3}", key))
    return [(parse_time(file[key][0]), file[f"{key}name"][0]) for key in keys]


def assert_only_chapters_changed(path, original, expected):
    assert probed_chapters(path) == expected
    assert stream_hashes(path) == stream_hashes(original)
    assert other_tags(path) == other_tags(original)
    assert second_reading(path) == expected


@pytest.mark.parametrize("name", RECIPES)
def test_embedding_twice_leaves_the_second_list_and_all_else(copy, originals, name):
    path = copy(name)
    assert embed_chapters(path, chapters(*numbered(12))) == ()
    assert embed_chapters(path, chapters(*AWKWARD), force=True) == ()
    assert [child.name for child in path.parent.iterdir()] == [name]
    assert b"Part 11" not in path.read_bytes()
    assert_only_chapters_changed(path, originals / name, AWKWARD)


@pytest.mark.parametrize(
    "name",
    [
        *(f"auphonic.{kind}" for kind in ("m4a", "mp3", "ogg", "opus")),
        "mp3chaps-py.mp3",
        "nero-chapters.m4a",
    ],
)
def test_other_tools_chapters_are_read_and_replaced_only_by_force(shared, tmp_path, name):
    original = shared / "media/chaptered" / name
    path = shutil.copy(original, tmp_path / name)
    result = read_any_chapters(path)
    found = result.chapters
    has_pictures = name in ("auphonic.m4a", "auphonic.mp3")
    assert ["pictures" in warning for warning in result.warnings] == [True] * has_pictures
    assert [(chapter.start, chapter.title) for chapter in found] == probed_chapters(path)
    assert found[1].url == ("https://example.com" if name.startswith("auphonic") else None)
    with pytest.raises(InputError, match="--force"):
        embed_chapters(path, chapters(*SHORTER))
    assert path.read_bytes() == original.read_bytes()
    embed_chapters(path, chapters(*SHORTER), force=True)
    assert_only_chapters_changed(path, original, SHORTER)
    assert not any(chapter.url for chapter in read_any_chapters(path).chapters)
    assert not re.search(b"Chapter URLs|Chapter Image\0", path.read_bytes())
    assert not any(s["disposition"]["timed_thumbnails"] for s in ffprobe(path)["streams"])


@pytest.mark.parametrize("name", ["a.mp3", "a.m4b", "v.mkv", "a.opus"])
def test_embedding_the_same_list_again_changes_no_byte(copy, name):
    path = copy(name)
    embed_chapters(path, chapters(*AWKWARD))
    once = path.read_bytes()
    embed_chapters(path, chapters(*AWKWARD), force=True)
    assert path.read_bytes() == once


def test_mp3_frames_are_in_time_order_under_one_ordered_table(copy):
    path = copy("a.mp3")
    titles = ["ABCD", "ABCDEF", "ABC", "A"] * 3
    embed_chapters(path, chapters(*enumerate(titles)))
    tag = id3.ID3(path)
    ids = [frame.element_id for frame in tag.getall("CHAP")]
    assert [frame.start_time for frame in tag.getall("CHAP")] == list(range(0, 12000, 1000))
    assert ids == sorted(ids)
    assert [(table.flags, table.child_element_ids) for table in tag.getall("CTOC")] == [(3, ids)]
    assert tag.version == (2, 3, 0)


def test_300_chapters_nest_in_mp3_and_skip_nero_in_mp4(copy):
    mp3, m4a, mkv = paths = [copy(name) for name in ("a.mp3", "a.m4a", "v.mkv")]
    for path in paths:
        embed_chapters(path, chapters(*numbered(300)))
        assert probed_chapters(path) == numbered(300)
    tables = {table.element_id: table for table in id3.ID3(mp3).getall("CTOC")}
    (top,) = [table for table in tables.values() if table.flags & id3.CTOCFlags.TOP_LEVEL]
    listed = [id for child in top.child_element_ids for id in tables[child].child_element_ids]
    assert listed == [frame.element_id for frame in id3.ID3(mp3).getall("CHAP")]
    assert MP4(m4a).chapters is None
    assert second_reading(mkv) == numbered(300)


def test_vorbis_comments_hold_a_thousand_chapters_and_no_more(copy):
    path = copy("a.flac")
    with pytest.raises(InputError, match="at most 1,000"):
        embed_chapters(path, chapters(*numbered(1001)))
    embed_chapters(path, chapters(*numbered(1000)))
    assert probed_chapters(path) == numbered(1000)


def test_mp4_gains_a_chapter_at_zero_and_titles_for_the_untitled(copy):
    path = copy("a.m4a")
    warnings = embed_chapters(path, chapters((10, ""), (11, "é" * 200)))
    assert probed_chapters(path) == [(0, "Intro"), (10, "Chapter 1"), (11, "é" * 200)]
    assert second_reading(path)[2] == (11, "é" * 127)
    assert "Added" in warnings[0]


@pytest.mark.parametrize(
    ("name", "link", "image"),
    [("a.mp3", True, True), ("a.ogg", True, True), ("a.m4a", True, False), ("v.mkv", False, False)],
)
def test_links_and_images_survive_or_their_loss_is_reported(copy, name, link, image):
    path = copy(name)
    chapter = Chapter(0, "One", url="https://example.org/爱?a=b", image="https://example.org/a.png")
    warnings = embed_chapters(path, Result((chapter, Chapter(5, "Two"))))
    first, second = read_any_chapters(path).chapters
    assert first.url == ("https://example.org/%E7%88%B1?a=b" if link else None)
    assert first.image == (chapter.image if image else None)
    assert second.url is None
    assert bool(warnings) != image


def id3_frame(name, body, size=None):
    return name + (size or len(body).to_bytes(4)) + b"\0\0" + body


LONG_TEXT = b"\0" + b"x" * 300


@pytest.mark.parametrize(
    ("version", "frames", "byte_for_byte"),
    [
        (3, id3_frame(b"TIT2", LONG_TEXT) + id3_frame(b"COMM", b"\x07junk"), True),
        (4, id3_frame(b"TIT2", LONG_TEXT, b"\0\0\2\x2d") + id3_frame(b"XABC", b"own"), True),
        (4, id3_frame(b"TIT2", LONG_TEXT) + id3_frame(b"TPE1", b"\0Host"), False),
        (2, b"TT2" + len(LONG_TEXT).to_bytes(3) + LONG_TEXT, False),
    ],
    ids=["malformed-frame", "unknown-frame", "itunes-sizes", "v2.2"],
)
def test_odd_id3_tags_keep_their_content(tmp_path, version, frames, byte_for_byte):
    path = generate(tmp_path / "a.mp3", seconds=6, options="-id3v2_version 0")
    rest = path.read_bytes() + b"TAG" + b"Old title".ljust(125, b"\0")
    size = bytes([0, 0, len(frames) >> 7, len(frames) & 0x7F])
    path.write_bytes(b"ID3" + bytes([version, 0, 0]) + size + frames + rest)
    embed_chapters(path, chapters(*SHORTER))
    assert second_reading(path) == SHORTER
    assert ffprobe(path)["format"]["tags"]["title"] == "x" * 300
    assert path.read_bytes().endswith(rest)
    assert frames in path.read_bytes() or not byte_for_byte


def test_subtitles_and_attachments_stay(originals, tmp_path):
    subtitles = tmp_path / "a.srt"
    subtitles.write_text("1\n00:00:01,000 --> 00:00:02,000\nHello\n")
    cover = ["-attach", originals / "cover.png", "-metadata:s:t", "mimetype=image/png"]
    for name, options in (("s.mkv", cover), ("s.mp4", ["-c:s", "mov_text"])):
        source, target = tmp_path / name, tmp_path / f"new-{name}"
        ffmpeg("-i", originals / "v.mkv", "-i", subtitles, "-c", "copy", *options, source)
        embed_chapters(source, chapters(*SHORTER), target)
        assert not ffprobe(source)["chapters"]
        assert_only_chapters_changed(target, source, SHORTER)


@pytest.mark.parametrize("name", ["late.mkv", "late.mp4"])
def test_chapters_follow_a_start_time_that_is_not_zero(tmp_path, name):
    options = "-c:v mpeg4 -c:a alac -output_ts_offset 100"
    path = generate(tmp_path / name, PICTURE, TONE, seconds=6, options=options)
    with pytest.raises(InputError, match="does not start before the end"):
        embed_chapters(path, chapters((0, "One"), (50, "Two")))
    embed_chapters(path, chapters(*SHORTER))
    assert probed_chapters(path)[1] == (104, "Two")
    assert [chapter.start for chapter in read_any_chapters(path).chapters] == [0, 4]


def test_a_full_seek_head_points_to_a_second_one(copy, originals):
    path = copy("v.mkv")
    data = path.read_bytes()
    segment = data.index(bytes.fromhex("18538067")) + 12
    with path.open("r+b") as file:
        blank = list(matroska._elements(file, segment, len(data)))[1]
        assert blank.id == matroska.VOID
        # An empty Attachments element takes the place of the spare room.
        filler = matroska._element(0x1941A469, matroska._void(blank.size - 5))
        assert len(filler) == blank.size
        matroska._put(file, blank.start, filler)
    embed_chapters(path, chapters(*SHORTER))
    assert path.read_bytes().count(bytes.fromhex("114D9B74")) == 3
    assert_only_chapters_changed(path, originals / "v.mkv", SHORTER)


@pytest.mark.skipif(not shutil.which("mkvmerge"), reason="MKVToolNix is not installed")
def test_mkvmerge_chapters_are_replaced_unless_they_are_ordered(originals, tmp_path):
    def merged(ordered):
        (tmp_path / "c.xml").write_text(
            f'<?xml version="1.0"?><Chapters><EditionEntry><EditionFlagOrdered>{ordered}'
            "</EditionFlagOrdered><ChapterAtom><ChapterTimeStart>00:00:00</ChapterTimeStart>"
            "<ChapterTimeEnd>00:00:05</ChapterTimeEnd></ChapterAtom></EditionEntry></Chapters>"
        )
        path = tmp_path / f"{ordered}.mkv"
        inputs = ["--chapters", tmp_path / "c.xml", originals / "v.mkv"]
        subprocess.run(["mkvmerge", "-q", "-o", path, *inputs], check=True)
        return path

    plain, ordered = merged(0), merged(1)
    embed_chapters(plain, chapters(*AWKWARD), tmp_path / "new.mkv", force=True)
    assert_only_chapters_changed(tmp_path / "new.mkv", plain, AWKWARD)
    with pytest.raises(InputError, match="ordered chapters"):
        check_embeddable(ordered, force=True)


def test_vbr_without_a_header_ends_at_its_true_length(tmp_path):
    source = "aevalsrc='(random(0)-0.5)*gte(t,5)':s=22050"
    path = generate(tmp_path / "vbr.mp3", source, seconds=10, options="-q:a 2 -write_xing 0")
    with pytest.raises(InputError, match="does not start before the end"):
        embed_chapters(path, chapters((0, "One"), (12, "Two")))
    assert "players may miss" in embed_chapters(path, chapters(*SHORTER))[0]
    assert id3.ID3(path).getall("CHAP")[-1].end_time == pytest.approx(10_000, abs=200)


def test_refusals_come_before_any_work(copy, tmp_path):
    mp3 = copy("a.mp3")
    (tmp_path / "a.srt").write_text("1\n00:00:01,000 --> 00:00:02,000\nHello\n")
    encryption = f"-encryption_scheme cenc-aes-ctr -encryption_key {KEY} -encryption_kid {KEY}"
    refusals = [
        ((generate(tmp_path / "locked.m4a", options=encryption),), "it is encrypted"),
        (("http://127.0.0.1/a.mp3",), "only in a file"),
        (("-",), "only in a file"),
        ((tmp_path / "a.srt",), "is a transcript"),
        ((generate(tmp_path / "wave.mp3", options="-f wav"),), "WAV, which cannot hold chapters"),
        ((mp3, tmp_path / "b.m4a"), "does not convert"),
        ((mp3, tmp_path / "absent/b.mp3"), "Cannot write in"),
    ]
    for arguments, cause in refusals:
        with pytest.raises(InputError, match=cause):
            check_embeddable(*arguments)


def test_a_list_that_cannot_be_stored_is_refused(copy):
    refusals = [
        (chapters((0, "A"), (13, "B")), "does not start before the end at 00:12"),
        (chapters((1, "A"), (1, "B")), "starts with the chapter before"),
        (chapters(), "no chapters"),
    ]
    for result, cause in refusals:
        with pytest.raises(InputError, match=cause):
            embed_chapters(copy("a.mp3"), result)


def test_an_ogg_cut_from_a_broadcast_has_its_own_length(tmp_path):
    path = generate(tmp_path / "a.opus", seconds=6, options="-output_ts_offset 100")
    assert embed_chapters(path, chapters(*SHORTER)) == ()
    assert read_any_chapters(path).duration == pytest.approx(6, abs=0.1)


def test_permissions_and_symlinks_are_kept(copy, tmp_path):
    path = copy("a.opus")
    path.chmod(0o640)
    link = tmp_path / "link.opus"
    link.symlink_to(path)
    embed_chapters(link, chapters(*SHORTER))
    assert link.is_symlink()
    assert path.stat().st_mode & 0o777 == 0o640
    assert probed_chapters(path) == SHORTER


@pytest.mark.parametrize(
    ("fault", "raised"),
    [
        (OSError(errno.ENOSPC, "No space left on device"), ChaptrError),
        (KeyboardInterrupt(), KeyboardInterrupt),
        (None, InputError),
    ],
    ids=["full-disk", "ctrl-c", "silently-lost-bytes"],
)
def test_a_failed_write_leaves_the_original_alone(copy, originals, monkeypatch, fault, raised):
    def copy_range(source, target, start, end):
        target.write(b"partial")
        if fault:
            raise fault

    path = copy("v.mp4")
    monkeypatch.setattr(mp4, "copy_range", copy_range)
    with pytest.raises(raised):
        embed_chapters(path, chapters(*SHORTER))
    assert path.read_bytes() == (originals / "v.mp4").read_bytes()
    assert list(path.parent.iterdir()) == [path]


def test_what_a_killed_run_left_is_cleared_by_the_next(copy):
    path = copy("a.mp3")
    (path.parent / ".chaptr-scratch-dead").mkdir()
    (path.parent / ".chaptr-scratch-dead/chaptered").write_bytes(b"half")
    (path.parent / ".chaptr-scratch-dead.lock").touch()
    embed_chapters(path, chapters(*SHORTER))
    assert list(path.parent.iterdir()) == [path]


@pytest.mark.parametrize("name", ["v.mp4", "v.mkv"])
def test_a_truncated_file_is_refused(copy, name):
    path = copy(name)
    os.truncate(path, path.stat().st_size - 5000)
    with pytest.raises(InputError, match="truncated or damaged"):
        embed_chapters(path, chapters(*SHORTER))


@pytest.mark.parametrize("name", ["a.mp3", "a.opus", "a.flac"])
def test_a_truncated_file_that_can_be_tagged_is_reported(copy, name):
    path = copy(name)
    os.truncate(path, path.stat().st_size * 2 // 3)
    assert "truncated" in embed_chapters(path, chapters(*SHORTER))[0]
    assert "truncated" in read_any_chapters(path).warnings[0]


def test_a_file_that_another_run_replaced_meanwhile_is_left_to_it(copy):
    path = copy("a.mp3")

    def other_run(description, total):
        with progress.listening(lambda *_: nullcontext()):
            embed_chapters(path, chapters(*AWKWARD))
        return nullcontext()

    with progress.listening(other_run), pytest.raises(ChaptrError, match="changed meanwhile"):
        embed_chapters(path, chapters(*SHORTER))
    assert probed_chapters(path) == AWKWARD


def test_a_read_only_file_is_not_replaced(copy, monkeypatch):
    path = copy("a.mp3")
    monkeypatch.setattr(os, "access", lambda name, mode: name != path)  # Root may write anything.
    with pytest.raises(InputError, match="read-only"):
        check_embeddable(path)
    check_embeddable(path, output=path.with_stem("copy"))


def test_an_ogg_page_without_packets_is_malformed(copy):
    path = copy("a.opus")
    data = path.read_bytes()
    path.write_bytes(data[:26] + b"\0" + data[27:])
    with pytest.raises(marks.MalformedError):
        vorbis.read(path)


def test_a_flac_cue_sheet_counts_as_chapters(copy):
    path = copy("a.flac")
    flac, sheet = FLAC(path), CueSheet(bytes(396))
    for number, sample in ((1, 0), (2, 16000), (3, 32000), (255, 192000)):
        sheet.tracks.append(CueSheetTrack(number, sample, b""))
        sheet.tracks[-1].indexes = [CueSheetTrackIndex(1, 0)] * (number < 255)
    flac.metadata_blocks.append(sheet)
    flac.save()
    with pytest.raises(InputError, match="--force"):
        check_embeddable(path)
    embed_chapters(path, chapters(*SHORTER), force=True)
    assert probed_chapters(path) == SHORTER


def test_chunk_offsets_widen_when_they_pass_4_gib(originals):
    with (originals / "v.mp4").open("rb") as file:
        _, movie = mp4._parse_movie(file, list(boxes.extents(file)))
    first = boxes.chunk_table(movie.one(b"trak"))
    mp4._set_chunks(first, [2**32 - 10])
    mp4._add_chapters(movie, [marks.Mark(0, 1000, "One")])
    layout = [boxes.Extent(b"moov", 0, 8, 100), boxes.Extent(b"mdat", 100, 108, 2**32)]
    mp4._relocate(movie, layout, layout[0], titles_size=50)
    assert first.kind == b"co64"
    assert struct.unpack(">Q", first.data[8:]) == (2**32 - 110 + len(movie.render()) + 50,)


@pytest.mark.parametrize(("name", "write"), [("a.m4b", mp4.write), ("v.mkv", matroska.write)])
def test_mangled_structures_are_refused_and_never_crash(originals, tmp_path, name, write):
    whole = (originals / name).read_bytes()

    @given(st.lists(st.tuples(st.integers(0, 900), st.integers(0, 255)), min_size=1, max_size=30))
    def mangled(changes):
        data = bytearray(whole)
        for position, value in changes:
            data[position] = value
        (tmp_path / name).write_bytes(data)
        try:
            write(tmp_path / name, tmp_path / "out", [marks.Mark(0, 1000, "Only one")])
        except (marks.MalformedError, marks.StreamedError):
            return
        assert b"Only one" in (tmp_path / "out").read_bytes()

    mangled()
