"""A call's way through the gateway: judged, logged, sent once, and answered."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import anyio
from anyio.abc import TaskGroup
from mcp.shared.exceptions import MCPError

from ..client.failures import HttpStatus, NotRun, ServerDown, SessionGone, TimedOut
from ..client.messages import Json
from ..client.session import Caller, Session, relayed
from ..hosts.mcp.facts import FIND_TOOLS
from ..model.words import quote
from .calls import DIRECT, Call, Refusal, error_result, read_call, text_result
from .consent import require_consent
from .decisions import DecisionLog, Entry
from .grants import Grant, Grants
from .judge import Judge
from .offer import Offer
from .store import PrivateStore
from .upstream import Upstream


class Gateway:
    """`stores` are those of the servers that have one, by the server's name."""

    def __init__(
        self,
        *,
        grants: Grants,
        stores: Mapping[str, PrivateStore],
        cwd: str,
        start_seconds: float,
        log: DecisionLog,
        tasks: TaskGroup,
    ) -> None:
        self._agent = grants.at_start.agent
        self._log = log
        self._tasks = tasks
        self._has_started = False
        self._upstreams = {}
        tools = grants.first.tools.values()
        for name in sorted({grant.server for grant in tools}):
            self._upstreams[name] = Upstream(
                name=name,
                server=grants.at_start.plan.servers[name],
                store=stores.get(name),
                granted={grant.name for grant in tools if grant.server == name},
                cwd=cwd,
                start_seconds=start_seconds,
                tasks=tasks,
            )
        self._judge = Judge(grants, self._upstreams)
        self.offer = Offer(grants, self._upstreams, self._judge, log)

    def start(self, elicitation: Json | None) -> None:
        """At the host's first request, which says whether a server may ask questions."""
        if self._has_started:
            return
        self._has_started = True
        for name, upstream in self._upstreams.items():
            upstream.capabilities = relayed(elicitation)
            self._tasks.start_soon(self._report_start, name, upstream.prepare().done)

    async def _report_start(self, server: str, has_answered: anyio.Event) -> None:
        await has_answered.wait()
        self.offer.report_start(server)

    async def call(self, params: Mapping[str, Any], caller: Caller) -> Json:
        """Raises MCPError only to pass on the server's own."""
        call = read_call(params)
        entry = self._log.entry(route=call.route, tool=call.tool)
        try:
            if (call.route, call.tool) == (DIRECT, FIND_TOOLS):
                return await self._find(call, entry)
            return await self._forward(call, caller, entry)
        except Refusal as refusal:
            entry.refuse(refusal.decision, refusal.reason)
            return error_result(str(refusal))
        except MCPError:
            entry.end("error")
            raise
        except anyio.get_cancelled_exc_class():
            entry.end("cancelled")
            raise

    async def _find(self, call: Call, entry: Entry) -> Json:
        query = ""
        if isinstance(call.arguments, dict):
            query = str(call.arguments.get("query") or "")
        found = await self.offer.find(query)
        entry.allow()
        entry.end("ok")
        return text_result(found)

    async def _forward(self, call: Call, caller: Caller, entry: Entry) -> Json:
        grant = self._judge.grant_for(call)
        arguments = self._judge.arguments_for(call, grant)
        agreed = None
        if grant.asks:
            await self._ready_session(grant)
            self._judge.definition_for(call, grant)
            await require_consent(self._agent, call.tool, arguments or {}, caller, entry)
            agreed = arguments or {}
        try:
            try:
                result = await self._send(call, grant, caller, entry, agreed, arguments)
            except SessionGone:
                result = await self._send(call, grant, caller, entry, agreed, arguments)
        except ServerDown as failure:
            return self._failed(grant, failure, entry)
        if result.get("isError") is True:
            entry.end("error")
        else:
            entry.end("ok")
        return result

    async def _ready_session(self, grant: Grant) -> Session:
        return self._upstreams[grant.server].session_if_ready() or await self._wait_for(grant)

    async def _send(
        self,
        call: Call,
        grant: Grant,
        caller: Caller,
        entry: Entry,
        agreed: Json | None,
        arguments: Json | None,
    ) -> Json:
        """`agreed` are the arguments that a person said yes to."""
        upstream = self._upstreams[grant.server]
        session = upstream.session_if_ready()
        if session is None or agreed is not None:
            session = await self._ready_session(grant)
            # Meanwhile the tool may have been taken away or limited, or a link may have changed.
            grant = self._judge.grant_for(call)
            arguments = self._judge.arguments_for(call, grant)
            if grant.asks and agreed != (arguments or {}):
                reason = "what a person must agree to changed while it waited"
                raise Refusal(
                    "refused", reason, f"{quote(call.tool)} did not run: {reason}. Call it again."
                )
        definition = self._judge.definition_for(call, grant)
        if upstream.store:
            with _refusing_if_down(grant):
                upstream.store.keep_locked()

        params: Json = {"name": grant.name}
        if arguments is not None:
            params["arguments"] = arguments
        if call.meta:
            params["_meta"] = call.meta
        entry.allow()
        try:
            return await session.call(
                definition, params, self._judged_again(call, caller), grant.timeout
            )
        except TimedOut:
            upstream.check_alive(session)
            raise

    async def _wait_for(self, grant: Grant) -> Session:
        with _refusing_if_down(grant):
            return await self._upstreams[grant.server].ready(grant.timeout)

    def _judged_again(self, call: Call, caller: Caller) -> Caller:
        """A person can take minutes to answer, and the answer lets the call go on."""

        async def ask(question: Json) -> Json:
            answer = await caller.ask(question)
            try:
                self._judge.grant_for(call)
            except Refusal as refusal:
                raise ServerDown(f"the answer was not passed on: {refusal.reason}") from None
            return answer

        return caller._replace(ask=ask)

    def _failed(self, grant: Grant, failure: ServerDown, entry: Entry) -> Json:
        if isinstance(failure, NotRun):
            entry.end("not-run")
        elif isinstance(failure, TimedOut):
            entry.end("timed-out")
        elif isinstance(failure, HttpStatus):
            entry.end("failed", http_status=failure.status)
        else:
            entry.end("failed")

        cause = self._upstreams[grant.server].explain(failure)
        if failure.detail:
            cause += f" ({failure.detail})"
        effect = "The call may or may not have taken effect, and was not repeated."
        if isinstance(failure, NotRun):
            effect = "The call did not run."
        return error_result(f"Server {quote(grant.server)} failed: {cause}. {effect}")


@contextmanager
def _refusing_if_down(grant: Grant) -> Iterator[None]:
    try:
        yield
    except ServerDown as failure:
        message = f"Server {quote(grant.server)} is not available: {failure}."
        raise Refusal("unavailable", str(failure), message) from None
