"""`find_tools`: the granted tools that are not in the list, with their schemas."""

import json
from collections.abc import Mapping

from ..catalog.tool_list import Definition
from ..client.messages import Json
from ..hosts.mcp.facts import CALL_TOOL
from .grants import Grant
from .judge import Judge
from .offer import Offer
from .search import ranked
from .upstream import Upstream
from .view import View

MOST_FOUND = 8
NAMED_BY_HOST = (
    f"a rule or hook of the host names it, and would miss it behind `{CALL_TOOL}`; "
    "it can be called only if the role has it under `direct`"
)
_FOUND_FIELDS = ("name", "description", "inputSchema")


class Finder:
    def __init__(
        self, offer: Offer, view: View, upstreams: Mapping[str, Upstream], judge: Judge
    ) -> None:
        self._offer = offer
        self._view = view
        self._upstreams = upstreams
        self._judge = judge

    async def find(self, query: str) -> str:
        await self._offer.tools()
        servers = {grant.server for grant in self._unlisted().values()}
        for server in servers:
            self._upstreams[server].prepare()
        for server in servers:
            await self._upstreams[server].wait_briefly()

        definitions: dict[str, Definition] = {}
        withheld, server_of = {}, {}
        for name, grant in self._unlisted().items():
            shown = self._view.shown_name(name)
            server_of[shown] = grant.server
            if reason := self._why_not_found(name, grant):
                definitions[shown], withheld[shown] = {}, reason
            else:
                definitions[shown] = self._offer.as_offered(name, grant)
        found = ranked(query, definitions)
        usable = [name for name in found if name not in withheld]
        best = usable[:MOST_FOUND]

        answer: Json = {"tools": [_brief(definitions[name]) for name in best]}
        if more := usable[MOST_FOUND:]:
            answer["more"] = more
        if held := {name: withheld[name] for name in found if name in withheld}:
            answer["withheld"] = held
        untold = {server_of[name] for name in best} - self._offer.told
        if texts := self._offer.instructions_of(sorted(untold), self._judge.granted()):
            answer["instructions"] = texts
        return json.dumps(answer, separators=(",", ":"))

    def _unlisted(self) -> dict[str, Grant]:
        """A direct tool is among them if its server was down when the list was made."""
        declared = self._judge.declared or {}
        tools = self._offer.served(self._judge.granted())
        return {name: grant for name, grant in tools.items() if name not in declared}

    def _why_not_found(self, name: str, grant: Grant) -> str | None:
        if name in self._view.named_by_host:
            return NAMED_BY_HOST
        if reason := self._offer.why_not_usable(name, grant):
            return reason
        if self._judge.is_only_direct(self._offer.listed(grant)):
            return f"the host was told that `{CALL_TOOL}` only reads; see `amac catalog verify`"
        return None


def _brief(definition: Definition) -> Json:
    return {key: definition.get(key) for key in _FOUND_FIELDS}
