import io
import sys
import tempfile
import traceback
from contextlib import nullcontext

import pytest
from support.cli import chaptr
from support.media import PICTURE, TONE, generate, speech
from support.website import episode, feed, redirect, website

from chaptr.core import progress
from chaptr.core.cache import Cache
from chaptr.core.errors import ChaptrError, InputError
from chaptr.core.options import Options
from chaptr.evidence.fit import misfit_warnings
from chaptr.media import process, web
from chaptr.media.addresses import public
from chaptr.media.source import open_source

SRT = "1\n00:00:01,000 --> 00:00:{:02d},000\nHello there.\n"
COOKIE = "127.0.0.1\tFALSE\t/\tFALSE\t0\tsession\tSECRET\n"


@pytest.fixture(scope="module")
def mp3(tmp_path_factory):
    path = tmp_path_factory.mktemp("audio") / "a.mp3"
    return generate(path, seconds=40, options="-metadata title=Tagged")


@pytest.fixture
def site(mp3):
    with website({"/a.mp3": mp3.read_bytes()}) as site:
        yield site


@pytest.fixture(autouse=True)
def nothing_left_behind(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("temporary")
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    yield
    assert not list(folder.iterdir())


def opened(input, **options):
    with open_source(input, Options(**options)) as source:
        return source


def pipe(monkeypatch, data):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))


def test_the_title_comes_from_the_option_or_tags_and_never_the_name(mp3, tmp_path):
    assert (opened(mp3).title, opened(mp3).file) == ("Tagged", mp3)
    assert opened(mp3, title="Given").title == "Given"
    assert opened(generate(tmp_path / "Name.wav")).title is None


def test_stdin_takes_an_mp4_whose_index_comes_last(tmp_path, monkeypatch):
    pipe(monkeypatch, generate(tmp_path / "a.m4a").read_bytes())
    with open_source("-", Options()) as source:
        assert len(source.recording.read(1, 2)) == 16000
        assert source.file is None


def test_stdin_takes_a_transcript_and_names_itself_in_errors(monkeypatch):
    pipe(monkeypatch, SRT.format(5).encode())
    assert opened("-").transcript.cues[0].text == "Hello there."
    for data, message in ((b"", "pipe was empty"), (b"\1junk", "^The piped input is not audio")):
        pipe(monkeypatch, data)
        with pytest.raises(InputError, match=message):
            opened("-")


@pytest.mark.parametrize(
    ("spoken", "end", "problem"),
    [(True, 38, None), (True, 10, "speech goes on"), (False, 10, None), (False, 59, "at 00:40")],
    ids=["fits", "advert-inserted", "long-outro", "longer-cut"],
)
def test_a_transcript_of_another_cut_draws_a_warning(mp3, tmp_path, spoken, end, problem):
    (tmp_path / "a.srt").write_text(SRT.format(end))
    media = speech(tmp_path / "talk.wav", 40) if spoken else mp3
    source = opened(media, transcript=tmp_path / "a.srt")
    warnings = misfit_warnings(source, Cache())
    assert [problem in warning for warning in warnings] == ([True] if problem else [])


@pytest.mark.parametrize("answers_head", [True, False])
def test_a_url_is_revalidated_and_fetched_again_only_when_it_changed(
    site, mp3, tmp_path, answers_head
):
    site.answers_head = answers_head
    first = opened(f"{site.url}/a.mp3")
    assert first.title == "Tagged" and first.file is None
    site.bodies_sent.clear()
    assert opened(f"{site.url}/a.mp3").recording.identity == first.recording.identity
    assert not site.bodies_sent
    site.pages["/a.mp3"] = generate(tmp_path / "advert.mp3", seconds=2).read_bytes()
    assert opened(f"{site.url}/a.mp3").recording.estimated_duration == pytest.approx(2, abs=0.2)


def test_a_known_download_starts_no_process(site, monkeypatch):
    first = opened(f"{site.url}/a.mp3")
    monkeypatch.delattr(process, "running")
    assert opened(f"{site.url}/a.mp3").recording.identity == first.recording.identity


def test_a_login_does_not_follow_a_redirect_to_another_server(site):
    with website({"/moved": redirect(f"{site.url}/a.mp3")}) as first:
        assert opened(first.url.replace("//", "//me:SECRET@") + "/moved").recording
    assert all(headers["Authorization"] for _, _, headers in first.requests)
    assert not any(headers["Authorization"] for _, _, headers in site.requests)


@pytest.mark.parametrize(
    ("name", "shown"),
    [
        ("episode-123_final.mp3", "episode-123_final.mp3"),
        ("MyShow-S01E02.mp3", "MyShow-S01E02.mp3"),
        ("a1b2c3d4e5f6g7", "..."),
        ("aB3_x9-Kq7_Lm2-Zp8.rss", "....rss"),
        ("feed.xml;key=short", "feed.xml"),
    ],
)
def test_a_key_in_the_last_part_of_an_address_is_not_shown(name, shown):
    assert public(f"https://example.org/{name}") == f"https://example.org/{shown}"


def test_a_download_is_not_reused_without_a_validator_or_when_corrupt(site):
    opened(f"{site.url}/a.mp3")
    (stored,) = (Cache().root / "downloads").iterdir()
    stored.write_bytes(stored.read_bytes()[:9000])
    assert opened(f"{site.url}/a.mp3").recording.estimated_duration > 39
    site.etags = False
    for _ in range(2):
        site.bodies_sent.clear()
        opened(f"{site.url}/a.mp3")
        assert site.bodies_sent


def test_an_unreachable_server_falls_back_on_the_download_with_a_warning(mp3):
    with website({"/a.mp3": mp3.read_bytes()}) as site:
        opened(f"{site.url}/a.mp3")
        site.pages["/a.mp3"] = 503
        assert "earlier download" in opened(f"{site.url}/a.mp3").warnings[0]
        with pytest.raises(ChaptrError, match=r"HTTP 503.*try again later"):
            opened(f"{site.url}/a.mp3", cache=False)


def test_a_page_gives_its_audio_and_title_with_progress(site):
    site.pages["/p.html"] = '<html><title>A talk</title><audio src="/a.mp3"></audio></html>'
    amounts = []

    def listener(description, total):
        amounts.append(-total)
        return nullcontext(amounts.append)

    with progress.listening(listener):
        assert opened(f"{site.url}/p.html").title.startswith("A talk")
    assert len(amounts) > 1 and sum(amounts) == 0
    site.bodies_sent.clear()
    opened(f"{site.url}/p.html")
    assert "/a.mp3" not in site.bodies_sent


def test_a_stream_in_segments_needs_every_one(site, tmp_path):
    generate(tmp_path / "list.m3u8", seconds=6, options="-hls_time 2 -hls_list_size 0")
    site.pages |= {f"/{path.name}": path.read_bytes() for path in tmp_path.iterdir()}
    source = opened(f"{site.url}/list.m3u8")
    assert source.recording.estimated_duration == pytest.approx(6, abs=0.3)
    assert source.title is None
    del site.pages["/list1.ts"]
    with pytest.raises(ChaptrError, match="Could not download"):
        opened(f"{site.url}/list.m3u8", cache=False)


def test_only_the_audio_of_a_video_is_downloaded(site, tmp_path):
    generate(tmp_path / "v.mpd", PICTURE, TONE, options="-c:v mpeg4")
    site.pages |= {f"/{path.name}": path.read_bytes() for path in tmp_path.iterdir()}
    assert opened(f"{site.url}/v.mpd").recording.estimated_duration == pytest.approx(3, abs=0.3)
    assert not any("stream0" in path for path in site.bodies_sent)


def test_a_truncated_file_is_reported_again_from_the_cache(mp3, tmp_path):
    (tmp_path / "a.mp3").write_bytes(mp3.read_bytes()[:9000])
    for _ in range(2):
        run = chaptr(tmp_path / "a.mp3", "--strict")
        assert run.code == 3 and "truncated" in run.err


def test_a_playlist_is_not_reduced_to_one_item(site):
    site.pages["/feed.xml"] = feed(*(episode(name, f"{site.url}/a.mp3") for name in "AB"))
    with pytest.raises(InputError, match="playlist or feed; use `chaptr batch"):
        opened(f"{site.url}/feed.xml")
    assert "/a.mp3" not in site.bodies_sent


def test_cookies_are_sent_but_never_changed_or_stored(site, mp3, tmp_path, capfd):
    cookies = tmp_path / "cookies.txt"
    cookies.write_text(COOKIE)
    site.pages["/a.mp3"] = lambda request: (
        mp3.read_bytes() if request.headers["Cookie"] == "session=SECRET" else 403
    )
    url = f"{site.url}/a.mp3?key=SECRET"
    with pytest.raises(InputError, match=r"a\.mp3 \(HTTP 403\); pass a login with --cookies"):
        opened(url)
    assert opened(url, cookies=cookies).recording
    assert cookies.read_text() == COOKIE
    assert not any(b"SECRET" in path.read_bytes() for path, _ in Cache().files())
    cookies.write_text(COOKIE.replace("\t", " "))
    with pytest.raises(InputError, match=r"^Line 1 of \S+ is not a cookie"):
        opened(url, cookies=cookies)
    assert "SECRET" not in "".join(capfd.readouterr())


def cut_short(request):
    request.wfile.write(
        b"HTTP/1.0 200 OK\r\nContent-Type: audio/mpeg\r\nContent-Length: 9999\r\n\r\nID3"
    )


def endless(request):
    request.wfile.write(
        b"HTTP/1.0 200 OK\r\nContent-Type: audio/mpeg\r\nicy-name: Radio\r\n\r\nID3"
    )


def stall(request):
    request.rfile.read(1)


@pytest.mark.parametrize(
    ("page", "message"),
    [
        (404, "HTTP 404"),
        (cut_short, "broke off.*try again later"),
        (stall, "timed out"),
        (endless, "live stream"),
        (lambda request: request.wfile.write(b"nonsense") and None, "Could not download"),
        (b"\1not audio", r"^http://\S+ is not audio"),
    ],
    ids=["missing", "cut-short", "stalled", "radio", "not-http", "junk"],
)
def test_failed_downloads_name_the_cause_and_no_key(site, monkeypatch, page, message):
    monkeypatch.setattr(web, "TIMEOUT_SECONDS", 1 if page is stall else 30)
    site.pages["/SECRET/b"] = page
    with pytest.raises(ChaptrError, match=message) as caught:
        opened(site.url.replace("//", "//me:SECRET@") + "/SECRET/b?key=SECRET")
    assert "SECRET" not in "".join(traceback.format_exception_only(caught.value))
    assert "\n" not in str(caught.value)


def test_a_file_url_is_not_opened(mp3):
    with pytest.raises(ChaptrError):
        opened(mp3.as_uri())
