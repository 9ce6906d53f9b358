"""`web`: the only hosts from which a role may fetch."""

from collections.abc import Iterable, Iterator

from ...model.boundaries import Boundary, BoundaryKey
from ...model.catalog import Toolbox, Word
from ...model.findings import Finding
from ...model.limits import is_on_host
from ...model.roles import BoundaryStatement, Role
from ...model.weakening import ToolMatch, Weakening
from ...model.words import listing
from .base import Entry
from .boundary import PatternLists, Statements, malformed

_PORTS = range(1, 65536)


class Web(PatternLists):
    name = "web"

    def parse(self, entry: Entry) -> Statements:
        if self.name not in entry.data:
            return ()
        path = (*entry.path, self.name)
        hosts = tuple(
            host._replace(text=host.text.lower().removesuffix(".").replace(".:", ":"))
            for host in entry.document.words(entry.data, *path)
        )
        return (BoundaryStatement("web", hosts, entry.document.key_at(*path)),)

    def fault(self, pattern: Word, key: BoundaryKey, toolbox: Toolbox) -> Finding | None:
        """The schema has checked the rest."""
        _, colon, port = pattern.text.rpartition(":")
        if colon and port.isdigit() and int(port) not in _PORTS:
            return malformed(pattern, "has no valid port", "give one from 1 to 65535, or `:*`")
        return None

    def compare(self, was: Role, now: Role, tools: ToolMatch) -> Iterator[Weakening]:
        for message in lost_web(web_rules(was.boundaries), web_rules(now.boundaries)):
            yield Weakening(kind=self.name, message=message, at=now.at)


def web_rules(boundaries: Iterable[Boundary]) -> list[list[str]]:
    """The hosts of each role that sets `web`. A URL must be in every list."""
    return [list(hosts) for key, hosts in boundaries if key == "web"]


def lost_web(was: list[list[str]], now: list[list[str]]) -> Iterator[str]:
    """Says which hosts every new list lets through, and some old one did not."""
    if was and not now:
        yield "`web` is gone, so any host can be fetched"
        return
    for allowed in was:
        if added := min((_outside(hosts, allowed) for hosts in now), key=len):
            yield f"`web` now also has {listing(added, 6)}"


def _outside(hosts: list[str], allowed: list[str]) -> list[str]:
    return [host for host in hosts if not any(is_on_host(host, each) for each in allowed)]


WEB = Web()
