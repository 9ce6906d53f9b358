"""What `apply` once wrote, and the policy no longer wants where it is."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from ...deploy.changes import FileChange
from ...deploy.layout import Body
from ...deploy.ledger import Ledger
from ...deploy.plan import taken_out
from ...deploy.records import Share
from ...formats.text import shown
from ...hosts.registry import RUNTIMES
from ...model import ids
from ...model.findings import BadInput, Finding, Location
from ...model.words import quote


class AppliedShares:
    def __init__(self, ledger: Ledger) -> None:
        self._by_agent: dict[str, dict[Path, Share]] = defaultdict(dict)
        for path, share in ledger.own_shares().items():
            for agent in share.agents:
                self._by_agent[agent][path] = share
        self._planned: set[str] = set()
        self._accounted_for: set[Path] = set()

    def no_longer_wanted(self, body: Body, plan: Sequence[FileChange]) -> list[FileChange]:
        """The changes that take unwanted shares out of the body. Those elsewhere are left behind."""
        name = body.agent.name
        self._planned.add(name)
        wanted = {change.path for change in plan}
        unwanted = []
        for path, share in self._by_agent[name].items():
            if path not in wanted and body.has(path) and share.agents == (name,):
                unwanted.append(taken_out(path, share))
        self._accounted_for.update(wanted, (change.path for change in unwanted))
        return unwanted

    def left_behind(self, bodies: Mapping[str, Body]) -> Iterator[Finding]:
        """A finding for each agent with files that no plan wants. Call it after every body's plan."""
        for name, shares in self._by_agent.items():
            body = bodies.get(name)
            is_deployed = body and RUNTIMES[body.agent.runtime].config_files(body)
            if is_deployed and name not in self._planned:
                continue
            left = {}
            for path, share in shares.items():
                if path not in self._accounted_for and _is_still_there(path, share):
                    left[path] = share
            if left:
                yield _finding(name, left)


def _is_still_there(path: Path, share: Share) -> bool:
    try:
        return taken_out(path, share).changes
    except BadInput:
        return True


def _finding(agent: str, left: Mapping[Path, Share]) -> Finding:
    """An error if a server's entry is left, since that still gives tools."""
    places = [Location(shown(path)) for path in left]
    return Finding(
        rule=ids.LEFT_BEHIND,
        message=f"{quote(agent)} was removed, renamed or moved, and has left this behind",
        at=places[0],
        help="run `amac apply`, which takes it out",
        severity="error" if any(share.entries for share in left.values()) else "warning",
        agent=agent,
        related=tuple(("and here", at) for at in places[1:5]),
    )
