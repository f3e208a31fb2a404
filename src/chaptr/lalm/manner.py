"""How a model was trained to be asked. An adapter keeps this in chaptr.json beside its weights."""

import json
import re
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from chaptr.core.errors import InputError
from chaptr.core.files import replacing
from chaptr.core.rows import row_parser
from chaptr.lalm.markers import GIGACHAT_LAYOUT, MOSS_LAYOUT, MarkerLayout
from chaptr.lalm.prompts import EMPTY_REASONING, TIME_REQUEST, boundary_question

FILE_NAME = "chaptr.json"
VERSION = 1


@dataclass(frozen=True)
class Manner:
    """`question` is the boundary question; `timed` says that it asks for a time as well.

    `thinks` says that replies begin with a think block. `max_seconds` is the longest clip that
    the model should hear, and `model` the checkpoint that an adapter was trained on.
    """

    question: str
    timed: bool
    thinks: bool
    layout: MarkerLayout
    max_seconds: float = 600.0
    model: str | None = None

    def __post_init__(self) -> None:
        if self.max_seconds < 1:
            raise ValueError("max_seconds must be at least 1")

    @property
    def without_reasoning(self) -> str:
        """What to put in the model's mouth so that it answers at once."""
        return EMPTY_REASONING if self.thinks else ""

    @property
    def with_time(self) -> "Manner":
        return (
            self if self.timed else replace(self, question=self.question + TIME_REQUEST, timed=True)
        )

    def save(self, folder: Path) -> None:
        with replacing(folder / FILE_NAME) as path:
            path.write_text(json.dumps({"version": VERSION, **asdict(self)}, indent=2) + "\n")

    @classmethod
    def load(cls, folder: Path) -> "Manner | None":
        """None for an adapter that was trained elsewhere and has no such file."""
        path = folder / FILE_NAME
        if not path.exists():
            return None
        try:
            fields = json.loads(path.read_bytes())
            if not isinstance(fields, dict) or fields.pop("version", None) != VERSION:
                raise ValueError(f"it is not of version {VERSION}")
            return row_parser(cls)(json.dumps(fields))
        except (OSError, ValueError, RecursionError, InputError) as error:
            raise InputError(
                f"{path} is unusable ({error}); copy the adapter again, or upgrade chaptr."
            ) from None


def native_manner(model_type: str, name: str) -> Manner:
    """A published model's manner. A server gives no `model_type`, so its name must tell."""
    known = f"{model_type or name}".lower()
    if "moss" in known:
        thinks = not re.search(r"[-_]instruct(?![a-z])(?!.*thinking)", name.lower())
        return Manner(boundary_question(timed=True), True, thinks, MOSS_LAYOUT)
    if "gigachat" in known:
        return Manner(boundary_question(timed=True), True, False, GIGACHAT_LAYOUT, 7200.0)
    return Manner(boundary_question(), False, False, MarkerLayout())
