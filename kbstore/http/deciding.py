"""This module answers what a request asks of one revision."""

import time
from collections.abc import Callable, Iterable, Iterator
from datetime import datetime
from typing import Any, TypeVar

from kbstore import Result, limits
from kbstore.errors import InputError, LimitError
from kbstore.http.asking import Asked
from kbstore.http.edition import Edition

T = TypeVar("T")
Answered = tuple[dict[str, Any], list[Result]]
"""This is the content of a response, and the decisions in it."""
Answering = Callable[[Edition, Asked], Answered]


def decide(edition: Edition, asked: Asked) -> Answered:
    result = edition.infer(asked.cases[0], asked.goal, asked.now)
    return _answer(edition, result, asked), [result]


def batch(edition: Edition, asked: Asked) -> Answered:
    """All cases share one clock. One that is wrong refuses the whole batch."""
    now, answers, results = asked.now or datetime.now().astimezone(), [], []
    if asked.goal is not None:
        edition.engine.network.goal(asked.goal)
    for number, facts in enumerate(_in_time(asked.cases)):
        try:
            results.append(edition.infer(facts, asked.goal, now))
            answers.append(_answer(edition, results[-1], asked))
        except InputError as error:
            raise InputError(f"cases[{number}]: {error}") from None
    return edition.stamp | {"results": answers}, results


def question(edition: Edition, asked: Asked) -> Answered:
    """A consultation is a decision only once there is nothing left to ask."""
    consultation = edition.consult(asked.cases[0], asked.goal, asked.now)
    content = consultation.to_json() | edition.stamp | {"result": edition.answer(consultation.result)}
    return content, [] if consultation.question else [consultation.result]


def _answer(edition: Edition, result: Result, asked: Asked) -> dict[str, Any]:
    answer = edition.answer(result)
    if asked.how:
        every = [result.goal[0]] if result.goal else list(result.values)
        proved = every if asked.how is True else asked.how
        answer["how"] = {name: result.how(name).to_json() for name in _in_time(proved)}
    if asked.why_not:
        answer["why_not"] = {target: result.why_not(target).to_json() for target in _in_time(asked.why_not)}
    return answer


def _in_time(steps: Iterable[T]) -> Iterator[T]:
    deadline = time.monotonic() + limits.REQUEST_SECONDS
    for step in steps:
        if time.monotonic() > deadline:
            raise LimitError(
                f"the request takes over {limits.REQUEST_SECONDS} seconds; ask for less at a time"
            )
        yield step
