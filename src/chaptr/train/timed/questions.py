"""From transcribed recordings to verified questions and answers."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from chaptr.core.errors import ChaptrError
from chaptr.core.rows import row_parser, write_rows
from chaptr.evaluate.questions import Question, Task
from chaptr.models.server import Server
from chaptr.train.data.stage import Stage
from chaptr.train.timed.author import Author
from chaptr.train.timed.talks import Talk, read_talks

SLICE_SECONDS = 600


@dataclass(frozen=True)
class Assignment:
    talk: Talk
    task: Task
    start: float
    end: float


def write_questions(folder: Path, server: Server, tasks: Sequence[Task]) -> str | None:
    """A report, from the process that ends last."""
    assignments = {
        f"{talk.audio} {assignment.task} {assignment.start}": assignment
        for talk in read_talks(folder)
        for assignment in assign(talk, tasks)
    }
    stage = Stage(folder, "questions")
    stage.run("Writing questions", assignments, lambda a: _work(a, folder, server), server.map)
    return stage.finish(
        assignments, lambda: _write(folder, assignments, stage.results(assignments))
    )


def assign(talk: Talk, tasks: Sequence[Task]) -> Iterator[Assignment]:
    """Even slices of about ten minutes. A summary needs the whole recording."""
    for task in tasks:
        count = 1 if task == "summary" else max(1, round(talk.duration / SLICE_SECONDS))
        length = talk.duration / count
        yield from (Assignment(talk, task, i * length, (i + 1) * length) for i in range(count))


def _work(assignment: Assignment, folder: Path, server: Server) -> dict[str, Any]:
    talk, task = assignment.talk, assignment.task
    author = Author(server, talk.sentences(folder), talk.duration)
    drafts = author.draft(task, assignment.start, assignment.end)
    verified = [spans for spans in drafts if author.verify(task, spans)]
    kept = [author.confirm(task, spans) for spans in verified] if talk.split == "test" else verified
    questions = [
        asdict(Question(talk.audio, talk.duration, task, spans)) for spans in kept if spans
    ]
    return {"drafted": len(drafts), "verified": len(verified), "questions": questions}


def _write(folder: Path, assignments: dict[str, Assignment], results: dict[str, Any]) -> str:
    splits: dict[str, list[Question]] = {"train": [], "test": []}
    parse = row_parser(Question)
    for key, result in results.items():
        splits[assignments[key].talk.split] += [parse(json.dumps(q)) for q in result["questions"]]
    drafted, verified = (sum(r[name] for r in results.values()) for name in ("drafted", "verified"))
    if not any(splits.values()):
        raise ChaptrError(
            f"None of the {drafted} questions that --llm drafted passed; delete "
            f"{folder / 'progress' / 'questions'} and use a stronger model."
        )
    lines = [f"Drafted {drafted}, of which the verifier passed {verified}."]
    for split, questions in splits.items():
        write_rows(folder / f"{split}.jsonl", questions)
        counts = Counter(question.task for question in questions)
        lines.append(f"{split}: {', '.join(f'{n} {task}' for task, n in counts.items()) or 'none'}")
    return "\n".join(lines)
