from types import SimpleNamespace

from chaptr.core.options import Options
from chaptr.evaluate import answers
from chaptr.evaluate.questions import Question
from chaptr.lalm.spans import Span


def test_one_engine_answers_every_question(monkeypatch):
    engines = []

    def find(input, query, options):
        engines.append(options.engine)
        return SimpleNamespace(matches=(), warnings=())

    monkeypatch.setattr(answers, "find", find)
    question = Question("talk.mp3", 60, "grounding", (Span(0, 30, "bread"),))
    answers.evaluate_answers([question] * 2, Options(device="cpu"))
    assert engines == ["compact", "compact"]
