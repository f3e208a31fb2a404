import pytest
from hypothesis import given
from hypothesis import strategies as st

from chaptr.core.errors import InputError
from chaptr.core.rows import read_rows, write_rows
from chaptr.core.transcript import Sentence
from chaptr.train.timed.talks import Talk

LINE = '{"audio": "ü.wav", "transcript": "t.jsonl", "duration": 60, "split": "test"}'


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_rows_are_read_as_editors_save_them(tmp_path, encoding, ending):
    (tmp_path / "rows").write_bytes(ending.join([LINE, " ", LINE]).encode(encoding))
    assert read_rows(tmp_path / "rows", Talk, "") == [Talk("ü.wav", "t.jsonl", 60, "test")] * 2


@pytest.mark.parametrize(
    ("old", "new", "field"),
    [
        ("60", '"60"', "duration"),
        ("60", "NaN", "duration"),
        ("60", "true", "duration"),
        ('"test"', '"Test"', "split"),
        ('"audio"', '"Audio"', "audio"),
        ("}", "", "JSON"),
    ],
)
def test_a_wrong_value_is_named_with_its_line(tmp_path, old, new, field):
    (tmp_path / "rows").write_text(f"{LINE}\n{LINE.replace(old, new)}", "utf-8")
    with pytest.raises(InputError, match=f"Line 2 .*{field}"):
        read_rows(tmp_path / "rows", Talk, "")


@given(st.lists(st.text(), max_size=3))
def test_any_text_reads_back(tmp_path_factory, texts):
    path, rows = tmp_path_factory.getbasetemp() / "rows", [Sentence(0, 1.5, t) for t in texts]
    write_rows(path, rows)
    assert read_rows(path, Sentence, "") == rows
