"""`amac explain` and `amac who-can`."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from ...catalog.selectors import Matcher
from ...enforce.call import Act
from ...enforce.verdict import Verdict, verdict
from ...hosts.registry import assumptions, policy_name
from ...model.catalog import Word
from ...model.findings import CannotRun, Finding, Location
from ...model.host_tools import ADD_A_HOST, BASH, HOST_TOOLS, SHELL, WEB, with_kinds
from ...model.policy import ExceptionSpec
from ...model.roles import with_subagents
from ...model.words import listing, nearest, quote
from ...proof.graph import Graph
from ...proof.status import CALLABLE, ToolStatus, exposures, status_of
from ...proof.subjects import Peers
from ..acts import Ruling, act_instead, ruling
from ..compiling.build import Build
from ..compiling.compile import surviving_rollbacks
from ..project import AnyPath, Project, open_project
from ..result import Result

_ORDER = (*CALLABLE, "dormant", "indirect", None)


class _Explanation(NamedTuple):
    result: Result
    tools: Mapping[str, list[ToolStatus]]


class Explanation(_Explanation):
    """`tools` has those that were asked about, by agent. Their paths start at the agent's role.

    `verdict` is for a call whose arguments were given, and `rulings` for a command line, a path or
    a URL, by agent. `exceptions` are those of these agents.
    """

    verdict: Verdict | None = None
    rulings: Mapping[str, Ruling] = {}
    exceptions: Sequence[ExceptionSpec] = ()


def explain(
    agent: str | None = None,
    tool: str | None = None,
    *,
    team: AnyPath | None = None,
    policy: AnyPath | None = None,
    out: AnyPath | None = None,
    arguments: Mapping[str, Any] | None = None,
    act: Act | None = None,
) -> Explanation:
    """What each agent, or one, has once the policy is compiled. It answers if the proof fails."""
    project = open_project(team, policy, out)
    named = with_subagents(project.agents.values())
    if agent is not None and agent not in named:
        help = nearest(agent, named, "`amac explain` lists them")
        raise CannotRun(f"no such agent {quote(agent)}", help)
    result, graph = _as_compiled(project)
    asked = None if tool is None else tools_matching(tool, graph)
    tools: dict[str, list[ToolStatus]] = {each: [] for each in project.agents}
    if agent is not None:
        peers = graph.named[agent]
        asked_of_it = asked and _as_it_has_them(asked, peers, graph)
        tools = {agent: [] if act else statuses(peers, graph, asked_of_it)}
    found = Explanation(result=result, tools=tools)
    found.exceptions = [each for each in project.policy.exceptions if each.agent.text in tools]
    if agent and tool and asked and arguments is not None:
        found.verdict = _verdict(graph, graph.named[agent], _one_tool(tool, asked), arguments)
    if agent and act:
        its_ruling = ruling(act, graph.named[agent], graph)
        if its_ruling is None:
            raise CannotRun(f"{quote(agent)} has no `host`, so that is not known", ADD_A_HOST)
        found.rulings = {agent: its_ruling}
    return found


def _as_it_has_them(tools: frozenset[str], peers: Peers, graph: Graph) -> frozenset[str]:
    """Keeps, for each `host/…` kind, either the host's own tool or the runtime's built-in ones."""
    tools = _with_asked_shell(tools, peers)
    kinds = tools.intersection(HOST_TOOLS)
    if not (peers.surface.hosts or peers.surface.has_unknown_host):
        return tools - kinds
    built_in = frozenset().union(*(graph.toolbox.sets.get(kind, ()) for kind in kinds))
    return tools - (built_in - graph.reach(peers))


def _one_tool(selector: str, matched: frozenset[str]) -> str:
    if selector in HOST_TOOLS:
        return selector
    matched = matched.difference(HOST_TOOLS)
    if len(matched) > 1:
        raise CannotRun(f"{quote(selector)} is several tools", "`--with` judges a call of one")
    return min(matched)


def _verdict(graph: Graph, peers: Peers, tool: str, arguments: Mapping[str, Any]) -> Verdict:
    if arguments and (does := act_instead(tool, peers, graph)):
        raise CannotRun(f"`--with` cannot judge a call of {quote(tool)}", f"use `--{does}`")
    return verdict(peers.surface, tool, arguments, graph.root, graph.toolbox)


def who_can(
    tool: str,
    *,
    team: AnyPath | None = None,
    policy: AnyPath | None = None,
    out: AnyPath | None = None,
) -> Explanation:
    """The agents from which a path leads to a tool, or to any that a glob or set matches."""
    result, graph = _as_compiled(open_project(team, policy, out))
    asked = tools_matching(tool, graph)
    if not asked.isdisjoint([BASH, *HOST_TOOLS]):
        result = _with_unknown_hosts(result, graph)
    reached = {
        peers: statuses(peers, graph, _ways_to(asked, peers, graph))
        for peers in set(graph.named.values())
    }
    tools = {name: reached[peers] for name, peers in graph.named.items() if reached[peers]}
    return Explanation(result=result, tools=tools)


def who_can_do(
    act: Act,
    *,
    team: AnyPath | None = None,
    policy: AnyPath | None = None,
    out: AnyPath | None = None,
) -> Explanation:
    """The agents that are not refused a command line, a path or a URL."""
    result, graph = _as_compiled(open_project(team, policy, out))
    by_peers = {peers: ruling(act, peers, graph) for peers in set(graph.named.values())}
    rulings = {
        name: each
        for name, peers in graph.named.items()
        if (each := by_peers[peers]) and each.word != "refused"
    }
    found = Explanation(_with_unknown_hosts(result, graph), tools={name: [] for name in rulings})
    found.rulings = rulings
    return found


def _ways_to(tools: frozenset[str], peers: Peers, graph: Graph) -> frozenset[str]:
    return _with_asked_shell(graph.with_like_tools(peers, tools), peers) & graph.reach(peers)


def _with_unknown_hosts(result: Result, graph: Graph) -> Result:
    unknown = [name for name, peers in graph.peers_of.items() if peers.surface.has_unknown_host]
    advice = f"with no `host`, amac cannot know the host's own tools of {listing(unknown)}"
    return replace(result, advice=[advice]) if unknown else result


def _with_asked_shell(tools: frozenset[str], peers: Peers) -> frozenset[str]:
    """Adds a shell under `ask` to a question about `bash`, to which the graph has no edge from it."""
    if BASH in tools and SHELL in peers.surface.asked:
        return tools | {SHELL}
    return tools


def statuses(peers: Peers, graph: Graph, tools: Iterable[str] | None = None) -> list[ToolStatus]:
    """The status of some tools, or else of all that the agents reach or are denied."""
    exposed = exposures(peers, graph)
    if tools is None:
        tools = exposed.keys() | _as_it_has_them(frozenset(peers.role.denies), peers, graph)
        if peers.surface.hosts and SHELL in tools:
            # On a host, `bash` is only the graph's name for what the shell can do.
            tools -= {BASH}
    found = [status_of(tool, exposed.get(tool), peers, graph) for tool in tools]
    return sorted(found, key=lambda status: (_ORDER.index(status.exposure), status.tool))


def _as_compiled(project: Project) -> tuple[Result, Graph]:
    build = Build(project)
    kept, proof = surviving_rollbacks(build, (), build.prove({}))
    warnings = [build.rollback_warning(name, proof) for name in kept]
    notes = build.notes()
    if build.in_state("stale", "edited"):
        differ = "the checked-in artifacts differ (see `amac check`)"
        notes.append(f"this is what the policy compiles to; {differ}")
    result = Result(
        findings=[*project.findings, *proof.findings, *warnings],
        proof=proof,
        states=dict.fromkeys(kept, "rolled back"),
        assumptions=assumptions(proof),
        notes=notes,
    )
    return result, proof.graph


def tools_matching(selector: str, graph: Graph) -> frozenset[str]:
    """The tools that a selector covers, read as a denial. A runtime's own spelling works too."""
    toolbox = graph.toolbox
    selector = policy_name(selector, toolbox)
    known = set(toolbox.tools).union(*(peers.surface.held for peers in graph.subjects))
    known.difference_update(HOST_TOOLS)
    if selector == "web" and selector not in known:
        fetching = [tool.name for tool in toolbox.tools.values() if tool.urls]
        return toolbox.covers[WEB].union(fetching)
    problems: list[Finding] = []
    found = Matcher(known, toolbox.covers, problems).match(Word(text=selector, at=Location("")))
    if problems:
        raise CannotRun(problems[0].message, problems[0].help)
    return with_kinds(found) if any(peers.surface.hosts for peers in graph.subjects) else found
