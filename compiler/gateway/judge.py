"""Decides whether a call may go to its server, for both routes and both protocol eras.

A call is looked up by its exact policy name, and what is sent on is the server's name from that
entry. The caller's own spelling never reaches a server.
"""

from collections.abc import Mapping

from ..catalog.tool_list import Definition, marks_of
from ..client.messages import Json
from ..enforce.verdict import Verdict, judge
from ..hosts.mcp.facts import CALL_TOOL
from ..model.catalog import NEEDS_PERSON, READ_ONLY
from ..model.words import listing, quote
from .calls import DIRECT, CallRefused, ToolCall
from .definitions import Listed, is_deeper
from .grants import Grant, Granted, Grants, grant_under
from .upstream import Upstream

# The SDK cannot send much more over HTTP, and would fail every other call with it.
_DEEPEST_ARGUMENTS = 100
_SEE_VERIFY = "see `amac catalog verify`"


class Judge:
    """`declared` is the list that the host was given, by name, and None until it has asked."""

    def __init__(self, grants: Grants, upstreams: Mapping[str, Upstream]) -> None:
        self._grants = grants
        self._upstreams = upstreams
        self._first_seen: dict[str, Listed] = {}
        self._first_digests: dict[str, str] = {}
        self.declared: Mapping[str, Definition] | None = None

    def granted(self) -> Granted:
        granted = self._grants.now()
        if granted.digest is None:
            raise CallRefused(
                decision="refused",
                reason="the artifact on disk is broken",
                message="This agent's artifact is missing or was edited, so no tool can be used. "
                "The user must run `amac compile --force`.",
            )
        return granted

    def grant_for(self, call: ToolCall) -> Grant:
        """The grant for a well-formed call of a tool that is granted just now. Raises CallRefused."""
        granted = self.granted()
        if call.tool in granted.unusable:
            reason = granted.unusable[call.tool]
            raise CallRefused("refused", reason, f"{quote(call.tool)} is {reason}.")
        if call.tool not in granted.tools:
            message = (
                f"{quote(call.tool)} is not granted to this agent. `find_tools` lists what is."
            )
            raise CallRefused("refused", "not granted", message)
        _check_arguments(call)
        return granted.tools[call.tool]

    def admit(self, call: ToolCall) -> tuple[Grant, Json | None]:
        """The grant, and the arguments to send once they are within its limits. Raises CallRefused."""
        grant = self.grant_for(call)
        verdict = self._verdict(call, grant)
        if verdict.word == "refused":
            message = f"{quote(call.tool)} is refused: {verdict.reason}. Nothing ran."
            newer = self._grants.latest.unapplied
            if newer and self._verdict(call, grant_under(call.tool, [newer])).word != "refused":
                message += " The policy now allows it, but only after the user runs `amac apply`."
            raise CallRefused("refused", verdict.summary, message)
        if verdict.word == "asks" and not grant.asks:
            grant = grant._replace(why_it_asks=verdict.reason)
        return grant, None if call.arguments is None else verdict.arguments

    def _verdict(self, call: ToolCall, grant: Grant) -> Verdict:
        root = self._grants.at_start.root
        return judge(grant.terms, call.arguments or {}, root, grant.marked, grant.guards)

    def definition_for(self, call: ToolCall, grant: Grant) -> Definition:
        """The tool's definition, if it can be called as its server lists it. Raises CallRefused."""
        if reason := self.why_withheld(call.tool, grant):
            raise CallRefused("withheld", reason, f"{quote(call.tool)} is withheld: {reason}.")
        listed = self._upstreams[grant.server].tools[grant.name]
        if call.route != DIRECT and self.is_only_direct(listed):
            raise CallRefused(
                decision="refused",
                reason="offered only directly",
                message=f"Call {quote(call.tool)} directly, so that the host can ask the user. "
                f"`{CALL_TOOL}` does not run it.",
            )
        return listed.definition

    def why_withheld(self, name: str, grant: Grant) -> str | None:
        """Why no route leads to a granted tool, as its server lists it now."""
        listed = self._upstreams[grant.server].tools.get(grant.name)
        if listed is None:
            return f"server {quote(grant.server)} does not list it"
        if listed.fault:
            return listed.fault
        first = self._first_seen.setdefault(name, listed)
        if grant.pins and grant.pins != {listed.digest}:
            return f"its definition has changed, and no longer matches its pin; {_SEE_VERIFY}"
        if not grant.pins and self._first_digest(name, listed) != listed.digest:
            accept = "to accept it, run `amac apply` and restart the host"
            return f"its definition has changed since it was first seen; {accept}"
        if NEEDS_PERSON in listed.marks:
            return self._why_host_would_not_ask(name)
        if NEEDS_PERSON in grant.marks or NEEDS_PERSON in first.marks:
            return f"its server no longer marks it as needing a person; {_SEE_VERIFY}"
        return None

    def _first_digest(self, name: str, listed: Listed) -> str:
        """A tool with no pin is held to the first definition seen since the last `apply`."""
        if name not in self._first_digests:
            self._first_digests[name] = self._grants.record.first_definition(name, listed.digest)
        return self._first_digests[name]

    def _why_host_would_not_ask(self, name: str) -> str | None:
        if name not in self._grants.at_start.plan.tools.direct:
            return (
                "its server marks it as needing a person, so it is offered only directly; "
                "the user must run `amac catalog import` and `amac compile`, and restart the host"
            )
        if self.declared is None or NEEDS_PERSON in marks_of(self.declared.get(name, {})):
            return None
        return "it needs a person, which the host was not told; the user must restart the host"

    def is_only_direct(self, listed: Listed) -> bool:
        """Whether `call_tool` would take it past a question that the host would ask."""
        if NEEDS_PERSON in listed.marks:
            return True
        if self.declared is None or READ_ONLY in listed.marks:
            return False
        return READ_ONLY in marks_of(self.declared[CALL_TOOL])


def _check_arguments(call: ToolCall) -> None:
    if call.stray_keys:
        raise CallRefused(
            decision="refused",
            reason="arguments are in the wrong place",
            message=f"`{CALL_TOOL}` takes only `name` and `arguments`, not "
            f"{listing(call.stray_keys)}. Put the tool's parameters in `arguments`. Nothing ran.",
        )
    if not isinstance(call.arguments, dict | None):
        raise CallRefused(
            "refused", "arguments are not an object", "`arguments` must be a JSON object."
        )
    if is_deeper([call.arguments, call.meta], _DEEPEST_ARGUMENTS):
        message = f"`arguments` may be nested {_DEEPEST_ARGUMENTS} levels deep at most."
        raise CallRefused("refused", "arguments are nested too deeply", message)
