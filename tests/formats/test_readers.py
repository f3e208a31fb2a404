"""Chapter files as other programs write them and as people save them."""

import io
from pathlib import Path

import pytest
from support.chapter_lists import chapters, pairs

from chaptr.core.errors import InputError
from chaptr.formats import FORMATS, is_text, parse_chapters, read_chapters, write_chapters

LISTED = [(0, "Введение"), (90, "B"), (3600, "C")]
FOREIGN = {
    "ffmetadata": ";FFMETADATA1\ntitle=Album\nlyrics=a\\\n[CHAPTER]\\\nb\n[CHAPTER]\n"
    "TIMEBASE=1/44100\n; note\nSTART=0\nEND=3969000\nTITLE=A\n"
    "[CHAPTER]\nSTART=90000000000\ntitle=B\n[STREAM]\ntitle=Track",
    "ogm": "CHAPTER01=00:00:00.000\nCHAPTER01NAME=A\nCHAPTER02NAME=B\nchapter02=00:01:30.000",
    "cue": 'REM x\nTITLE "Album"\nFILE "a.flac" WAVE\n track 01 audio\n title A\n index 01 0:00:00'
    '\n TRACK 02 AUDIO\n TITLE "B"\n PERFORMER "P"\n INDEX 00 01:28:00\n INDEX 01 01:30:00',
    "audacity": "0,000000\t0,000000\tA\n\\\t100.0\t2000.0\n\n90,000000\t90,000000\tB",
    "vtt": "WEBVTT - x\n\nNOTE a\nb\n\nfirst\n00:00.000 --> 01:30.000 align:start\n<i>A</i>\n\n"
    "NOTE c\n\nChapter 2\n01:30.000 --> 02:00.000\nB",
    "podlove": '\n<?xml version="1.0" encoding="ISO-8859-1"?><chapters xmlns="http://podlove.org/'
    'simple-chapters"><chapter start="0" title="A"/><chapter start="1:30" title="B"/></chapters>',
    "podcast": '{"version": "1.1.0", "chapters": [{"startTime": 0, "title": "A", "location": {}},'
    '{"startTime": 5, "toc": false}, {"startTime": "90", "title": "B"}]}',
    "ogm with spaces": "CHAPTER01=0:00\nCHAPTER01NAME=A\nCHAPTER02 = 1:30\nCHAPTER02NAME = B",
    "labels with semicolons": "0.0;90.0;A\n90.0;95.0;B",
    "reaper": "#,Name,Start,End,Length\nM1,A,0:00.000,,\nM2,B,1:30.000,,",
    "audition": "Name\tStart\tDuration\tType\nA\t0:00.000\t0:00\tCue\nB\t1:30.000\t0:00\tCue",
    "spreadsheet": 'My show;;\n\nStart (s);End;Title\n0;90,0;"A"\n;;\nPart two\n90,0;;B',
    "xml with controls": '<chapters><chapter start="0" title="A\x01\ud800"/>'
    '<chapter start="90" title="B"/></chapters>',
    "markdown": "<!-- draft -->\n0:00 A\n1:30 B",
    "json": '{"version": 1, "later": 1, "chapters": [{"start": 0, "title": "A", "later": []},'
    '{"start": "1:30", "title": "B", "end": null}]}',
}


@pytest.mark.parametrize("name", FOREIGN)
def test_files_from_other_programs(name):
    assert pairs(parse_chapters(FOREIGN[name])) == [(0, "A"), (90, "B")]


@pytest.mark.parametrize("name", [name for name, entry in FORMATS.items() if entry.reader])
def test_any_name_byte_order_mark_or_line_end_gives_the_same_chapters(name, tmp_path):
    text = write_chapters(chapters(*LISTED, duration=4000), name)
    path = tmp_path / "list.dat"
    for encoding in ("utf-8", "utf-8-sig", "utf-16", "utf-32"):
        for end in ("\n", "\r\n", "\r", "\r\r\n", " \n"):
            path.write_bytes(f"\n{text}".replace("\n", end).encode(encoding))
            assert is_text(path)
            assert pairs(read_chapters(path)) == LISTED


def test_a_table_gives_ends_and_links():
    [chapter] = parse_chapters('Title,Link,Start,End\n"A, b",https://example.com,0,90').chapters
    assert (chapter.title, chapter.end, chapter.url) == ("A, b", 90, "https://example.com")


@pytest.mark.parametrize(("name", "title"), [("vtt", "1984"), ("podcast", "segments")])
def test_a_title_is_not_taken_for_syntax(name, title):
    text = write_chapters(chapters((0, title), (60, "B"), duration=90), name)
    assert pairs(parse_chapters(text.replace("\n2\n", "\n"))) == [(0, title), (60, "B")]


def test_a_chapter_past_the_duration_is_warned_about_and_gets_no_end():
    result = parse_chapters('{"version": 1, "duration": 10, "chapters": [{"start": 60}]}')
    assert "after the end at 00:10" in result.warnings[0]
    assert "endTime" not in write_chapters(result, "podcast")


def test_text_copied_from_a_terminal_or_a_web_page(tmp_path):
    path = tmp_path / "list.txt"
    for text in ("\x1b[32m0:00 A\x1b[0m", FOREIGN["cue"].replace(" ", "\xa0")):
        path.write_bytes(text.encode())
        assert pairs(read_chapters(path))[0] == (0, "A")


def test_a_legacy_encoding_is_asked_for_not_guessed(tmp_path):
    path = tmp_path / "list.txt"
    path.write_bytes("0:00 Введение".encode("cp1251"))
    assert pairs(read_chapters(path, "cp1251")) == LISTED[:1]
    with pytest.raises(InputError, match="--encoding"):
        read_chapters(path)
    with pytest.raises(InputError, match="not an encoding"):
        read_chapters(path, "rot13")


def test_a_dash_is_standard_input(monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(b"0:00 A")))
    assert pairs(read_chapters(Path("-"))) == [(0, "A")]


def test_a_missing_or_binary_file_is_named(tmp_path):
    path = tmp_path / "a.txt"
    with pytest.raises(InputError, match=r"Cannot read .*a\.txt"):
        read_chapters(path)
    path.write_bytes(b"ID3\x03\x00\x00 0:00 A")
    assert not is_text(path)
    with pytest.raises(InputError, match="not a text file"):
        read_chapters(path)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"version": 2, "parts": []}', "version 2 of chaptr's JSON.*upgrade chaptr"),
        ('{"chapters": [{"start": 0}]}', '"version": 1'),
        ('{"version": 1, "chapters": [{"title": "A"}]}', 'chapter 1: "start" is missing'),
        ('{"version": 1, "chapters": [{"start": NaN}]}', "number of seconds"),
        ('{"version": 1, "chapters": [{"start": -1}]}', "number of seconds"),
        ('{"version": 1, "chapters": [{"start": 1e999}]}', "48 hours"),
        ('{"version": 1, "chapters": [{"start": 0, "title": []}]}', "must be text"),
        ('{"version": 1,\n"chapters": [{"start": 0', "line 2: The JSON is broken"),
        ('{"a":' * 100_000, "nests too deeply"),
        ('{"version": "1.0.0", "segments": [{"startTime": 0}]}', "for a transcript"),
        ("1\n00:00:01,000 --> 00:00:02,000\nHello", "is a transcript"),
        ("<!DOCTYPE html>\n<html>", "Save JSON"),
        ('<!DOCTYPE x [<!ENTITY a "b">]><chapters>&a;</chapters>', "defines entities"),
        ('<chapters><chapter start="0" title="A"/>', "XML is broken"),
        ("<chapters>" + "<a>" * 200, "XML nests too deeply"),
        ("<rss><chapters/><chapters/></rss>", "several episodes"),
        (";FFMETADATA1\n[CHAPTER]\nTIMEBASE=1/1000\nSTART=0.5", "line 2: .*whole number"),
        (";FFMETADATA1\n[CHAPTER]\nTIMEBASE=1/0\nSTART=0", "TIMEBASE"),
        (";FFMETADATA1\n[CHAPTER]\nSTART=0\nEND=60000", "nanoseconds"),
        ('TRACK 01 AUDIO\nINDEX 01 00:00:00\nFILE "b.wav" WAVE', "line 3: .*second FILE"),
        ("TRACK 01 AUDIO\nINDEX 01 00:00:75", "frames up to 74"),
        ("n/a\t1.0\tA\n5.0\t6.0\tB", "line 1: A label needs"),
        ('```json\n{"version": 1, "chapters": []}\n```', "line 1: The JSON is broken"),
        ("TRACK 01 AUDIO\nINDEX 01 00:00:00\nINDEX 01 01:00:00", "line 3: .*second INDEX"),
        (";FFMETADATA1\n[CHAPTER]\nSTART=0\n[CHAPTER\nSTART=9", "line 5: .*second START"),
        ("CHAPTER01=0:00\nCHAPTER01=1:00", "line 2: Chapter 01 is there twice"),
        ("<Chapters><EditionEntry><ChapterAtom/>", "Matroska"),
        ('[{"start": 0, "title": "A"}]', '"version": 1'),
        ("Start,Title\n0:00,A\n,B", 'line 3: "start" is missing'),
        ("Start,Title\n0:00,A, and more", "line 2: .*more cells"),
        ('Start,Title\n0:00,"A\n1:00,B', "check its quotes"),
        ("Start,Title\n0,A\n1.30,B", "line 3: 1.30 could be the time 1:30"),
        ("Start,Title\n00:00,A\n25:10:00,B", "line 3: .*write it as 0:25:10"),
        ("WEBVTT\n" + "\n00:01.000 --> 00:02.000\nSome spoken words.\n" * 20, "is a transcript"),
        ("0.0\t1.0\tA\n5.0\tB", "line 2: A label needs"),
    ],
    ids=lambda value: value[:30],
)
def test_a_faulty_file_gets_its_cause_and_place(text, message):
    with pytest.raises(InputError, match=message):
        parse_chapters(text)
