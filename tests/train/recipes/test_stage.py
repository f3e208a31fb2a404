import pytest

from chaptr.core.errors import ChaptrError
from chaptr.train.data.stage import FAILURES_IN_A_ROW, Stage

ITEMS = {f"item{number:02}": number for number in range(30)}


def run(stage, work, items=ITEMS):
    """The items that were worked on."""
    seen = []
    stage.run("Working", items, lambda item: seen.append(item) or work(item))
    return seen


def fail(item):
    raise ChaptrError(f"{item} is gone.")


def test_an_interrupted_stage_does_only_the_rest(tmp_path):
    def interrupted(item):
        if item == 12:
            raise KeyboardInterrupt
        return item

    stage = Stage(tmp_path, "test")
    with pytest.raises(KeyboardInterrupt):
        run(stage, interrupted)
    assert stage.finish(ITEMS, lambda: "report") is None
    assert run(stage, abs) == list(range(12, 30))
    assert stage.finish(ITEMS, lambda: "report") == "report"
    assert stage.results(ITEMS) == ITEMS


def test_changed_items_settings_and_damaged_records_are_done_again(tmp_path):
    stage = Stage(tmp_path, "test")
    run(stage, abs)
    next(stage.records.iterdir()).write_text('{"stamp')
    assert len(run(stage, abs)) == 1
    assert run(stage, abs, ITEMS | {"item03": 99}) == [99]
    assert len(run(Stage(tmp_path, "test", "other settings"), abs)) == len(ITEMS)


def test_only_the_last_process_to_end_writes_the_result(tmp_path, monkeypatch):
    stage = Stage(tmp_path, "test")
    monkeypatch.setenv("WORLD_SIZE", "2")
    for rank, report in ((1, None), (0, "report")):
        monkeypatch.setenv("RANK", str(rank))
        assert run(stage, abs) == list(range(rank, 30, 2))
        assert stage.finish(ITEMS, lambda: "report") == report


def test_scattered_failures_are_skipped_and_tried_again(tmp_path, caplog):
    def work(item):
        return fail(item) if item % 6 else item

    stage = Stage(tmp_path, "test")
    run(stage, work)
    assert "7 is gone" in caplog.text
    assert len(run(stage, work)) == 25 > FAILURES_IN_A_ROW
    assert stage.finish(ITEMS, lambda: "report").startswith("report\n25 of 30 failed")


def test_a_run_of_failures_stops_the_stage(tmp_path):
    with pytest.raises(ChaptrError, match=f"{FAILURES_IN_A_ROW - 1} is gone"):
        run(Stage(tmp_path, "test"), fail)
