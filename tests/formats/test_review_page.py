"""The review page, used in headless Chromium as a person would use it."""

import json
import random
import shutil
import subprocess
from dataclasses import replace

import pytest
from playwright.sync_api import expect, sync_playwright
from support.chapter_lists import pairs

from chaptr.core.chapters import Chapter, Result, Review
from chaptr.core.platforms import PLATFORMS, problems
from chaptr.core.transcript import Sentence
from chaptr.formats import read_chapters, write_chapters
from chaptr.formats.review import near_misses

SENTENCES = tuple(Sentence(time, time + 4, f"Sentence at {time}.") for time in range(0, 300, 5))
SCORES = ((60.0, 0.9), (65.0, 0.5), (120.0, 0.4), (200.0, 0.8), (260.0, 0.02))
LISTED = (Chapter(0, "One"), Chapter(60, "Two", url="u", image="i"), Chapter(200, "Three"))
TEXT = "00:00 One\n01:00 Two\n03:20 Three\n"


@pytest.fixture(scope="module")
def browser():
    names = ("chromium", "chromium-browser", "google-chrome")
    program = next(filter(None, map(shutil.which, names)), None)
    if not program:
        pytest.skip("Chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture(scope="module")
def result(tmp_path_factory):
    media = tmp_path_factory.mktemp("media") / "ep #1 100% é.wav"
    source = ["-f", "lavfi", "-i", "sine=r=8000:d=300"]
    subprocess.run(["ffmpeg", "-v", "error", *source, media], check=True)
    return Result(LISTED, 300, "compact", "en", review=Review("Show", media, SENTENCES, SCORES))


@pytest.fixture(scope="module")
def tab(browser):
    """One for all tests, since a new one costs more than a test does."""
    tab = browser.new_context(permissions=["clipboard-read", "clipboard-write"]).new_page()
    tab.on("dialog", lambda dialog: dialog.accept())
    return tab


@pytest.fixture
def show(tab, tmp_path):
    """Opens a result's page, which must raise no error and ask the network for nothing."""
    faults = []
    listeners = {
        "pageerror": lambda error: faults.append(error),
        "request": lambda sent: sent.url.startswith(("file:", "blob:")) or faults.append(sent.url),
    }

    def open_page(result, width=1200):
        path = tmp_path / "review.html"
        path.write_text(write_chapters(result, "html"), encoding="utf-8")
        tab.set_viewport_size({"width": width, "height": 800})
        tab.goto(path.as_uri())
        return tab

    for event, listener in listeners.items():
        tab.on(event, listener)
    yield open_page
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    assert not faults


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def text_of(page):
    return page.locator("#youtube").input_value()


def saved(page):
    with page.expect_download() as download:
        page.get_by_role("button", name="Save JSON").click()
    return download.value.path()


def test_a_start_plays_and_shows_its_transcript(show, result):
    page = show(result)
    expect(page.locator("#media")).to_have_js_property("duration", 300)
    page.get_by_role("button", name="Play from this start").nth(1).click()
    expect(page.locator("#media")).to_have_js_property("paused", False)
    assert 60 <= page.evaluate("media.currentTime") < 100
    expect(page.locator(".transcript .first")).to_contain_text("Sentence at 60.")
    expect(page.locator(".transcript .before").last).to_contain_text("Sentence at 55.")
    press(page, "Space")
    expect(page.locator("#media")).to_have_js_property("paused", True)


def test_editing_by_mouse_then_copying_and_saving(show, result):
    page = show(result)
    page.get_by_label("Title").nth(1).click()
    page.get_by_label("Title").nth(1).fill("Renamed")
    page.get_by_role("button", name="Sentence at 55.").click()
    page.get_by_role("button", name="1 second later").click()
    page.get_by_role("button", name="Add this near miss").click()
    page.keyboard.type("Found")
    page.get_by_role("button", name="Delete").last.click()
    page.get_by_role("button", name="Copy YouTube text").click()
    expect(page.get_by_role("status")).to_contain_text("Copied.")
    assert page.evaluate("navigator.clipboard.readText()").splitlines() == [
        *("00:00 One", "00:56 Renamed", "02:00 Found")
    ]
    assert read_chapters(saved(page)).chapters == (
        Chapter(0, "One", 56),
        Chapter(56, "Renamed", 120, url="u", image="i"),
        Chapter(120, "Found", 300, confidence=0.4),
    )


def test_editing_by_keyboard_with_undo(show, result):
    page = show(result)
    press(page, "ArrowDown", "Shift+ArrowRight", "ArrowLeft", "Enter", *"map", "Enter")
    press(page, "ArrowDown", "Delete", *"." * 5, "a", *"new", "Escape")
    assert text_of(page) == "00:00 One\n00:25 new\n01:04 map\n"
    press(page, ".", "m")
    assert text_of(page) == "00:00 One\n00:30 new\n01:04 map\n"
    press(page, *["Control+z"] * 6)
    assert text_of(page) == TEXT
    press(page, "Control+Shift+z")
    assert "01:05 Two" in text_of(page)


def test_a_typed_start_may_pass_its_neighbour_but_not_the_end(show, result):
    page = show(result)
    for typed, row in (("４：１０", 1), ("9:00", 2), ("soon", 2), ("1.30", 2), ("3:20", 2)):
        page.get_by_label("Start", exact=True).nth(row).fill(typed)
        press(page, "Enter")
        assert text_of(page) == "00:00 One\n03:20 Three\n04:10 Two\n"
    expect(page.get_by_role("status")).to_have_text("A chapter already starts at 03:20.")
    page.get_by_label("Start", exact=True).last.fill("0:30")
    press(page, "Tab", *"ab")
    assert text_of(page) == "00:00 One\n00:30 ab\n03:20 Three\n"


def test_the_timeline_shows_scores_and_a_dragged_start_lands_on_a_sentence(show, result):
    page = show(result)
    assert page.locator("#scores path").get_attribute("d").count("M") == len(SCORES)
    expect(page.locator("#marks i")).to_have_attribute("title", "Near miss at 02:00, 40%")
    box = page.locator("#bands").bounding_box()
    page.locator(".grip").first.hover()
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"] * 91 / 300, box["y"] + 10, steps=3)
    page.mouse.up()
    assert "01:30 Two" in text_of(page)
    press(page, "Control+z")
    assert text_of(page) == TEXT


def test_problems_appear_as_they_are_made(show, result):
    page = show(result)
    expect(page.locator("#problems")).to_have_text("YouTube will accept these chapters.")
    page.get_by_label("Title").first.fill("a <b>")
    expect(page.locator(".chapter .rejects")).to_contain_text("does not allow < or >")
    page.get_by_role("button", name="Apple Podcasts").click()
    expect(page.locator("#problems")).to_contain_text("advises at least 120 s")


def test_the_page_finds_the_problems_that_check_finds(show, result):
    rng = random.Random(1)
    titles = ["A", "", "a<", "John 3:16", "😊" * 39, "x" * 46, "x" * 71, "é" * 900]
    cases = []
    for _ in range(150):
        starts = [rng.choice([0, 0.5, 3])]
        for _ in range(rng.randrange(9)):
            starts.append(starts[-1] + rng.choice([0.4, 9.5, 10, 29.9, 119, 900]))
        listed = tuple(Chapter(start, rng.choice(titles)) for start in starts)
        duration = rng.choice([None, starts[-1], starts[-1] + 5, starts[-1] + 200])
        cases.append((Result(listed, duration), rng.choice(list(PLATFORMS))))
    found = show(result).evaluate(
        "cases => cases.map(([list, end, name]) => problems(list, end, DATA.platforms[name]))",
        [[[vars(chapter) for chapter in r.chapters], r.duration, name] for r, name in cases],
    )
    for case, theirs in zip(cases, found, strict=True):
        ours = [(problem.message, problem.rejects, problem.chapter) for problem in problems(*case)]
        assert [(p["message"], p["rejects"], p.get("chapter")) for p in theirs] == ours


def test_text_stays_text(show):
    markup = "</script><!--<script>document.title='x'</script><img src=x>$data &amp; \u2028."
    review = Review(markup, None, (Sentence(0, 1, markup, markup),))
    page = show(Result((Chapter(0, markup, reason=markup),), 60, markup, None, (markup,), review))
    assert page.locator("img").count() == 0
    assert page.locator("script").count() == 2
    for place in ("h1", "#warnings li", ".transcript span", ".reason", "#summary", ".band"):
        expect(page.locator(place)).to_contain_text("<img src=x>$data &amp;")
    assert json.loads(saved(page).read_bytes())["chapters"][0]["title"] == markup


def test_a_moved_recording_is_found_beside_the_page_or_chosen(show, result, tmp_path):
    gone = replace(result.review, media=tmp_path / "gone" / "a:b.wav")
    page = show(replace(result, duration=None, review=gone))
    expect(page.locator("#no-media")).to_contain_text("has moved")
    page.locator("#file").set_input_files(result.review.media)
    expect(page.locator("#clock")).to_have_text("00:00 / 05:00")
    shutil.copy(result.review.media, tmp_path / "a:b.wav")
    page.reload()
    expect(page.locator("#media")).to_have_js_property("duration", 300)


def test_a_bare_list_is_saved_as_it_came(show):
    bare = Result((Chapter(0, "One", 30), Chapter(60.25, "Two")))
    assert read_chapters(saved(show(bare))) == bare


def test_a_phone_needs_no_sideways_scrolling(show, result):
    long = replace(result.review, title="Word" * 30)
    page = show(replace(result, duration=40_000, review=long), width=340)
    assert page.evaluate("document.documentElement.scrollWidth") <= 340
    page.get_by_role("button", name="Delete").last.click()
    assert pairs(read_chapters(saved(page))) == [(0, "One"), (60, "Two")]


def test_near_misses_are_likely_and_far_enough_from_every_start():
    assert near_misses([*SCORES, (130.0, 0.3), (290.0, 0.9)], [0, 60, 200, 300]) == [(120.0, 0.4)]
