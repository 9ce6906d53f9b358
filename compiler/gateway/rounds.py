"""Questions to a host of the 2026-07-28 era, which takes no requests.

A question is returned in place of the result, with a ticket. The call waits here until the host
calls again with the ticket and the answer. A ticket works once, and only for that very call.
"""

import json
import secrets
from collections import deque
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import anyio
from anyio.abc import TaskGroup
from mcp.shared.dispatcher import ProgressFnT
from mcp.shared.exceptions import MCPError
from mcp_types import INVALID_PARAMS

from ..client.connection import QUESTION
from ..client.failures import ServerDown
from ..client.messages import Json
from ..client.session import Caller

SECONDS_TO_ANSWER = 600
_KEY = "question"


@dataclass
class _Question:
    params: Json
    is_over: anyio.Event = field(default_factory=anyio.Event)
    answer: Json | None = None


class _RunningCall:
    """Its events are its questions in order, and then its result or its error."""

    def __init__(self, params: Mapping[str, Any]) -> None:
        self.params = params
        self.scope = anyio.CancelScope()
        self.progress: ProgressFnT | None = None
        self._questions: list[_Question] = []
        self._events: deque[_Question | Json | Exception] = deque()
        self._has_news = anyio.Event()

    def report(self, event: _Question | Json | Exception) -> None:
        self._events.append(event)
        self._has_news.set()

    async def next_event(self) -> _Question | Json | Exception:
        if not self._events:
            self._has_news = anyio.Event()
            await self._has_news.wait()
        return self._events.popleft()

    async def ask(self, params: Json) -> Json:
        question = _Question(params)
        self._questions.append(question)
        self.report(question)
        await question.is_over.wait()
        if question.answer is None:
            raise ServerDown("it has a question that the host did not answer")
        return question.answer

    async def pass_on_progress(
        self, progress: float, total: float | None, message: str | None
    ) -> None:
        if self.progress:
            await self.progress(progress, total, message)

    def abandon(self) -> None:
        self.scope.cancel()
        for question in self._questions:
            question.is_over.set()


class Rounds:
    def __init__(
        self, call: Callable[[Mapping[str, Any], Caller], Awaitable[Json]], tasks: TaskGroup
    ) -> None:
        self._call = call
        self._tasks = tasks
        self._waiting: dict[str, tuple[_RunningCall, _Question]] = {}

    async def answer(
        self, params: Mapping[str, Any], progress: ProgressFnT | None, elicitation: Json | None
    ) -> Json:
        if params.get("requestState") is not None:
            running = self._resume(params)
        elif elicitation is None:
            caller = Caller(progress=progress, elicitation=None, ask=_cannot_ask)
            return await self._call(params, caller)
        else:
            running = _RunningCall(params)
            caller = Caller(progress=None, elicitation=elicitation, ask=running.ask)
            if progress:
                caller = caller._replace(progress=running.pass_on_progress)
            self._tasks.start_soon(self._run, running, caller)

        running.progress = progress
        try:
            event = await running.next_event()
        except BaseException:
            running.abandon()
            raise
        if isinstance(event, _Question):
            return self._hold(running, event)
        if isinstance(event, Exception):
            raise event
        return event

    async def _run(self, running: _RunningCall, caller: Caller) -> None:
        with running.scope:
            try:
                running.report(await self._call(running.params, caller))
            except Exception as error:
                running.report(error)

    def _hold(self, running: _RunningCall, question: _Question) -> Json:
        ticket = secrets.token_urlsafe(24)
        self._waiting[ticket] = running, question
        self._tasks.start_soon(self._expire, ticket, question)
        return {
            "resultType": "input_required",
            "inputRequests": {_KEY: {"method": QUESTION, "params": question.params}},
            "requestState": ticket,
        }

    async def _expire(self, ticket: str, question: _Question) -> None:
        with anyio.move_on_after(SECONDS_TO_ANSWER):
            await question.is_over.wait()
        if ticket in self._waiting:
            running, _ = self._waiting.pop(ticket)
            running.abandon()

    def _resume(self, params: Mapping[str, Any]) -> _RunningCall:
        ticket = str(params["requestState"])
        if ticket not in self._waiting:
            raise MCPError(INVALID_PARAMS, "The `requestState` is unknown, used or expired")
        running, question = self._waiting.pop(ticket)
        if _what_is_called(params) != _what_is_called(running.params):
            running.abandon()
            raise MCPError(INVALID_PARAMS, "The `requestState` belongs to another call")
        answers = params.get("inputResponses")
        if isinstance(answers, dict) and isinstance(answers.get(_KEY), dict):
            question.answer = answers[_KEY]
        question.is_over.set()
        return running


def _what_is_called(params: Mapping[str, Any]) -> str:
    """The tool and its arguments as JSON, in which `true` is not `1`."""
    return json.dumps([params.get("name"), params.get("arguments") or {}], sort_keys=True)


async def _cannot_ask(_: Json) -> Json:
    raise ServerDown("it has a question, and this host cannot ask one")
