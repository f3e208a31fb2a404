import json

import pytest
from support.cli import chaptr
from support.media import generate, probed_chapters
from support.website import episode, feed, website

from chaptr.batch import Job, run_batch
from chaptr.batch.manifest import Manifest, open_manifest
from chaptr.core.options import Options


@pytest.fixture(scope="module")
def tones(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tones")
    return [generate(folder / f"{n}.mp3", f"sine={n}", seconds=2).read_bytes() for n in (300, 400)]


@pytest.fixture(autouse=True)
def archive(tones, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "in").mkdir()
    for name, tone in zip("ab", tones, strict=True):
        (tmp_path / f"in/{name}.mp3").write_bytes(tone)


@pytest.fixture
def run(tmp_path):
    def run(input="in", **settings):
        reports = run_batch([input], Job(folder=tmp_path / "out", **settings))
        return [report.status for report in reports]

    return run


def test_a_bad_item_fails_the_run_but_not_the_others(tmp_path):
    (tmp_path / "in/[red]broken.mp3").write_bytes(b"\1junk")
    result = chaptr("batch", "in", "-o", "out", "-f", "json")
    assert (result.code, result.out) == (1, "")
    assert "[red]broken.mp3" in result.err and "2 done, 1 failed" in result.err
    records = map(json.loads, (tmp_path / "out/manifest.jsonl").read_text().splitlines())
    assert [record["status"] for record in records] == ["failed", "done", "done"]
    assert json.loads((tmp_path / "out/a.json").read_text())["chapters"][0]["start"] == 0
    assert sorted(path.name for path in (tmp_path / "out").iterdir()) == [
        "a.json",
        "b.json",
        "manifest.jsonl",
    ]


def test_a_rerun_skips_only_while_audio_options_and_output_are_the_same(run, tmp_path, tones):
    assert run() == ["done", "done"]
    assert run() == ["skipped", "skipped"]
    (tmp_path / "in/a.mp3").write_bytes(tones[1])
    (tmp_path / "in/b.mp3").write_bytes(tones[1] + b"TAG" + bytes(125))
    assert run() == ["done", "skipped"]
    (tmp_path / "out/b.txt").unlink()
    assert run() == ["skipped", "done"]
    assert run(options=Options(min_length=60)) == ["done", "done"]


def test_edited_and_foreign_outputs_are_replaced_only_by_force(run, tmp_path):
    assert run(limit=1) == ["done"]
    outputs = [tmp_path / "out/a.txt", tmp_path / "out/b.txt"]
    for path in outputs:
        path.write_text("00:00 Mine\n")
    for _ in range(2):
        result = chaptr("batch", "in", "-o", "out", "--min-length", 60, "--strict")
        assert result.code == 3
        assert "a.txt was edited" in result.err and "b.txt was not written by batch" in result.err
    assert [path.read_text() for path in outputs] == ["00:00 Mine\n"] * 2
    assert run(force=True) == ["done", "done"]
    assert "Mine" not in outputs[0].read_text()


def test_force_never_overwrites_a_transcript_among_the_inputs(tmp_path):
    transcript = "WEBVTT\n\n00:00.000 --> 00:02.000\nHello there.\n"
    (tmp_path / "in/a.vtt").write_text(transcript)
    for _ in range(2):
        result = chaptr("batch", "in", "-o", "in", "-f", "vtt", "--force")
        assert result.code == 1 and "a.vtt is one of the inputs" in result.err
    assert "1 failed, 1 skipped" in result.err
    assert (tmp_path / "in/a.vtt").read_text() == transcript


def test_a_dry_run_lists_the_work_and_writes_nothing(run, tmp_path):
    assert chaptr("batch", "in", "-o", "out", "--dry-run").out.count("due\t") == 2
    assert not (tmp_path / "out").exists()
    run(limit=1)
    assert run(dry_run=True) == ["skipped", "due"]


def test_a_truncated_episode_fails_a_strict_rerun_too(tmp_path, tones):
    (tmp_path / "in/a.mp3").write_bytes(tones[0][:5000])
    for _ in range(2):
        result = chaptr("batch", "in/a.mp3", "-o", "out", "--strict")
        assert result.code == 3 and "truncated" in result.err
    assert "1 skipped" in result.err


def test_a_name_cannot_add_a_row_to_a_dry_run(tmp_path):
    (tmp_path / "in/a.mp3").rename(tmp_path / "in/a\tb\nc.mp3")
    rows = chaptr("batch", "in", "-o", "out", "--dry-run").out.splitlines()
    assert [row.count("\t") for row in rows] == [2, 2]


def test_a_corrected_transcript_in_a_feed_is_noticed(run, tones):
    def srt(text):
        return f"1\n00:00:00,000 --> 00:00:02,000\n{text}\n"

    link = '<podcast:transcript url="/t" type="application/x-subrip"/>'
    pages = {"/feed": feed(episode("A", "/a", link)), "/a": tones[0], "/t": srt("Hello word.")}
    with website(pages) as site:
        assert run(f"{site.url}/feed") == ["done"]
        for page, status in ((pages["/t"], "skipped"), (503, "skipped"), (srt("Hi all."), "done")):
            pages["/t"] = page
            assert run(f"{site.url}/feed") == [status]


def test_embedding_skips_chaptered_files_unless_forced(run, tmp_path):
    (tmp_path / "mine.txt").write_text("0:00 Mine\n0:01 Too\n")
    assert chaptr("embed", "in/a.mp3", "mine.txt").code == 0
    assert run(embed=True) == ["skipped", "done"]
    assert len(probed_chapters(tmp_path / "in/a.mp3")) == 2
    assert run(embed=True, force=True) == ["done", "skipped"]
    assert probed_chapters(tmp_path / "in/a.mp3") == probed_chapters(tmp_path / "in/b.mp3") != []


def test_a_stop_just_after_writing_does_not_make_the_output_foreign(run, tmp_path):
    run(limit=1)
    manifest = tmp_path / "out/manifest.jsonl"
    record = json.loads(manifest.read_text()) | {"status": "writing", "options": None}
    manifest.write_text(json.dumps(record) + '\n{"id": "torn')
    assert run() == ["done", "done"]
    assert len(manifest.read_text().splitlines()) == 2


def test_impossible_calls_are_refused_before_any_work(tmp_path):
    (tmp_path / "feed.xml").write_text(feed(episode("A", "http://127.0.0.1/a.mp3")))
    (tmp_path / "taken").mkdir()
    (tmp_path / "taken/manifest.jsonl").write_text('{"audio": "mine"}\n')
    calls = {
        "in -o out --title One": "describes one episode",
        "feed.xml -o out --embed": "needs files on this machine",
        "in -o out --jobs 0": "at least 1",
        "in -o feed.xml": "give -o a folder",
        "- -o out": "cannot be piped",
        "in -o taken": "not a batch record",
    }
    for call, cause in calls.items():
        result = chaptr("batch", *call.split())
        assert result.code == 2 and cause in result.err
    assert not (tmp_path / "out").exists()


def test_two_runs_do_not_share_a_folder(tmp_path):
    with open_manifest(tmp_path / "out"):
        assert "Another batch" in chaptr("batch", "in", "-o", "out").err


def test_a_feed_is_revalidated_without_downloads_and_its_keys_stay_out(run, tones, tmp_path):
    pages = {
        "/feed": feed(episode("../A", "/SECRET/a.mp3?key=SECRET"), episode("B", "/b?key=SECRET")),
        "/SECRET/a.mp3": tones[0],
    }
    uncached = Options(cache=False)
    with website(pages) as site:
        assert run(f"{site.url}/feed?key=SECRET", options=uncached) == ["done", "failed"]
        site.bodies_sent.clear()
        assert run(f"{site.url}/feed", options=uncached) == ["skipped", "failed"]
        assert site.bodies_sent == ["/feed"]
        pages["/SECRET/a.mp3"] = tones[1]
        assert run(f"{site.url}/feed", options=uncached) == ["done", "failed"]
    manifest = Manifest(tmp_path / "out")
    assert "SECRET" not in manifest.path.read_text()
    assert [name[:2] for name in manifest.records] == ["a-", "b-"]
