"""Which of an agent's tools one gateway process shows, and under what names."""

from collections.abc import Collection

from ..enforce.plan import GatewayTools
from ..hosts.mcp.facts import CALL_TOOL, FIND_TOOLS


class View:
    """With no `server`: all servers' tools, by their policy names, and the gateway's own two.

    With one, the gateway stands in its place, and its tools keep their own names. All are listed,
    for a host that defers tools itself, unless `has_search` puts the on-demand ones behind
    `find_tools`. `named_by_host` are the server's names for those that a host's rule or hook names.
    """

    def __init__(
        self,
        tools: GatewayTools,
        server: str | None = None,
        has_search: bool = True,
        named_by_host: Collection[str] = (),
    ) -> None:
        self.server = server
        self._shown = {
            name: name if server is None else destination.name
            for name, destination in tools.destinations.items()
            if server in (None, destination.server)
        }
        self._policy_names = {shown: name for name, shown in self._shown.items()}
        self.direct = frozenset(tools.direct).intersection(self._shown)
        self.has_own_tools = server is None or (has_search and self.direct != self._shown.keys())
        self.listed = frozenset(self._shown)
        if self.has_own_tools:
            own_names = (FIND_TOOLS, CALL_TOOL)
            self.listed = frozenset(n for n in self.direct if self._shown[n] not in own_names)
        self.named_by_host = frozenset(map(self.policy_name, named_by_host))

    def shown_name(self, name: str) -> str:
        return self._shown.get(name, name)

    def policy_name(self, shown: str) -> str:
        """A name that the server was not granted becomes one that no other server's tool has."""
        if self.server is None:
            return shown
        return self._policy_names.get(shown, f"{self.server}/{shown}")
