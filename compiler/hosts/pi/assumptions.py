"""What a proof about Pi agents and offices takes for granted."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from ...model.host_tools import BASH
from ...model.words import listing
from ...proof.graph import Graph
from ...proof.subjects import Peers
from .facts import PI, START_SCRIPT

_MOST_NAMES = 4
_MOST_COUNTS = 3


def assumptions(on_pi: Sequence[Peers], graph: Graph, live: bool) -> Iterator[str]:
    by_hand, traditional, escaping, no_helper, spawning = [], [], [], [], []
    guarded: list[str] = []
    rising: dict[int, list[str]] = defaultdict(list)
    for peers in on_pi:
        names, surface = graph.agents_of(peers), peers.surface
        can_spawn = PI.spawn in graph.reach(peers)
        # The launcher starts an office, and lets it spawn only its own helper.
        if surface.spawning and surface.spawning.team:
            by_hand += names
            if can_spawn:
                spawning += names
        if peers.is_uncapped:
            traditional += names
        elif len(surface.served) > len(surface.capped):
            rising[len(surface.served)] += names
        if surface.guard:
            guarded += names
        if _can_escape(peers, graph):
            escaping += names
        if can_spawn and surface.helper is None and not live:
            no_helper += names

    if by_hand:
        who = listing(by_hand, _MOST_NAMES)
        yield (
            f"Pi is always started by `{START_SCRIPT}`, which passes the allowed tools as `--tools`, "
            f"in a trusted project, for {who}"
        )
    if traditional:
        yield f"no cap holds in `mode: traditional`, for {listing(traditional, _MOST_NAMES)}"
    if rising:
        yield (
            "a cap holds when a session starts; switching tools on, or a fall to traditional mode, "
            f"can raise the direct count, to {_highest_counts(rising)}"
        )
    if escaping:
        yield (
            "with a shell, `write` or `edit`, an agent can change its own tool files or use its key, "
            f"and so go round its limits, unless its role has `files` or `web`: {listing(escaping, 25)}"
        )
    if guarded:
        yield (
            "no other extension changes a call after amac's has judged it, and a helper loads "
            f"its parent's extensions, for {listing(guarded, _MOST_NAMES)}"
        )
    if no_helper:
        who = listing(no_helper, _MOST_NAMES)
        yield f"the policy declares no helper, so there is no `mini-` helper card for {who} (`amac audit` looks)"
    if spawning:
        who = listing(spawning, _MOST_NAMES)
        yield f"the team's own members are the only agents that can be spawned by {who}"


def _can_escape(peers: Peers, graph: Graph) -> bool:
    """The guard keeps `write` and `edit` from an agent's own rules, and only the sandbox a shell."""
    ways, guard = graph.reach(peers).intersection(PI.escapes), peers.surface.guard
    if guard and any(host.sandbox for host in guard.hosts):
        return False
    return bool(ways & {BASH} if guard else ways)


def _highest_counts(rising: dict[int, list[str]]) -> str:
    counts = sorted(rising, reverse=True)
    parts = [f"{most} for {listing(rising[most], 2)}" for most in counts[:_MOST_COUNTS]]
    if len(counts) > _MOST_COUNTS:
        parts.append(f"at most {counts[_MOST_COUNTS]} for the rest")
    return "; ".join(parts)
