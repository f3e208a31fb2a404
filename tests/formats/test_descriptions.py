import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.chapter_lists import chapters, pairs

from chaptr.core.errors import InputError
from chaptr.formats import check_text, merge_description, parse_chapters, render

LISTED = [(0, "Intro"), (150, "80s music (live)"), (3723, "Q&A: 3 things?")]
CLOCKS = [("0:00", "2:30"), ("2:30", "1:02:03"), ("1:02:03", "1:10:00")]
PROSE_ABOVE = "Recorded live at 10:30\n10:30 am sharp, as in John 3:16\n\nChapters:\n"
PROSE_BELOW = "\n\nJoin us on Friday at 8:00 pm, or at 20:00\nhttps://example.com:8080/?t=90s\n"
NEW = chapters((0, "One"), (20, "Two"), (40, "Three"))
BLOCK = "00:00 One\n00:20 Two\n00:40 Three\n"


def typed(layout, between="\n"):
    return between.join(
        layout.format(n=n, time=time, end=end, title=title)
        for n, ((_, title), (time, end)) in enumerate(zip(LISTED, CLOCKS, strict=True), 1)
    )


@pytest.mark.parametrize(
    "layout",
    [
        *("{time} {title}", "  {time}\t{title}  ", "{time}\u00a0{title}", "{time} - {title}"),
        *("{time}: {title}", "{time}-{title}", "{time} — {title}", "{time} | {title}"),
        *("{time}. {title}", "{time}, {title}", "{time};{title}", "{time} -> {title}"),
        *("({time}) {title}", "[{time}] {title}", "[{time}] - {title}", "【{time}】{title}"),
        *("- {time} {title}", "• {time} {title}", "⌨️ ({time}) {title}", "* **{time}** {title}"),
        *("{n}. {time} {title}", "{n}) [{time}] {title}", "0{n} - {time} - {title}"),
        *("Chapter {n}: {time} {title}", "| {time} | {title} |", "**{time} {title}**"),
        *("[{time}](https://example.com/?t=1) {title}", "- [{time} {title}](#t=1)"),
        *("{time} - {end} {title}", "{time}–{end}: {title}", "[{time} to {end}] {title}"),
        *("{title} {time}", "{title} - {time}", "{title}: {time}", "{title} ({time})"),
        *("- {title} [{time}]", "{n}. {title} @ {time}", "{title} ..... {time}"),
        *("{title}\t{time}", "{title} ({time} - {end})", "{title} at {time}"),
        *('"{time}","{title}"', "<li>{time} {title}</li>", "{time} {title}<br>"),
        *("{time}\n{title}", "{time} {title}\nA few words about it.", "{time} {title}\n"),
        *(
            "\u200f{time}\u200f - {title}",
            "{title} \u2066{time}\u2069",
            "\u202b{time} {title}\u202c",
        ),
        *("{time} ➡️ {title}", "{time}｜{title}", "「{time}」{title}"),
        *(
            "{n}、{time} {title}",
            "第{n}章 {time} {title}",
            "iv. {time} {title}",
            "{time} min {title}",
        ),
        *(
            "{time},{end},{title}",
            "{title}\t{time}\t{end}",
            "{n};{time};{title};;",
            "{title}:{time}",
        ),
        *('"{title}","{time}"', "| {time} | {end} | {title} |", "## {title} ({time})"),
        *('<p><a href="#t">{time}</a>&nbsp;{title}</p>', "**{title}** {time}"),
    ],
)
def test_a_list_is_found_among_prose_however_it_is_typed(layout):
    for text in (typed(layout), PROSE_ABOVE + typed(layout) + PROSE_BELOW):
        result = parse_chapters(text)
        assert (pairs(result), result.warnings) == (LISTED, ())


@pytest.mark.parametrize(
    "text",
    [
        typed("({time}) {title}", " "),
        "Topics: " + typed("{time} {title}", " | "),
        typed("{title} {time}", ", "),
        typed("{title}\n{time}"),
        typed("{title}\n{time}\n"),
        typed("{time}\n\n{title}\n"),
        typed("<li>{time} {title}</li>", ""),
        "０：００ Intro\n２：３０ 80s music (live)\n１：０２：０３ Q&A: 3 things?",
        "0,Intro\n150, 80s music (live)\n3723,Q&A: 3 things?",
        "00:00:00.000 Intro\n00:02:30,000 80s music (live)\n62:03 Q&A: 3 things?",
        "0s Intro\n2m30s 80s music (live)\n1h 2m 3s Q&A: 3 things?",
        "0 Intro\n150.0 80s music (live)\n3723 Q&A: 3 things?",
        "0:00 Intro\n80s music (live) - 2:30\n\nPart two\n[1:02:03] Q&A: 3 things?",
        "0:00 Intro\n2:30 80s music (live)\n1:02:03 Q&A: 3 things?\n\n20:00 is when we go live",
    ],
)
def test_other_spellings_of_the_same_list(text):
    assert pairs(parse_chapters(text)) == LISTED


@pytest.mark.parametrize(
    "title",
    [
        "John 3:16",
        "10:30 meeting",
        "PM interviews",
        "-5 degrees",
        "#1 pick",
        "... and more",
        "(Ad)",
    ],
)
def test_a_title_keeps_what_looks_like_a_time_or_a_separator(title):
    text = f"00:00 {title}\n05:00 {title}\n09:00 {title}"
    assert pairs(parse_chapters(text)) == [(0, title), (300, title), (540, title)]


@pytest.mark.parametrize("title", ["1984", "Chasing the 0s", "++ Teaser", "*Sigh*", "And so ..."])
def test_a_title_before_its_time_stays_whole(title):
    assert pairs(parse_chapters(f"A - 0:00\n{title} - 5:00")) == [(0, "A"), (300, title)]


def test_starts_need_no_titles():
    for text in ("0:00\n2:22.5\n", "0\n142.5\n", "# starts\n0\n\n142,5", "0s\n142.5s", "0\n2:22.5"):
        assert pairs(parse_chapters(text)) == [(0, ""), (142.5, "")]


@pytest.mark.parametrize("title", ["GPT models", "IT jobs", "The <div> tag"])
def test_a_list_with_blank_lines_keeps_every_title(title):
    assert pairs(parse_chapters(f"0:00 A\n\n5:00 {title}")) == [(0, "A"), (300, title)]


def test_verses_in_the_first_title_are_no_chapters():
    text = "0:00 John 3:16 and 4:12\n9:00 B"
    assert pairs(parse_chapters(text)) == [(0, "John 3:16 and 4:12"), (540, "B")]


def test_a_time_may_touch_a_title_that_has_no_spaces():
    assert pairs(parse_chapters("はじめに0:00\n本編2:30")) == [(0, "はじめに"), (150, "本編")]


@pytest.mark.parametrize("slip", ["2.30", "2;30", "2: 30", "2::30", "2-30", "2m30", "2:3", "2:300"])
@pytest.mark.parametrize("layout", ["{} Title", "7. {} Title", "Title - {}"])
@pytest.mark.parametrize("after", [["5:00"], []])
def test_a_mistyped_time_never_loses_its_chapter(slip, layout, after):
    with pytest.raises(InputError, match=f"line 2: {slip} "):
        parse_chapters("\n".join(map(layout.format, ["0:00", slip, *after])))


@pytest.mark.parametrize(
    "text",
    [
        "0:00 A\n1:00 B\nSponsor: 2:30 Acme\n5:00 C",
        "0:00 A\n1:00 B\n2:00 C 2:30 Joined\n5:00 D",
        "0:00 A\n1:00 B\nTotal time: 9:00",
        "0:00 A\n1:00 B\n230 No colon\n5:00 C",
        "0:00 A\n\n5:00 PM duties",
        "0:00 A\n1:00 B\n  We meet at 2:30\n5:00 C\n  We part at 2:40",
    ],
)
def test_a_time_that_fits_the_list_is_not_left_out_silently(text):
    result = parse_chapters(text)
    assert pairs(result)[0] == (0, "A")
    assert result.warnings == ("Left out the time on line 3, as not part of the list on line 1.",)


@pytest.mark.parametrize("note", ["4.99 a month", "04.01.2027", "2027-01-04", "See 9:00 of part 1"])
def test_a_number_that_does_not_fit_the_list_is_prose(note):
    result = parse_chapters(f"0:00 A\n{note}\n5:00 B")
    assert (pairs(result), result.warnings) == ([(0, "A"), (300, "B")], ())


def test_a_range_gives_the_end():
    assert parse_chapters("0:00-1:00 A\n2:00-3:00 B").chapters[0].end == 60


def test_disorder_and_a_second_list_are_warned_about():
    result = parse_chapters("0:00 A\n5:00 C\n2:00 B\n\nLast week:\n0:00 X\n1:00 Y")
    assert pairs(result) == [(0, "A"), (120, "B"), (300, "C")]
    assert "line 6 and 1 more" in result.warnings[0]
    assert "sorted" in result.warnings[1]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("0:00 A\n1:75 B\n3:00 C", "line 2: '1:75' is not a time"),
        ("0:00 A\n00:01:02:15 B", "line 2: '00:01:02:15' is not a time"),
        ("0.00 A\n1.30 B", "line 2: 1.30 could be"),
        ("0:00 A\n1.30 B\n3:00 C", "line 2: 1.30 could be"),
        ("0:00 A\n49:00:00 B", "line 2: The time is past the limit of 48 hours"),
        ("0:00\n1.30\n3:00", "line 2: 1.30 could be"),
        ("0:00 A\n\n1:00 B\n\n1.02.03 C", "line 5: 1.02.03 could be the time 1:02:03"),
        ("00:00,A\n12:30,B\n25:10:00,C", "line 3: .*spreadsheet's spelling of 25:10"),
        ("1. Song 3:45\n2. Other 2:58", "line 2: .*may be lengths"),
        ("00:00:00;00 A\n00:02:30;15 B", "line 1: .* is not a time"),
        ("0 min A\n5 min B", "no chapters"),
        ("0,60,A\n60,90,B", "no chapters"),
        ("At 0:00 A\nAt 1:02:03 B", "no chapters"),
        ("1 Apples\n2 Pears", "no chapters"),
        ("We start at 10:30", "no chapters"),
        ("", "no chapters"),
    ],
)
def test_an_unclear_list_gets_a_message(text, message):
    with pytest.raises(InputError, match=message):
        parse_chapters(text)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("", BLOCK),
        ("About it.\n", f"About it.\n\n{BLOCK}"),
        ("  Indented.", f"  Indented.\n\n{BLOCK}"),
        ("Live at 10:30\n20:00 Doors", f"Live at 10:30\n20:00 Doors\n\n{BLOCK}"),
        ("A\n\nTimestamps:\n\nLinks", f"A\n\nTimestamps:\n{BLOCK}\nLinks\n"),
        ("A\r\n- Old (0:00)\r\n- Older (9:00)\r\nB", f"A\n{BLOCK}B\n"),
        ("A\n\n0:00 Old\n\n5:00 Older\n\nB", f"A\n\n{BLOCK}\nB\n"),
        ("0:00 Old\nMy note\n5:00 Older\n\nB", f"{BLOCK}\nMy note\n\nB\n"),
        (f"{BLOCK}09:00 Stale\n", BLOCK),
        ("0:00 A\n30:00 B\n\n20:00 Premiere", f"{BLOCK}\n20:00 Premiere\n"),
        ("Chapters\n18:00 A\n20:00 B", f"Chapters\n{BLOCK}"),
        ("Mon\n18:00 Quiz\n20:00 Film", f"Mon\n18:00 Quiz\n20:00 Film\n\n{BLOCK}"),
        ("0:00 A\n1:00 B\nTotal time: 9:00", f"{BLOCK}\nTotal time: 9:00\n"),
        ("Topics: 0:00 A, 1:00 B, 2:00 C\nBye", f"Topics:\n{BLOCK}Bye\n"),
    ],
)
def test_the_list_is_added_or_replaced_and_the_prose_stays(before, after):
    assert merge_description(before, NEW) == after
    assert merge_description(after, NEW) == after


LINES = [
    *("", "", "Prose.", "Chapters:", "0:00 Old", "0:10 Old", "5:00 Old", "Old - 6:00", "7:00"),
    *("Live at 20:00", "9:00 pm show", "a <3 b", "(0:00) A (1:00) B (2:00) C", "00:20 Two"),
]


@settings(max_examples=300)
@given(st.lists(st.sampled_from(LINES), max_size=10))
def test_merging_twice_changes_nothing(lines):
    once = merge_description("\n".join(lines), NEW)
    assert merge_description(once, NEW) == once
    assert BLOCK in once
    assert once.count("Prose.") == lines.count("Prose.") or "7:00" in lines


def test_a_merged_description_is_within_youtubes_limits():
    text, written = render(NEW, "youtube", "I <3 this")
    assert (check_text(text), text[:9]) == ([], "I ‹3 this")
    assert "Replaced < and >" in written.warnings[0]
    fits = "é" * ((5000 - len(BLOCK) - 1) // 2)
    assert not check_text(merge_description(fits, NEW))
    with pytest.raises(InputError, match="bytes over YouTube's limit of 5,000"):
        merge_description(fits + "é", NEW)


def test_a_description_takes_no_other_format():
    with pytest.raises(InputError, match="-f json"):
        render(NEW, "json", "About it.")
