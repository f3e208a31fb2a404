import pytest
from support.chapter_lists import chapters

from chaptr.core.platforms import PLATFORMS, problems
from chaptr.formats import check_file, check_text, write_chapters


def rejected_lines(text, platform="youtube", **options):
    return [problem.line for problem in check_text(text, platform, **options) if problem.rejects]


@pytest.mark.parametrize("platform", PLATFORMS)
def test_our_text_suits_every_platform(platform, tmp_path):
    path = tmp_path / "list.txt"
    path.write_text(write_chapters(chapters((0, "A"), (200, "B"), (3700, "C")), "youtube"))
    assert check_file(path, platform) == []


def test_each_problem_names_its_line():
    text = "I <3 this\n\n0:05 Late\n1:00 Short\n1:05 <Tag>\n0:30 Back\n2:00.5 Fine\n3:00\n"
    assert list(map(str, check_text(text))) == [
        "line 1: YouTube does not allow < or > in a description.",
        "line 3: YouTube needs the first chapter at 00:00, not 00:05.",
        "line 4: The chapter at 01:00 lasts 5 s; YouTube needs at least 10 s.",
        "line 5: YouTube does not allow < or > in a description.",
        "line 6: YouTube needs rising times, but 00:30 follows 01:05.",
        "line 7: YouTube does not read 2:00.5; write 02:00.",
        "line 8: YouTube needs a title for every chapter.",
    ]


def test_a_time_in_a_note_between_the_chapters_is_advised_against():
    [problem] = check_text("0:00 A\n1:00 B\nAd at 2:30 or so\n5:00 C")
    assert (problem.line, problem.rejects) == (3, False)


def test_a_description_without_chapters_is_rejected_not_refused():
    assert rejected_lines("Only prose.") == [None]


def test_a_description_is_measured_in_bytes():
    assert rejected_lines("0:00 A\n1:00 B\n2:00 C\n" + "爱" * 1700) == [None]


def test_a_list_that_came_from_no_text_is_measured_too():
    [problem] = problems(chapters(*((n * 20, "é" * 30) for n in range(100))))
    assert "YouTube allows 5,000" in problem.message


def test_a_duration_reveals_a_short_last_chapter():
    assert rejected_lines("0:00 A\n1:00 B\n2:00 C", duration=125) == [3]


def test_spotify_wants_the_time_first_and_one_mark():
    text = "(0:00) - A\n1:00: B\n- 2:00 C\nD 3:00\n4:00 -- E\n[5:00] F\n6:00 (G)"
    assert rejected_lines(text, "spotify") == [3, 4, 5, 6]
    assert rejected_lines(text, "youtube") == []


@pytest.mark.parametrize("text", ["0:00 A 1:00 B 2:00 C", "0 A\n60 B\n120 C", "0:00\nA\n1:00\nB"])
def test_lists_that_only_chaptr_reads_are_rejected(text):
    assert 1 in rejected_lines(text)


@pytest.mark.parametrize(
    "name", ["json", "podcast", "podlove", "vtt", "cue", "audacity", "ffmetadata"]
)
def test_every_format_has_line_numbers(name):
    text = write_chapters(chapters((0, "A"), (60, "Brief"), (65, "C"), duration=99), name)
    [line] = rejected_lines(text)
    assert any("Brief" in near for near in text.splitlines()[line - 1 : line + 4])
