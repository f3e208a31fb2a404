import os
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.chapter_lists import chapters, pairs
from support.media import speech
from support.website import episode, feed, redirect, website

from chaptr.batch.manifest import Record
from chaptr.batch.names import output_names
from chaptr.catalog import Item, list_items, open_item, own_chapters
from chaptr.catalog.feeds import parse_feed
from chaptr.catalog.item import name_for
from chaptr.core.errors import InputError
from chaptr.core.options import Options
from chaptr.media.embed import embed_chapters

OPTIONS = Options()
LIST = [(0, "One"), (20, "Two & more")]


def srt(end):
    text = "We talk about the harbour. " * (end // 2)
    return f"1\n00:00:01,000 --> 00:00:{end:02d},000\n{text}\n"


def touch(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text("x")


@pytest.fixture(scope="module")
def audio(tmp_path_factory):
    return speech(tmp_path_factory.mktemp("audio") / "a.mp3", 50).read_bytes()


def test_a_folder_gives_media_and_lone_transcripts_in_natural_order(tmp_path):
    touch(tmp_path, "ep10.MP3", "ep2.mp3", "ep2.en.vtt", "lone.srt", "sub/ep2.mp4")
    touch(tmp_path, "._ep2.mp3", ".git/a.mp3", "cover.jpg", "notes.txt", "settings.json")
    items = list_items([tmp_path, tmp_path / "sub/../ep2.mp3"], OPTIONS)
    names = [item.input.relative_to(tmp_path).as_posix() for item in items]
    assert names == ["ep2.mp3", "ep10.MP3", "lone.srt", "sub/ep2.mp4"]
    assert items[0].transcripts == (tmp_path / "ep2.en.vtt",)
    assert len(list_items([tmp_path], OPTIONS, limit=2)) == 2


@pytest.mark.skipif(sys.platform == "win32", reason="needs links and named pipes")
def test_odd_entries_in_a_folder_neither_stop_nor_stall_the_listing(tmp_path):
    touch(tmp_path, "talk.wav", "talk.wav.srt")
    (tmp_path / "loop.mp3").symlink_to("loop.mp3")
    os.mkfifo(tmp_path / "pipe.mp3")
    loop, talk = list_items([tmp_path], OPTIONS)
    assert (loop.name, talk.transcripts) == ("loop", (tmp_path / "talk.wav.srt",))


def test_a_playlist_names_files_as_players_write_them(tmp_path):
    names = ["a b.mp3", "sub/b.mp3", "c d.mp3", "100%25.mp3"]
    touch(tmp_path, *names)
    lines = [(tmp_path / "a b.mp3").as_uri(), "sub\\b.mp3", "c%20d.mp3", "100%25.mp3"]
    (tmp_path / "list.m3u").write_text("\n".join(lines))
    items = list_items([tmp_path / "list.m3u"], OPTIONS)
    assert [item.input for item in items] == [tmp_path / name for name in names]


def test_the_pieces_of_a_stream_are_not_episodes(tmp_path):
    (tmp_path / "a.m3u8").write_text("#EXTM3U\n#EXT-X-TARGETDURATION:3\nhttp://127.0.0.1/0.ts\n")
    (item,) = list_items([tmp_path / "a.m3u8"], OPTIONS)
    assert "pieces of one stream" in item.problem


def test_a_moved_feed_resolves_from_its_new_place_and_keeps_its_login_to_its_server():
    pages = {"/old": redirect("/new/feed")}
    with website(pages) as site:
        links = ["a.mp3", f"{site.url}/b.mp3", "http://127.0.0.1:1/c.mp3"]
        document = feed(*(episode(link, link) for link in links))
        pages["/new/feed"] = document.replace("UTF-8", "UTF-16").encode("utf-16")
        login = site.url.replace("//", "//me:SECRET@")
        items = list_items([f"{login}/old"], OPTIONS)
    assert [item.input for item in items] == [f"{login}/new/a.mp3", f"{login}/b.mp3", links[2]]


def test_an_input_that_cannot_be_listed_does_not_hide_the_others(tmp_path):
    touch(tmp_path, "a.mp3", "empty/notes.txt")
    (tmp_path / "feed.xml").write_text("<rss><channel>")
    (tmp_path / "list.m3u").write_text("#EXTM3U\r\na.mp3\r\n")
    with website({}) as site:
        inputs = [tmp_path / name for name in ("gone", "empty", "feed.xml", "list.m3u")]
        problems = [item.problem for item in list_items([f"{site.url}/f", *inputs], OPTIONS)]
    for problem, cause in zip(problems, ["404", "not exist", "no recordings", "XML"], strict=False):
        assert cause in problem
    assert problems[4:] == [None]


def test_a_feed_is_followed_through_its_pages_and_equal_guids_are_kept_apart():
    def link(path):
        return f'<atom:link rel="next" href="{path}"/>'

    pages = {
        "/1": "\n" + feed(episode("A", "a.mp3", guid="1"), "<item/>", channel=link("/2")),
        "/2": feed(episode("A", "/b.mp3", guid="1"), channel=link("/1")),
    }
    with website(pages) as site:
        items = list_items([f"{site.url}/1"], OPTIONS)
    assert [item.input for item in items] == [f"{site.url}/a.mp3", f"{site.url}/b.mp3"]
    assert len({item.name for item in items}) == 2


def test_a_page_of_several_recordings_is_a_playlist(audio):
    page = '<html><title>Talks</title><audio src="/a.mp3"></audio><audio src="/b.mp3"></audio>'
    with website({"/talks.html": page, "/a.mp3": audio}) as site:
        items = list_items([f"{site.url}/talks.html", f"{site.url}/a.mp3"], OPTIONS)
    assert [item.input.removeprefix(site.url) for item in items] == ["/a.mp3", "/b.mp3", "/a.mp3"]


@pytest.mark.parametrize("address", ["file:///tmp/a.mp3", "/tmp/a.mp3", "a.mp3", "C:\\a", "-", ""])
def test_a_feed_never_names_a_local_file(address):
    links = f'<podcast:transcript url="{address}"/><podcast:chapters url="{address}"/>'
    (item,) = parse_feed(feed(episode("A", address, links)).encode()).items
    assert not item.transcripts and not item.chapter_files
    with pytest.raises(InputError, match="not http"), open_item(item, OPTIONS):
        pass


def test_a_feed_with_entities_is_refused():
    with pytest.raises(InputError, match="not sound XML"):
        parse_feed(b'<!DOCTYPE rss [<!ENTITY a "b">]><rss>&a;</rss>')


@given(st.text() | st.sampled_from(["../../x", "..", "CON", "a/b\\c:d", "-rf", "爱" * 500]))
def test_any_title_makes_a_plain_file_name(title):
    name = name_for(title, "0123456789")
    assert Path(name).name == name and name[0] not in ".-"
    assert not set(name) & set('<>:"/\\|?*. \0\n') and len(name.encode()) < 200


def test_equal_stems_get_distinct_names_that_stay():
    first, second, third = (Item(id, stem, Path()) for id, stem in zip("abc", "xXy", strict=True))
    assert output_names([first, second, third], [], ".txt") == ["x-a.txt", "X-b.txt", "y.txt"]
    earlier = [Record("a", "", "x.chapters.json", "done", sha256="0")]
    assert output_names([first, second], earlier, ".txt") == ["x.txt", "X-b.txt"]
    assert output_names([second], earlier, ".txt") == ["X-b.txt"]


@pytest.mark.parametrize(
    ("duration", "transcript", "used", "warnings"),
    [
        ("0:50", srt(48), True, []),
        ("0:50", srt(10), False, ["A transcript was not used"]),
        ("0:50", 404, False, ["A transcript was not used"]),
        ("0:35", srt(34), False, ["the feed says 00:35", "another length"]),
        ("0:35", srt(49), True, ["the feed says 00:35"]),
    ],
    ids=["fits", "other-cut", "missing", "advert-inserted", "feed-is-wrong"],
)
def test_a_feeds_transcript_is_used_where_it_fits(audio, duration, transcript, used, warnings):
    extra = f"<itunes:duration>{duration}</itunes:duration>"
    extra += '<podcast:transcript url="/t" type="application/x-subrip"/>'
    with website({"/a.mp3": audio, "/t": transcript}) as site:
        (item,) = parse_feed(feed(episode("A", "/a.mp3", extra)).encode(), site.url).items
        with open_item(item, OPTIONS) as opened:
            assert bool(opened.options.transcript) == used
    assert opened.options.title == "A"
    assert all(part in warning for part, warning in zip(warnings, opened.warnings, strict=True))


def test_a_chapter_list_beside_the_media_is_not_its_transcript(audio, tmp_path):
    (tmp_path / "a.mp3").write_bytes(audio)
    (tmp_path / "a.vtt").write_text(
        "WEBVTT\n\n00:00.000 --> 00:20.000\nOne\n\n00:20.000 --> 00:50.000\nTwo &amp; more\n"
    )
    (tmp_path / "a.en.srt").write_text(srt(48))
    (item,) = list_items([tmp_path], OPTIONS)
    with open_item(item, OPTIONS) as opened:
        assert opened.options.transcript == tmp_path / "a.en.srt"
    assert pairs(own_chapters(item, OPTIONS)) == LIST


def test_a_creators_chapters_are_found_wherever_the_feed_keeps_them(audio, tmp_path):
    (tmp_path / "a.mp3").write_bytes(audio)
    embed_chapters(tmp_path / "a.mp3", chapters(*LIST))
    places = [
        '<podcast:chapters url="/c.json" type="application/json+chapters"/>',
        '<psc:chapters version="1.2"><psc:chapter start="0" title="One"/>'
        '<psc:chapter start="00:20" title="Two &amp; more"/></psc:chapters>',
        "<description><![CDATA[<p>Hi.</p><ul><li>0:00 One</li><li><a>0:20</a> Two &amp; more</li>"
        "</ul>]]></description>",
    ]
    entries = [episode(str(n), "/absent.mp3", place) for n, place in enumerate(places)]
    pages = {
        "/feed": feed(*entries, episode("Tagged", "/a.mp3")),
        "/a.mp3": (tmp_path / "a.mp3").read_bytes(),
        "/c.json": '{"version": "1.2.0", "chapters": [{"startTime": 0, "title": "One"},'
        '{"startTime": 20, "title": "Two & more"}]}',
    }
    with website(pages) as site:
        items = list_items([f"{site.url}/feed"], OPTIONS)
        assert [pairs(own_chapters(item, OPTIONS)) for item in items] == [LIST] * 4
        assert own_chapters(items[-1], OPTIONS, download=False) is None
