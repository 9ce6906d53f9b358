"""A call's way through the gateway: judged, logged, sent once, and answered."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import anyio
from anyio.abc import TaskGroup
from mcp.shared.exceptions import MCPError
from mcp_types import URL_ELICITATION_REQUIRED

from ..client.connection import Notify
from ..client.failures import HttpStatus, NotRun, ServerDown, SessionGone, TimedOut
from ..client.messages import Json
from ..client.session import Caller, McpSession, relayed
from ..hosts.mcp.facts import FIND_TOOLS
from ..model.words import quote
from .calls import DIRECT, CallRefused, ToolCall, error_result, read_call, text_result
from .consent import require_consent, what_is_agreed
from .decisions import DecisionLog, LoggedCall
from .finder import NAMED_BY_HOST, Finder
from .grants import Grant, Grants
from .judge import Judge
from .offer import Offer
from .questions import links_in, name_the_asker
from .store import LockedStore
from .upstream import Upstream
from .view import View


class Relay:
    """`stores` are those of the servers that have one, by the server's name."""

    def __init__(
        self,
        grants: Grants,
        view: View,
        stores: Mapping[str, LockedStore],
        start_seconds: float,
        log: DecisionLog,
        tasks: TaskGroup,
    ) -> None:
        artifact = grants.at_start
        tools = [each for each in grants.first.tools.values() if view.server in (None, each.server)]
        self._view = view
        self._agent = artifact.agent
        self._log = log
        self._tasks = tasks
        self._has_started = False
        self._upstreams = {
            name: Upstream(
                name=name,
                server=artifact.plan.servers[name],
                store=stores.get(name),
                granted={grant.name for grant in tools if grant.server == name},
                cwd=str(artifact.root),
                # In a server's place, the gateway has just what the host would give that server.
                inherited=os.environ if view.server else {},
                start_seconds=start_seconds,
                tasks=tasks,
            )
            for name in sorted({grant.server for grant in tools})
        }
        self._judge = Judge(grants, self._upstreams)
        self.offer = Offer(grants, view, self._upstreams, self._judge, log)
        self._finder = Finder(self.offer, view, self._upstreams, self._judge)

    def start(self, elicitation: Json | None, notify: Notify | None = None) -> None:
        """Starts the servers, once the host has said whether they may ask questions.

        `notify` passes on a server's word that the person has finished with a link.
        """
        if self._has_started:
            return
        self._has_started = True
        for name, upstream in self._upstreams.items():
            upstream.capabilities, upstream.notify = relayed(elicitation), notify
            self._tasks.start_soon(self._report_start, name, upstream.prepare().done)

    async def _report_start(self, server: str, has_answered: anyio.Event) -> None:
        await has_answered.wait()
        self.offer.report_start(server)

    async def call(self, params: Mapping[str, Any], caller: Caller) -> Json:
        """Raises MCPError only to pass on the server's own."""
        call = read_call(params, self._view.has_own_tools)
        is_search = self._view.has_own_tools and (call.route, call.tool) == (DIRECT, FIND_TOOLS)
        if not is_search:
            call = call._replace(tool=self._view.policy_name(call.tool))
        logged = self._log.begin(route=call.route, tool=call.tool)
        try:
            if is_search:
                return await self._find(call, logged)
            if call.route != DIRECT and call.tool in self._view.named_by_host:
                message = f"{quote(call.tool)} did not run: {NAMED_BY_HOST}."
                raise CallRefused("refused", "a host's rule or hook names it", message)
            return await self._forward(call, caller, logged)
        except CallRefused as refusal:
            logged.decide(refusal.decision, refusal.reason)
            return error_result(str(refusal))
        except MCPError:
            logged.end("error")
            raise
        except anyio.get_cancelled_exc_class():
            logged.end("cancelled")
            raise

    async def _find(self, call: ToolCall, logged: LoggedCall) -> Json:
        query = call.arguments.get("query") if isinstance(call.arguments, dict) else None
        found = await self._finder.find(str(query or ""))
        logged.decide("allowed", reason=None, outcome="ok")
        return text_result(found)

    async def _forward(self, call: ToolCall, caller: Caller, logged: LoggedCall) -> Json:
        grant, arguments = self._judge.admit(call)
        agreed = None
        if grant.asks:
            await self._session_for(grant)
            self._judge.definition_for(call, grant)
            agreed = what_is_agreed(arguments)
            why = grant.why_it_asks
            await require_consent(self._agent, call.tool, arguments or {}, why, caller, logged)
        try:
            try:
                result = await self._send(call, grant, arguments, agreed, caller, logged)
            except SessionGone:
                result = await self._send(call, grant, arguments, agreed, caller, logged)
        except ServerDown as failure:
            return self._failed(grant, failure, logged)
        logged.end("error" if result.get("isError") is True else "ok")
        return result

    async def _session_for(self, grant: Grant) -> McpSession:
        upstream = self._upstreams[grant.server]
        with _refusing_if_down(grant):
            return upstream.session_if_ready() or await upstream.ready(grant.timeout)

    async def _send(
        self,
        call: ToolCall,
        grant: Grant,
        arguments: Json | None,
        agreed: Json | None,
        caller: Caller,
        logged: LoggedCall,
    ) -> Json:
        """`agreed` is what a person said yes to, if one was asked."""
        upstream = self._upstreams[grant.server]
        session = upstream.session_if_ready()
        if session is None or agreed is not None:
            session = await self._session_for(grant)
            # Meanwhile the tool may have been taken away or limited, or a link may have changed.
            grant, arguments = self._judge.admit(call)
            if grant.asks and agreed != what_is_agreed(arguments):
                reason = "what a person must agree to changed while it waited"
                message = f"{quote(call.tool)} did not run: {reason}. Call it again."
                raise CallRefused("refused", reason, message)
        definition = self._judge.definition_for(call, grant)
        if upstream.store:
            with _refusing_if_down(grant):
                upstream.store.keep_locked()

        params: Json = {"name": grant.name}
        if arguments is not None:
            params["arguments"] = arguments
        if call.meta:
            params["_meta"] = call.meta
        logged.before_sending()
        try:
            caller = self._asking_for(grant.server, call, caller)
            return await session.call(definition, params, caller, grant.timeout)
        except TimedOut:
            upstream.check_alive(session)
            raise
        except MCPError as error:
            if error.code == URL_ELICITATION_REQUIRED:
                for link in links_in(error):
                    link |= name_the_asker(grant.server, link)
            raise

    def _asking_for(self, server: str, call: ToolCall, caller: Caller) -> Caller:
        """Names the server in its questions, and drops an answer once the tool is taken away."""

        async def ask(question: Json) -> Json:
            answer = await caller.ask(name_the_asker(server, question))
            try:
                self._judge.grant_for(call)
            except CallRefused as refusal:
                raise ServerDown(f"the answer was not passed on: {refusal.reason}") from None
            return answer

        return caller._replace(ask=ask)

    def _failed(self, grant: Grant, failure: ServerDown, logged: LoggedCall) -> Json:
        effect = "The call may or may not have taken effect, and was not repeated."
        if isinstance(failure, NotRun):
            effect = "The call did not run."
            logged.end("not-run")
        elif isinstance(failure, TimedOut):
            logged.end("timed-out")
        elif isinstance(failure, HttpStatus):
            logged.end("failed", http_status=failure.status)
        else:
            logged.end("failed")
        cause = self._upstreams[grant.server].explain(failure)
        if failure.detail:
            cause += f" ({failure.detail})"
        return error_result(f"Server {quote(grant.server)} failed: {cause}. {effect}")


@contextmanager
def _refusing_if_down(grant: Grant) -> Iterator[None]:
    try:
        yield
    except ServerDown as failure:
        message = f"Server {quote(grant.server)} is not available: {failure}."
        raise CallRefused("unavailable", str(failure), message) from None
