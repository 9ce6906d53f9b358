"""What the model is shown: the list, the servers' instructions, and what `find_tools` finds."""

import json
from collections.abc import Iterable, Mapping

from ..catalog.tool_list import Definition, text_digest
from ..client.messages import Json
from ..hosts.mcp.facts import CALL_TOOL, FIND_TOOLS, OWN_TOOLS
from ..model.catalog import READ_ONLY
from ..model.words import quote
from .decisions import DecisionLog
from .definitions import Listed, hosts_accept
from .grants import Grant, Granted, Grants
from .judge import Judge
from .notices import tell_user
from .search import overview, ranked
from .upstream import Upstream

MOST_FOUND = 8
_FOUND_FIELDS = ("name", "description", "inputSchema")
# Of a tool that was never imported, only its server can say whether it just reads.
_SECONDS_FOR_UNIMPORTED_TOOLS = 0.6


class Offer:
    def __init__(
        self, grants: Grants, upstreams: Mapping[str, Upstream], judge: Judge, log: DecisionLog
    ) -> None:
        self._grants = grants
        self._upstreams = upstreams
        self._judge = judge
        self._log = log
        self._direct = frozenset(grants.at_start.plan.tools.direct)
        # Servers whose instructions were in the greeting, or are withheld.
        self._not_to_quote: set[str] = set()

    async def instructions(self) -> str:
        """The instructions of the servers with direct tools. The others' come with `find_tools`."""
        servers = await self._wait_for_direct_servers()
        texts = self._instructions_of(servers, self._grants.now())
        self._not_to_quote.update(texts)
        return "\n\n".join(f"Server {quote(name)} says: {text}" for name, text in texts.items())

    async def tools(self) -> list[Definition]:
        """The tools to list. They are fixed for the whole session, so that the prompt cache holds."""
        if self._judge.declared is None:
            await self._wait_for_direct_servers()
            for name, grant in self._grants.now().tools.items():
                if name not in self._direct and not grant.pins:
                    await self._upstreams[grant.server].wait_briefly(_SECONDS_FOR_UNIMPORTED_TOOLS)
        if self._judge.declared is None:
            self._judge.declared = self._declare(self._tools_to_declare())
        return list(self._judge.declared.values())

    def _tools_to_declare(self) -> Mapping[str, Grant]:
        """The granted tools, or the first artifact's if the one on disk is broken at this moment."""
        granted = self._grants.now()
        if granted.digest is None:
            return self._grants.first.tools
        return granted.tools

    async def _wait_for_direct_servers(self) -> list[str]:
        destinations = self._grants.at_start.plan.tools.destinations
        servers = sorted({destinations[name].server for name in self._direct})
        for server in servers:
            await self._upstreams[server].wait_briefly()
        return servers

    def _declare(self, tools: Mapping[str, Grant]) -> dict[str, Definition]:
        declared = {}
        for name, grant in tools.items():
            if name not in self._direct:
                continue
            reason = self._why_not_usable(name, grant)
            if reason is None and not hosts_accept(self._listed(grant).definition):
                reason = "its definition is malformed, so it is kept off the list"
            if reason:
                self._report(name, reason)
            else:
                declared[name] = self._as_offered(name, grant)

        find, call = OWN_TOOLS
        others = {name: grant for name, grant in tools.items() if name not in declared}
        if others:
            find = find | {"description": f"{find['description']} On demand: {overview(others)}."}
        if others and all(map(self._only_reads, others.values())):
            call = call | {"annotations": {"readOnlyHint": True}}
        return declared | {FIND_TOOLS: find, CALL_TOOL: call}

    def _as_offered(self, name: str, grant: Grant) -> Definition:
        """The definition under its policy name, with its conditions added to its description."""
        definition = self._listed(grant).definition | {"name": name}
        if grant.conditions:
            description = str(definition.get("description") or "")
            conditions = f"A call is refused unless {' and '.join(grant.conditions)}."
            definition["description"] = f"{description}\n\n{conditions}".lstrip()
        return definition

    def _only_reads(self, grant: Grant) -> bool:
        listed = self._upstreams[grant.server].tools.get(grant.name)
        if listed:
            return READ_ONLY in listed.marks
        return READ_ONLY in grant.marks

    def report_start(self, server: str) -> None:
        """Tells the user of each on-demand tool that a server's first answer leaves unusable."""
        for name, grant in self._grants.latest.tools.items():
            if grant.server == server and name not in self._direct:
                reason = self._why_not_usable(name, grant)
                if reason:
                    self._report(name, reason)

    def _report(self, name: str, reason: str) -> None:
        self._log.begin(route="start", tool=name).decide("withheld", reason)
        tell_user(f"{quote(name)} is withheld: {reason}")

    async def find(self, query: str) -> str:
        await self.tools()
        declared = self._judge.declared or {}
        tools = self._judge.granted().tools
        # A direct tool whose server was down at the start cannot join the list, and is found here.
        servers = {grant.server for name, grant in tools.items() if name not in declared}
        for server in servers:
            self._upstreams[server].prepare()
        for server in servers:
            await self._upstreams[server].wait_briefly()

        granted = self._judge.granted()
        definitions: dict[str, Definition] = {}
        withheld = {}
        for name, grant in granted.tools.items():
            if name in declared:
                continue
            if reason := self._why_not_found(name, grant):
                definitions[name], withheld[name] = {}, reason
            else:
                definitions[name] = self._as_offered(name, grant)
        found = ranked(query, definitions)
        usable = [name for name in found if name not in withheld]
        best = usable[:MOST_FOUND]

        answer: Json = {"tools": [_brief(definitions[name]) for name in best]}
        if more := usable[MOST_FOUND:]:
            answer["more"] = more
        if held := {name: withheld[name] for name in found if name in withheld}:
            answer["withheld"] = held
        untold = {granted.tools[name].server for name in best} - self._not_to_quote
        if texts := self._instructions_of(sorted(untold), granted):
            answer["instructions"] = texts
        return json.dumps(answer, separators=(",", ":"))

    def _why_not_found(self, name: str, grant: Grant) -> str | None:
        if reason := self._why_not_usable(name, grant):
            return reason
        if self._judge.is_only_direct(self._listed(grant)):
            return f"the host was told that `{CALL_TOOL}` only reads; see `amac catalog verify`"
        return None

    def _why_not_usable(self, name: str, grant: Grant) -> str | None:
        if fault := self._upstreams[grant.server].fault:
            return f"server {quote(grant.server)} is not available: {fault}"
        return self._judge.why_withheld(name, grant)

    def _listed(self, grant: Grant) -> Listed:
        return self._upstreams[grant.server].tools[grant.name]

    def _instructions_of(self, servers: Iterable[str], granted: Granted) -> dict[str, str]:
        texts = {}
        for server in servers:
            text = self._upstreams[server].instructions
            if not text or server not in granted.instruction_pins:
                continue
            if granted.instruction_pins[server] <= {text_digest(text)}:
                texts[server] = text
            else:
                self._not_to_quote.add(server)
                reason = "they no longer match their pin; see `amac catalog verify`"
                self._report(f"instructions of {server}", reason)
        return texts


def _brief(definition: Definition) -> Json:
    return {key: definition.get(key) for key in _FOUND_FIELDS}
