"""What a proof takes for granted: each runtime's lines, then those that hold for all."""

from ..proof.assumptions import general_assumptions
from ..proof.prove import Proof
from .registry import RUNTIMES


def assumptions(proof: Proof, live: bool = False) -> list[str]:
    """`live` is for an audit, which has looked at what is deployed."""
    in_use = {peers.runtime.name for peers in proof.graph.subjects}
    lines: list[str] = []
    for name, runtime in RUNTIMES.items():
        if name in in_use:
            lines += runtime.assumptions(proof.graph, live)
    return list(dict.fromkeys([*lines, *general_assumptions(proof.graph)]))
