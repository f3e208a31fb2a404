"""Questions about recordings, with their right answers."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal, get_args

from chaptr.core.rows import read_rows
from chaptr.lalm.spans import Span

Task = Literal["grounding", "description", "summary"]
TASKS: tuple[Task, ...] = get_args(Task)


@dataclass(frozen=True)
class Question:
    """A summary has a span for each part. The other tasks have one, with the event as its text."""

    audio: str
    duration: float
    task: Task
    spans: tuple[Span, ...]

    def __post_init__(self) -> None:
        if not self.spans or not all(0 <= s.start < s.end <= self.duration for s in self.spans):
            raise ValueError("it needs spans that lie within the recording")


def read_question_file(path: Path) -> list[Question]:
    return read_rows(path, Question, "chaptr train questions")
