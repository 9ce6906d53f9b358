"""What a proof does not cover, for the agents that it was about."""

from collections import defaultdict

from ..load.built_in import fixed
from ..model.words import listing
from .prove import Proof

_MOST_NAMES = 4


def assumptions(proof: Proof, live: bool = False) -> list[str]:
    """`live` is for an audit, which has looked at the cards and at what is deployed."""
    pi, graph = fixed("pi"), proof.graph
    by_hand, gated, escaping, no_helper, spawning = [], [], [], [], []
    rising: dict[int, list[str]] = defaultdict(list)
    for case, subjects in graph.subjects.items():
        names = [subject.agent.name for subject in subjects]
        surface = case.surface
        if case.runtime == "mcp":
            gated += names
            continue
        if case.runtime == "pi":
            by_hand += names
            spawning += names if pi["spawn"] in case.held else []
        if len(surface.served) > len(surface.capped):
            rising[len(surface.served)] += names
        if not graph.reach(case).isdisjoint(pi["escapes"]):
            escaping += names
        if surface.helper is None and pi["spawn"] in case.held and not live:
            no_helper += names

    def who(names: list[str]) -> str:
        return listing(names, _MOST_NAMES)

    highest = sorted(rising.items(), reverse=True)
    rises = [f"{most} for {listing(names, 2)}" for most, names in highest[:3]]
    if len(highest) > 3:
        rises.append(f"at most {highest[3][0]} for the rest")
    lines = [
        (by_hand, f"Pi is started with the allowlist as `--tools`, in a trusted project, for {who(by_hand)}"),
        (rises, f"the activator or a fall to traditional mode can raise the direct count, to {'; '.join(rises)}"),
        (escaping, f"a shell, `write` or `edit` lets an agent go round its limits: {listing(escaping, 25)}"),
        (no_helper, f"there is no `mini-` helper card for {who(no_helper)} (`amac audit` looks)"),
        (spawning, f"the team's are the only cards that can be spawned by {who(spawning)}"),
        (gated, f"the host's own tools, and servers beside the gateway, are outside the proof for {who(gated)}"),
        (True, "the catalogs match what is installed; each server's own permissions remain the security boundary"),
    ]
    return [line for applies, line in lines if applies]
