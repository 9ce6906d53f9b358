"""What a proof takes for granted on every runtime. Each runtime adds its own."""

from collections import defaultdict
from collections.abc import Iterator

from ..catalog.identity import programs, same_server
from ..model.host_tools import BASH, DONE_BY_A_SHELL, HOST_TOOLS
from ..model.server import AGENT_KEY, STORE, Server, server_texts, variables_in
from ..model.words import listing, quote
from .boundaries.lines import has_commands
from .doors.finder import DoorFinder
from .graph import Graph


def general_assumptions(graph: Graph) -> list[str]:
    lines = [*_other_servers(graph), *_undescribed_servers(graph)]
    return [
        *lines,
        *_terms(graph),
        *_commands(graph),
        *_file_servers(graph),
        *_flows(graph),
        *_catalogs(graph),
    ]


def _catalogs(graph: Graph) -> Iterator[str]:
    if any(has_commands(peers.role.boundaries) for peers in graph.subjects):
        yield "each command that the guard knows, such as `cat` or `git`, does what its catalog says"
    held = [peers.surface.held.difference(HOST_TOOLS) for peers in graph.subjects]
    if any(held):
        yield (
            "the catalogs match what is installed, so each tool does what they say and no more; "
            "each server's own permissions remain the security boundary"
        )


def _commands(graph: Graph) -> Iterator[str]:
    """Names the agents whose shell is not counted as a way to something that matters to them."""
    names = []
    for peers in graph.subjects:
        spared = DONE_BY_A_SHELL - graph.shell_work(peers)
        about = [peers.role.denies, *(entry for rule in peers.rules for entry in rule.entries)]
        if BASH in graph.reach(peers) and not all(map(spared.isdisjoint, about)):
            names += graph.agents_of(peers)
    if names:
        yield f"what a person agrees to run is not counted against a rule, for {listing(names, 4)}"


def _terms(graph: Graph) -> Iterator[str]:
    limited: list[str] = []
    relied_on: set[str] = set()
    for peers in graph.subjects:
        if peers.role.limits:
            limited += graph.agents_of(peers)
        spared = graph.reach(peers) - graph.unasked_reach(peers)
        for rule in peers.rules if spared else ():
            counted = {"never_all": rule.entries, "no_flow": rule.entries[1:]}.get(rule.kind, ())
            for entry in counted:
                relied_on |= graph.holders(peers, entry & spared)
    if limited:
        who = listing(limited, 4)
        yield f"a limit binds the arguments of a call, and not what the server then does, for {who}"
    if relied_on:
        yield f"the rules rely on the person who is asked before each call of {listing(relied_on)}"


def _file_servers(graph: Graph) -> Iterator[str]:
    """Names the file servers that are no doors to another only because of their folders."""
    catalogs = [catalog for catalog in graph.toolbox.catalogs.values() if catalog.is_file_server]
    doors_matter = any(
        peers.role.limits
        or peers.role.asks
        or peers.role.boundaries
        or any(rule.kind == "no_flow" for rule in peers.rules)
        for peers in graph.subjects
    )
    if not doors_matter:
        return
    folders = {each.name: graph.once(DoorFinder).folders_of(each.name) for each in catalogs}
    distinct = set(folders.values())
    apart = {one for one in distinct if not all(map(one.overlap, distinct))}
    if names := [name for name in folders if folders[name] in apart]:
        yield f"a file server keeps to the folders on its command line: {listing(names, 4)}"


def _flows(graph: Graph) -> Iterator[str]:
    if any(rule.kind == "no_flow" for peers in graph.subjects for rule in peers.rules):
        yield (
            "`no_flow` follows data through shared servers and files, and not through the network; "
            "a server with a store for each agent is taken to keep nothing elsewhere"
        )


def _other_servers(graph: Graph) -> Iterator[str]:
    """Names servers that run one program, where an agent uses one and another is guarded."""
    toolbox = graph.toolbox
    reached: set[str] = set()
    denied: set[str] = set()
    for peers in graph.subjects:
        reached |= graph.reach(peers)
        denied |= peers.role.denies.keys()

    running = defaultdict(list)
    used, guarded = set(), set()
    for name, catalog in toolbox.catalogs.items():
        for program in programs(catalog.server) if catalog.server else ():
            running[program].append(name)
        if not reached.isdisjoint(catalog.tools):
            used.add(name)
        if any(tool.privileged or tool.name in denied for tool in catalog.tools.values()):
            guarded.add(name)
    groups = set()
    for names in running.values():
        opening, opened = used.intersection(names), guarded.intersection(names)
        if any(opened.difference([name], toolbox.twins.get(name, ())) for name in opening):
            groups.add(tuple(name for name in names if name in opening or name in opened))
    for group in sorted(groups):
        yield (
            f"{' and '.join(map(quote, group))} are one program with other arguments, settings or keys, so "
            "different servers: the denials and classes of one do not bind another"
        )


def _undescribed_servers(graph: Graph) -> Iterator[str]:
    """Names the servers that a body starts with another address or key than their catalog's."""
    catalogs = graph.toolbox.catalogs
    agents_of = defaultdict(list)
    for peers, subjects in graph.subjects.items():
        for subject in () if peers.has_policy else subjects:
            for server in subject.surface.servers:
                described = catalogs[server.catalog].server if server.catalog else None
                if described and not _is_the_same(
                    server.settings, described, subject.agent.key_env
                ):
                    agents_of[server.catalog].append(subject.agent.name)
    for catalog, agents in agents_of.items():
        yield (
            f"the classes and denials of catalog {quote(catalog)} also fit the server of that "
            f"name, with another address or key, that is started for {listing(agents)}"
        )


def _is_the_same(started: Server, described: Server, own_key: str) -> bool:
    """Whether two entries are one server with the same tokens, the agent's own key aside."""
    filled_in = {own_key, *variables_in(AGENT_KEY + STORE)}
    variables = [
        variables_in("\n".join(server_texts(each))) - filled_in for each in (started, described)
    ]
    return same_server(started, described) and variables[0] == variables[1]
