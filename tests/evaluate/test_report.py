import json

import pytest
from support.cli import chaptr

CREATOR = {0: "Intro", 100: "Rust macros", 360: "Garden birds", 500: "Winter cycling"}
OURS = {0: "Welcome", 104: "Rust", 330: "Birds", 500: "Winter cycling", 600: "Bye"}
CUE = "00:0{}.000 --> 00:0{}.000\nHello there.\n\n"


def save(path, chapters, duration=700):
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.suffix == ".json":
        listed = [{"start": start, "title": title} for start, title in chapters.items()]
        path.write_text(json.dumps({"version": 1, "duration": duration, "chapters": listed}))
    else:
        path.write_text("".join(f"{s // 60}:{s % 60:02} {t}\n" for s, t in chapters.items()))
    return path


def report(*arguments):
    run = chaptr("eval", *arguments, "-f", "json")
    assert run.code == 0, run.err
    return json.loads(run.out)


@pytest.fixture
def folders(tmp_path):
    for name in ("tech/one", "tech/ep.2", "nature/three"):
        save(tmp_path / "creator" / f"{name}.chapters.json", CREATOR)
    for name, chapters in (("one", CREATOR), ("ep.2", OURS), ("three", {0: "All"})):
        save(tmp_path / "ours" / f"{name}.txt", chapters)
    return tmp_path / "ours", tmp_path / "creator"


def test_one_file_against_another_format(tmp_path):
    found = report(save(tmp_path / "a.txt", OURS), save(tmp_path / "b.json", CREATOR))
    assert found["overall"] == pytest.approx(
        {
            "episodes": 1,
            "precision": 2 / 4,
            "recall": 2 / 3,
            "f1": 4 / 7,
            "baseline_f1": 1 / 3,
            "median_deviation": 4,
            "count_ratio": 4 / 3,
            "title_f1": (2 / 3 + 1) / 2,
            "titles": 2,
        }
    )
    assert found["f1_interval"] is None


def test_there_is_no_baseline_without_a_duration(tmp_path):
    found = report(save(tmp_path / "a.txt", OURS), save(tmp_path / "b.txt", CREATOR))
    assert found["overall"]["baseline_f1"] is None


def test_subfolders_are_shows_and_episodes_weigh_the_same(folders):
    found = report(*folders)
    assert {show: s["episodes"] for show, s in found["shows"].items()} == {"nature": 1, "tech": 2}
    assert found["overall"]["f1"] == pytest.approx((1 + 4 / 7 + 0) / 3)
    assert found["f1_interval"][0] < found["overall"]["f1"] < found["f1_interval"][1]
    assert found["warnings"] == []


def test_the_table_has_a_row_for_each_show(folders):
    rows = [line.split() for line in chaptr("eval", *folders).out.splitlines()]
    assert [row[:5] for row in rows[1:4]] == [
        ["nature", "1", "0.0", "0.0", "0.0"],
        ["tech", "2", "75.0", "83.3", "78.6"],
        ["All", "3", "50.0", "55.6", "52.4"],
    ]


def test_two_runs_are_compared_episode_by_episode(folders):
    ours, creator = folders
    against = report(creator, creator, "--against", ours)["against"]
    assert against["f1"]["mean"] == pytest.approx(1 - against["other"]["f1"])
    assert against["title_f1"]["mean"] == pytest.approx((1 / 3) / 5)
    table = chaptr("eval", creator, creator, "--against", ours).out
    assert "F1 against the other run: +47.6" in table


def test_a_missing_episode_is_reported(folders):
    (folders[0] / "three.txt").unlink()
    run = chaptr("eval", *folders, "--strict")
    assert run.code == 3
    assert "1 of 3 episodes" in run.err and "nature/three" in run.err


def test_an_episode_whose_creator_wrote_no_chapters_is_reported(folders):
    (folders[1] / "nature/three.chapters.json").write_text('{"version": "1.2.0", "chapters": []}')
    found = report(*folders)
    assert found["overall"]["episodes"] == 2
    assert "three" in found["warnings"][0]


def test_a_line_left_out_of_the_reference_is_reported(tmp_path):
    (tmp_path / "b.txt").write_text("0:00 A\nAd at 2:30 or so\n5:00 B")
    [warning] = report(save(tmp_path / "a.txt", OURS), tmp_path / "b.txt")["warnings"]
    assert "b.txt: Left out the time on line 2" in warning


def test_a_creators_webvtt_and_csv_are_episodes(tmp_path):
    for name in ("one", "two"):
        save(tmp_path / "ours" / f"{name}.txt", {0: "All"})
    (tmp_path / "one.vtt").write_text("WEBVTT\n\n00:00.000 --> 09:00.000\nAll\n")
    (tmp_path / "two.csv").write_text("Start,Title\n0:00,All\n")
    assert list(report(tmp_path / "ours", tmp_path)["episodes"]) == ["one", "two"]


def test_thousands_of_starts_in_one_place_are_refused(tmp_path):
    path = save(tmp_path / "a.json", {20 + n / 1000: "A" for n in range(2000)})
    run = chaptr("eval", path, path)
    assert (run.code, "check their unit" in run.err) == (2, True)


def test_transcripts_manifests_and_a_nested_run_are_not_episodes(tmp_path):
    save(tmp_path / "one.txt", CREATOR)
    (tmp_path / "one.srt").write_text("1\n00:00:01,000 --> 00:00:02,000\nHello there.\n")
    (tmp_path / "one.json").write_text('{"segments": [{"start": 1, "end": 2, "text": "Hello."}]}')
    (tmp_path / "one.vtt").write_text(f"WEBVTT\n\n{CUE.format(1, 2)}{CUE.format(3, 4)}")
    save(tmp_path / "out" / "one.json", CREATOR)
    (tmp_path / "out" / "manifest.jsonl").write_text("{}\n")
    found = report(tmp_path / "out", tmp_path)
    assert (list(found["episodes"]), found["overall"]["f1"], found["warnings"]) == (["one"], 1, [])


def test_equal_names_in_two_shows_are_never_mixed_up(tmp_path):
    for show in "ab":
        save(tmp_path / "creator" / show / "one.txt", CREATOR)
    save(tmp_path / "ours" / "one.txt", CREATOR)
    run = chaptr("eval", tmp_path / "ours", tmp_path / "creator")
    assert (run.code, run.out) == (2, "")
    assert "same name" in run.err


def test_a_file_and_a_folder_are_refused(folders):
    assert chaptr("eval", folders[0] / "one.txt", folders[1]).code == 2
