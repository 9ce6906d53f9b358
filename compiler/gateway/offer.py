"""What the host is shown when it starts: the list of tools, and the servers' instructions."""

from collections.abc import Iterable, Mapping

from ..catalog.tool_list import Definition, text_digest
from ..hosts.mcp.facts import CALL_TOOL, FIND_TOOLS, OWN_TOOLS
from ..model.catalog import READ_ONLY
from ..model.words import quote
from .decisions import DecisionLog
from .definitions import Listed, hosts_accept, with_conditions, with_meta
from .grants import Grant, Granted, Grants
from .judge import Judge
from .notices import tell_user
from .saved import Saved, saved_for
from .search import overview
from .upstream import Upstream
from .view import View

# Of a tool that was never imported, only its server can say whether it just reads.
_SECONDS_FOR_UNIMPORTED_TOOLS = 0.6
# Claude Code puts a tool with this mark into the first request, and defers the others.
_ALWAYS_LOADED = "anthropic/alwaysLoad"


class Offer:
    """`told` are the servers whose instructions were in the greeting, or are withheld."""

    def __init__(
        self,
        grants: Grants,
        view: View,
        upstreams: Mapping[str, Upstream],
        judge: Judge,
        log: DecisionLog,
    ) -> None:
        self._grants = grants
        self._view = view
        self._upstreams = upstreams
        self._judge = judge
        self._log = log
        self.told: set[str] = set()
        self._saved = Saved()
        if view.server is not None and view.server in upstreams:
            artifact = grants.at_start
            pin = artifact.plan.servers[view.server].get("instructions_digest")
            self._saved = saved_for(view.server, self.served(grants.first), pin, artifact.root)
        # The tools that cannot be listed until their server has answered.
        self._awaited = view.listed.difference(self._saved.definitions)

    def served(self, granted: Granted) -> dict[str, Grant]:
        """The granted tools whose server stands behind this process."""
        tools = granted.tools.items()
        return {name: grant for name, grant in tools if grant.server in self._upstreams}

    async def instructions(self) -> str:
        """One server's own text, or the joined texts of the servers with direct tools."""
        server = self._view.server
        if server is None:
            texts = self.instructions_of(await self._wait_for_servers(), self._grants.now())
            self.told.update(texts)
            return "\n\n".join(f"Server {quote(name)} says: {text}" for name, text in texts.items())
        self.told.add(server)
        if server not in self._upstreams or self._saved.instructions is not None:
            return self._saved.instructions or ""
        await self._upstreams[server].wait()
        return self.instructions_of([server], self._grants.now()).get(server, "")

    async def tools(self) -> list[Definition]:
        """The tools to list. They are fixed for the whole session, so that the prompt cache holds."""
        if self._judge.declared is None:
            await self._wait_for_servers()
            for name, grant in self.served(self._grants.now()).items():
                if name not in self._view.listed and not grant.pins:
                    await self._upstreams[grant.server].wait_briefly(_SECONDS_FOR_UNIMPORTED_TOOLS)
        if self._judge.declared is None:
            granted = self._grants.now()
            # The artifact on disk may be broken at just this moment.
            tools = self.served(self._grants.first if granted.digest is None else granted)
            self._judge.declared = self._declare(tools)
        return list(self._judge.declared.values())

    async def _wait_for_servers(self) -> list[str]:
        """Where servers share a gateway, a slow one is given up on, so that it holds up no other."""
        tools = self.served(self._grants.first)
        servers = sorted({tools[name].server for name in self._awaited.intersection(tools)})
        for server in servers:
            upstream = self._upstreams[server]
            await (upstream.wait() if self._view.server else upstream.wait_briefly())
        return servers

    def _declare(self, tools: Mapping[str, Grant]) -> dict[str, Definition]:
        declared = {}
        for name, grant in tools.items():
            if name not in self._view.listed:
                continue
            reason = self.why_not_usable(name, grant) if name in self._awaited else None
            if reason is None and not hosts_accept(self._definition(name, grant)):
                reason = "its definition is malformed, so it is kept off the list"
            if reason:
                self._report(name, reason)
                continue
            declared[name] = self.as_offered(name, grant)
            if self._view.server:
                is_direct = name in self._view.direct
                declared[name] = with_meta(declared[name], _ALWAYS_LOADED, is_set=is_direct)
        if not self._view.has_own_tools:
            return declared
        return declared | self._own_tools({n: g for n, g in tools.items() if n not in declared})

    def _own_tools(self, others: Mapping[str, Grant]) -> dict[str, Definition]:
        find, call = OWN_TOOLS
        if others:
            shown = {self._view.shown_name(name): grant for name, grant in others.items()}
            find = find | {"description": f"{find['description']} On demand: {overview(shown)}."}
        if others and all(map(self._only_reads, others.values())):
            call = call | {"annotations": {"readOnlyHint": True}}
        return {FIND_TOOLS: find, CALL_TOOL: call}

    def as_offered(self, name: str, grant: Grant) -> Definition:
        """The definition under the name that the host sees, and with its conditions."""
        definition = self._definition(name, grant) | {"name": self._view.shown_name(name)}
        return with_conditions(definition, grant.conditions)

    def _definition(self, name: str, grant: Grant) -> Definition:
        return self._saved.definitions.get(name) or self.listed(grant).definition

    def _only_reads(self, grant: Grant) -> bool:
        listed = self._upstreams[grant.server].tools.get(grant.name)
        return READ_ONLY in (listed or grant).marks

    def report_start(self, server: str) -> None:
        """Tells the user of each tool that a server's first answer leaves unusable.

        The list reports those that it waits for.
        """
        for name, grant in self._grants.latest.tools.items():
            if grant.server == server and name not in self._awaited:
                reason = self.why_not_usable(name, grant)
                if reason:
                    self._report(name, reason)

    def _report(self, name: str, reason: str) -> None:
        self._log.begin(route="start", tool=name).decide("withheld", reason)
        tell_user(f"{quote(name)} is withheld: {reason}")

    def why_not_usable(self, name: str, grant: Grant) -> str | None:
        if fault := self._upstreams[grant.server].fault:
            return f"server {quote(grant.server)} is not available: {fault}"
        return self._judge.why_withheld(name, grant)

    def listed(self, grant: Grant) -> Listed:
        return self._upstreams[grant.server].tools[grant.name]

    def instructions_of(self, servers: Iterable[str], granted: Granted) -> dict[str, str]:
        texts = {}
        for server in servers:
            text = self._upstreams[server].instructions
            if not text or server not in granted.instruction_pins:
                continue
            if granted.instruction_pins[server] <= {text_digest(text)}:
                texts[server] = text
            else:
                self.told.add(server)
                reason = "they no longer match their pin; see `amac catalog verify`"
                self._report(f"instructions of {server}", reason)
        return texts
