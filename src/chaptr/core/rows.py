"""Data sets as JSON Lines files, with one dataclass a line."""

import io
import json
from collections.abc import Callable, Iterable
from dataclasses import asdict
from pathlib import Path
from typing import Any, TypeVar

from chaptr.core.errors import InputError
from chaptr.core.files import replacing

Row = TypeVar("Row")


def row_parser(kind: type[Row]) -> Callable[[str], Row]:
    """Reads a JSON object as a dataclass. Its ValueError names the first wrong one."""
    from pydantic import ConfigDict, Json, TypeAdapter, ValidationError

    # Strict, or `"boundary": false` would be read as a boundary at 0 s.
    config = ConfigDict(strict=True, allow_inf_nan=False, extra="forbid")
    # A plain dataclass takes these settings only from a type around it.
    around = tuple[Json[kind]]  # type: ignore[valid-type]
    adapter = TypeAdapter[tuple[Row]](around, config=config)

    def parse(text: str) -> Row:
        try:
            return adapter.validate_python((text,))[0]
        except ValidationError as error:
            first = error.errors()[0]
            field, fault = (
                ".".join(map(str, first["loc"][1:])),
                first["msg"].removeprefix("Value error, "),
            )
            raise ValueError(f"{field[:60]}: {fault}" if field else fault) from None

    return parse


def read_rows(path: Path, kind: type[Row], made_by: str) -> list[Row]:
    """`made_by` is the command that writes such a file."""
    try:
        data = path.read_bytes()
        text = data.decode(json.detect_encoding(data))
    except OSError as error:
        raise InputError(
            f"Cannot read {path} ({error.strerror}); name a folder that `{made_by}` has finished."
        ) from None
    except UnicodeError:
        raise InputError(f"{path} is not UTF-8 text; save it as UTF-8.") from None
    rows, parse = [], row_parser(kind)
    for number, line in enumerate(io.StringIO(text, newline=None), 1):
        try:
            rows += [parse(line.strip())] if line.strip() else []
        except ValueError as error:
            raise InputError(
                f"Line {number} of {path} is unusable ({error}); "
                f"correct it, or run `{made_by}` again."
            ) from None
    return rows


def write_rows(path: Path, rows: Iterable[Any]) -> None:
    with replacing(path) as temporary, temporary.open("w", encoding="utf-8") as file:
        for row in rows:
            file.write(json.dumps(asdict(row), ensure_ascii=False) + "\n")
