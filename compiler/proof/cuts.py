"""The smallest change to a policy that would make a broken `never_all` or `no_flow` hold."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from ..model.host_tools import HOST_TOOLS
from ..model.roles import Rule
from ..model.server import may_share_memory
from ..model.surface import Names
from ..model.words import listing, quote
from .flows import Cut, Flows, Step
from .graph import Graph
from .subjects import Peers

_MOST_OPTIONS = 3


class _Option(NamedTuple):
    """`size` is how many tools or servers it changes."""

    size: int
    words: str


def for_never_all(peers: Peers, reached: Sequence[Names], graph: Graph) -> str:
    options: list[_Option] = []
    for tools in reached:
        held = graph.holders(peers, tools, unasked=True)
        options += [*_asking(peers, held), *_removing(peers, held)]
    return _cheapest(options)


def for_no_flow(rule: Rule, way: Sequence[Step], flows: Flows, graph: Graph) -> str:
    """Words the smallest changes, of those that close every way to the last agent."""
    sources, sinks = rule.matched
    first, last = way[0].peers, way[-1].peers
    sinks = graph.with_like_tools(last, sinks)
    options: list[_Option] = []

    def closes(cut: Cut) -> bool:
        return last not in flows.after_cut(sources, cut)

    def removing(peers: Peers, tools: Names) -> Iterator[_Option]:
        if closes(Cut(peers=peers, tools=tools)):
            yield from _removing(peers, graph.holders(peers, tools))

    options += removing(first, graph.reach(first) & graph.with_like_tools(first, sources))
    for writer, reader in pairwise(way):
        assert writer.server is not None
        if closes(Cut(server=writer.server)):
            options += _making_private(writer.server, graph)
        options += removing(writer.peers, flows.use(writer.peers, writer.server).writing)
        options += removing(reader.peers, flows.use(reader.peers, writer.server).tools)
    held = graph.holders(last, graph.unasked_reach(last) & sinks, unasked=True)
    return _cheapest([*options, *_asking(last, held), *_removing(last, held)])


def _making_private(name: str, graph: Graph) -> Iterator[_Option]:
    server = graph.toolbox.catalogs[name].server
    if server and may_share_memory(server):
        words = f"set `AGENTMEMORY_URL: 'off'` under `server.env` in a catalog named {quote(name)}"
        yield _Option(size=1, words=words)
    elif server and "command" in server:
        words = f"give each agent its own store in catalog {quote(name)}, with `${{AMAC_STORE}}`"
        yield _Option(size=1, words=words)


def _asking(peers: Peers, held: Names) -> Iterator[_Option]:
    if peers.has_policy:
        words = f"put {listing(held, 4)} under `ask` in role {quote(peers.role.name)}"
        yield _Option(size=len(held), words=words)


def _removing(peers: Peers, held: Names) -> Iterator[_Option]:
    """The option of taking some tools away, unless the runtime adds one whatever the role says."""
    if not held.intersection(peers.surface.added).issubset(HOST_TOOLS):
        return
    grants = [peers.role.grants.get(tool) for tool in held]
    role = quote(peers.role.name)
    words = f"deny {listing(held, 4)} in role {role}"
    if all(grant and grant.exact and grant.role == peers.role.name for grant in grants):
        words = f"remove {listing(held, 4)} from role {role}"
    yield _Option(size=len(held), words=words)


def _cheapest(options: list[_Option]) -> str:
    distinct = sorted(dict.fromkeys(options), key=lambda option: option.size)
    if not distinct:
        return "its runtime gives it these tools, so only the rule's `only` can exempt it"
    first, *others = [option.words for option in distinct[:_MOST_OPTIONS]]
    return "; or ".join([f"the smallest change is to {first}", *others])
