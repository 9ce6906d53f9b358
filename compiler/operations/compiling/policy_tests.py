"""Runs the policy's `tests` on the surfaces that a proof is about."""

import json
from collections.abc import Iterator
from dataclasses import replace

from ...model import ids
from ...model.catalog import Word
from ...model.findings import ARTIFACT, Finding, editable
from ...model.host_tools import ADD_A_HOST, HOST_TOOLS
from ...model.policy import Attempt, Call
from ...model.roles import Agent, Role
from ...model.surface import Names
from ...model.words import listing, quote
from ...policy.tests import Test
from ...proof.blame import along_way
from ...proof.graph import Graph
from ...proof.status import status_of
from ...proof.subjects import Peers
from ..project import Project


def failures(test: Test, project: Project, graph: Graph) -> Iterator[Finding]:
    name, _, helper = test.spec.agent.text.partition("/")
    agent = project.agents[name].subagents[helper] if helper else project.agents[name]
    peers = graph.named[agent.name]
    found = [*_role(test.spec.role, agent)]
    for selector, tools in test.can.items():
        found += _can(selector, tools, peers, graph)
    for selector, tools in test.cannot.items():
        found += _cannot(selector, tools, peers, graph)
    if test.spec.call:
        found += _call(test.spec.call, agent, peers, graph)
    if test.spec.attempt:
        found += _attempt(test.spec.attempt, peers, graph)
    for finding in found:
        path = (agent.name, *finding.path) if finding.path else ()
        message = f"a test expects that {quote(agent.name)} {finding.message}"
        yield replace(finding, message=message, agent=name, path=path)


def _failure(message: str, expected: Word, help: str | None) -> Finding:
    advice = f"{help or 'change the policy until it holds'}; or correct the test"
    return Finding(rule=ids.POLICY_TEST, message=message, at=expected.at, help=advice)


def _role(expected: Word | None, agent: Agent) -> Iterator[Finding]:
    if expected and expected.text != agent.role.name:
        message = f"has role {quote(expected.text)}, and it has {quote(agent.role.name)}"
        finding = _failure(message, expected, "give it that role under `agents`")
        yield replace(finding, related=(("it gets its role here", agent.setting_at("role")),))


def _can(selector: Word, tools: Names, peers: Peers, graph: Graph) -> Iterator[Finding]:
    """Fails if a tool is not callable. A `host/…` kind is the host's own, else the built-in tools."""
    surface, toolbox = peers.surface, graph.toolbox
    kinds = tools.intersection(HOST_TOOLS)
    if kinds and surface.has_unknown_host:
        yield _unknown_host("can call", selector)
        return
    if surface.hosts:
        tools = tools.difference(*(toolbox.sets.get(kind, ()) for kind in kinds))
    else:
        tools -= kinds
    missing = tools - toolbox.with_aliases(surface.callable_tools)
    if missing:
        status = status_of(min(missing), None, peers, graph)
        message = f"can call {quote(selector.text)}, and it lacks {listing(missing, 4)}"
        finding = _failure(f"{message}: {status.reason}", selector, None)
        related = (("denied here", status.at),) if status.at else ()
        yield replace(finding, tool=status.tool, related=related)


def _cannot(selector: Word, tools: Names, peers: Peers, graph: Graph) -> Iterator[Finding]:
    reached = graph.reach(peers) & graph.with_like_tools(peers, tools)
    if reached:
        tool = min(reached & peers.surface.held or reached)
        way = along_way(ids.POLICY_TEST, "", tool, peers, graph)
        message = f"cannot reach {quote(selector.text)}, and it reaches {listing(reached, 4)}"
        at = editable(way.at)
        related = (("granted here", at),) if at and not at.file.startswith(ARTIFACT) else ()
        yield replace(
            _failure(message, selector, way.help), tool=tool, path=way.path, related=related
        )
    elif peers.surface.has_unknown_host and not tools.isdisjoint(HOST_TOOLS):
        yield _unknown_host("cannot reach", selector)


def _unknown_host(expectation: str, selector: Word) -> Finding:
    message = f"{expectation} {quote(selector.text)}, and with no `host` that is not known"
    return _failure(message, selector, ADD_A_HOST)


def _call(call: Call, agent: Agent, peers: Peers, graph: Graph) -> Iterator[Finding]:
    if call.tool.text in HOST_TOOLS and peers.surface.has_unknown_host:
        yield _unknown_host("has a verdict for", call.tool)
        return
    # Imported here, since most policies test no call and `check` must start quickly.
    from ...enforce.verdict import verdict
    from ..acts import act_instead

    if call.arguments and (does := act_instead(call.tool.text, peers, graph)):
        message = f"has a verdict for {quote(call.tool.text)}, which `with` cannot test"
        advice = f"write `{does}:` in place of `call` and `with`"
        yield Finding(rule=ids.POLICY_TEST, message=message, at=call.tool.at, help=advice)
        return
    found = verdict(peers.surface, call.tool.text, call.arguments, graph.root, graph.toolbox)
    arguments = quote(json.dumps(call.arguments, ensure_ascii=False))
    expected = f"gets {quote(call.verdict.text)} for {quote(call.tool.text)} with {arguments}"
    if found.word != call.verdict.text:
        message = f"{expected}, and it gets `{found.word}`: {found.reason}"
        yield replace(_failure(message, call.verdict, None), tool=call.tool.text)
    elif help := _why_it_tests_nothing(found.cause, call, agent.role):
        message = f"{expected}, and it is refused whatever the limits allow: {found.reason}"
        yield Finding(
            rule=ids.POLICY_TEST,
            message=message,
            at=call.verdict.at,
            help=help,
            tool=call.tool.text,
        )


def _attempt(attempt: Attempt, peers: Peers, graph: Graph) -> Iterator[Finding]:
    from ...enforce.call import Act
    from ..acts import ruling

    found = ruling(Act(attempt.does, attempt.target), peers, graph)
    if found is None:
        message = f"{attempt.words}, and with no `host` that is not known"
        yield _failure(message, attempt.verdict, ADD_A_HOST)
    elif found.word != attempt.verdict.text:
        message = f"{attempt.words}, and it gets `{found.word}`: {found.reason}"
        related = (("decided here", found.at),) if found.at else ()
        yield replace(_failure(message, attempt.verdict, None), related=related)


def _why_it_tests_nothing(cause: str | None, call: Call, role: Role) -> str | None:
    """Advice on a test whose call would be refused even if the limit that it tests were wrong."""
    if cause == "not-granted":
        is_limited = any(call.tool.text in limit.tools for limit in role.limits)
        if call.arguments and is_limited:
            return f"grant the tool, or write `cannot: [{call.tool.text}]` in place of the call"
    elif cause not in (None, "ended", "outside-limit"):
        return "under `with`, give the tool's own arguments, with plain values that break the limit"
    return None
