import json

import pytest

from chaptr.core.errors import InputError
from chaptr.core.transcript import Cue
from chaptr.formats import is_speech, is_transcript, parse_transcript, read_transcript

SRT = "1\n00:00:01,000 --> 00:00:02,500\nПривет,\nмир\n\n2\n00:00:03,000 --> 00:00:04,000\n42\n"
CUES = (Cue(1, 2.5, "Привет, мир"), Cue(3, 4, "42"))


def vtt(*cues):
    blocks = (f"00:{start:06.3f} --> 00:{end:06.3f}\n{text}\n\n" for start, end, text in cues)
    return "WEBVTT\nKind: captions\nLanguage: en-US\n\n" + "".join(blocks)


def texts(text):
    return [cue.text for cue in parse_transcript(text).cues]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1251"])
def test_one_srt_in_every_encoding(encoding, tmp_path):
    path = tmp_path / "talk"
    path.write_bytes(SRT.replace("\n", "\r\n").encode(encoding))
    assert is_transcript(path)
    assert read_transcript(path, "cp1251" if encoding == "cp1251" else None).cues == CUES


@pytest.mark.parametrize(
    "text",
    [
        SRT.replace("\n\n", "\n"),
        SRT.replace("\n", "\n\n"),
        SRT.replace("\n", "  \n"),
        SRT.replace(",000", ".000").replace(" --> ", "-->"),
        SRT.replace("1\n00", "00").replace("2\n00", "00"),
        SRT.replace("мир", '{\\an8}<font color="red"><I>мир</I></font>'),
        SRT.replace("2,500", "2,500 X1:40 X2:600"),
        SRT.replace("\n2\n", "\n2 ").replace("\n00:00:01", "\n\u200f00:00:01"),
        SRT.replace("Привет,\n", "{\\an8}Привет,\\N"),
        "0:00:01.000,0:00:02.500\nПривет,\nмир\n\n0:00:03.000,0:00:04.000\n42\n",
        "[00:01.000 --> 00:02.500]  Привет, мир\n[00:03.000 --> 00:04.000]  42\n",
        "My talk\n\n" + SRT,
        "\n\n".join(reversed(SRT.split("\n\n"))),
    ],
)
def test_untidy_srt_reads_like_the_clean_file(text):
    assert parse_transcript(text).cues == CUES


def test_text_that_is_not_markup_stays():
    assert texts(vtt((0, 1, "a < b, c > d &amp; R&D &lt;i&gt; \x1b[2J"))) == [
        "a < b, c > d & R&D <i> [2J"
    ]


def test_scripts_without_spaces_gain_none_and_lose_their_readings():
    assert texts(vtt((0, 1, "<ruby>漢<rt>かん</rt></ruby>字の\n話"))) == ["漢字の話"]


def test_a_meeting_label_is_a_speaker():
    cues = parse_transcript(vtt(*((n, n + 1, "Lee, Ann (she/her): Hi") for n in range(3)))).cues
    assert {(cue.speaker, cue.text) for cue in cues} == {("Lee, Ann (she/her)", "Hi")}


def test_speech_is_told_from_a_short_list_of_chapters():
    assert is_speech(
        parse_transcript(vtt((0, 2, "Hello there."), (30, 32, "Still here?"), (32, 33, "Yes.")))
    )
    assert is_speech(parse_transcript(vtt((0, 50, "One long remark."))))
    assert not is_speech(parse_transcript(vtt((0, 25, "How to fix a flat tire"), (25, 25, "Bye"))))


def test_voices_and_name_labels_become_speakers():
    voiced = parse_transcript(vtt((0, 1, "<v.loud Ana B>Hi</v>"), (1, 2, "all"), (2, 3, "<v C>Yo")))
    assert [(cue.speaker, cue.text) for cue in voiced.cues] == [
        *(("Ana B", "Hi"), ("Ana B", "all"), ("C", "Yo"))
    ]
    assert voiced.language == "en"
    labelled = vtt((0, 1, "Ana: a"), (1, 2, "Look: b"), (2, 3, "Ana: c"), (3, 4, "Ana: d"))
    assert texts(labelled) == ["a", "Look: b", "c", "d"]


def test_rolling_captions_give_each_line_once_and_keep_real_repeats():
    rolling = vtt(
        (0, 2, " \nA<00:00:01.000><c> a</c>"),
        (2, 2.01, "A a\n "),
        (2.01, 4, "A a\nB"),
        (4, 4.01, "B\n "),
        (4.01, 6, "B\nC"),
        (6, 6.01, "C\n "),
        (6.01, 8, "C\nC"),
        (20, 22, " \nA a"),
    )
    cues = parse_transcript(rolling).cues
    assert [(cue.start, cue.text) for cue in cues] == [
        *((0, "A a"), (2.01, "B"), (4.01, "C"), (6.01, "C"), (20, "A a"))
    ]


def test_ordinary_subtitles_keep_their_repeats():
    assert texts(vtt((0, 1, "No."), (1, 2, "No."), (2, 3, "No."))) == ["No."] * 3


@pytest.mark.parametrize(
    "document",
    [
        {"language": "en", "segments": [{"start": 1, "end": 2.5, "text": " Hi all"}]},
        {"version": "1.0.0", "segments": [{"startTime": 1, "endTime": 2.5, "body": "Hi all"}]},
        [{"start": "1", "end": "2.5", "text": "Hi all", "words": None}],
        {"chunks": [{"timestamp": [1, 2.5], "text": " Hi all"}]},
        {"transcription": [{"timestamps": {"from": "0:01,000", "to": "0:02,5"}, "text": "Hi all"}]},
    ],
)
def test_json_from_whisper_its_ports_and_podcast_hosts(document):
    assert parse_transcript(json.dumps(document)).cues == (Cue(1, 2.5, "Hi all"),)


def whisper(text, words):
    segment = {"start": 0, "end": 9, "text": text, "words": words, "speaker": "S"}
    return json.dumps({"segments": [segment], "language": "de"})


def test_whisper_words_are_used_while_they_match_their_segment():
    parts = [" A", " well", "-known", " fact."]
    words = [{"word": word, "start": n, "end": n + 1} for n, word in enumerate(parts)]
    transcript = parse_transcript(whisper(" A well-known fact.", words))
    assert (transcript.cues[1], transcript.language) == (Cue(1, 3, "well-known", "S"), "de")
    assert texts(whisper("A corrected fact.", words)) == ["A corrected fact."]
    assert texts(whisper("A 5", [words[0], {"word": "5"}])) == ["A 5"]
    assert texts(whisper("A 5", [words[0], {"word": "5", "start": float("nan")}])) == ["A 5"]


def test_words_timed_letter_by_letter_are_whole_again():
    letters = [{"word": letter, "start": n} for n, letter in enumerate("我们 use iOS")]
    assert texts(whisper("我们 use iOS", letters)) == ["我", "们", "use", "iOS"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no timed text"),
        ("WEBVTT\n", "no timed text"),
        ("Words without times.", "no timed text"),
        (SRT.replace("00:00:04,000", "00:"), "line 7: '00:' is not a time"),
        (SRT.replace("00:00:04", "49:00:04"), "48 hours"),
        (SRT.replace("3,000 -->", "3,000 - ->"), "line 7: This timing is broken"),
        (SRT + "\n3\n00:00:0", "line 11: This timing is broken"),
        ('{"audio_duration": 9, "words": [{"start": 250, "text": "Hi"}]}', "milliseconds"),
        ('{"text": "Hi"}', "export it with timestamps"),
        ('{"version": 1, "chapters": []}', "chaptr convert"),
        ('{"segments": [{"text": "Hi"}]}', 'segment 1: "start" is missing'),
        ('{"segments": [{"start": 0, "text": "Hi', "JSON is broken"),
    ],
)
def test_an_unusable_transcript_gets_its_cause(text, message):
    with pytest.raises(InputError, match=message):
        parse_transcript(text)


def test_a_plain_text_export_is_refused_as_a_transcript_not_as_media(tmp_path):
    path = tmp_path / "meeting.txt"
    path.write_text("Ann  0:03\nHello there.\n")
    assert is_transcript(path)
    with pytest.raises(InputError, match="export the transcript as SRT"):
        read_transcript(path)


@pytest.mark.parametrize("start", [b"ID3\x04\x00\x00\n", b"\0\0\0\x1cftypM4A "])
def test_media_is_no_transcript_whatever_its_name(start, tmp_path):
    path = tmp_path / "talk.srt"
    path.write_bytes(start + SRT.encode())
    assert not any(map(is_transcript, (path, tmp_path, tmp_path / "missing.srt")))
