"""One Pi folder with no team: what `amac audit BODY` looks at."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from ..formats.text import read_if_present, shown
from ..model.catalog import Toolbox
from ..model.findings import Finding
from ..model.surface import Spawning
from ..model.words import quote
from .base import Audit, Live, Runtime
from .oficina import audit as office_audit
from .oficina import read_back as office
from .oficina.live import add_card
from .pi import read_back as pi
from .pi.allowlist import split
from .pi.audit import adapter_findings, script_findings, stores_of
from .pi.audit_env import EnvFile, env_findings
from .pi.audit_setup import unreadable_servers
from .pi.facts import ALLOWLIST, BODY_MARKER, NATIVE_MCP, PI, START_SCRIPT
from .pi.live import inventory_of, read_body
from .pi.places import card_in, helper_name
from .registry import RUNTIMES


class LoneBody(NamedTuple):
    """`started_by` is the card or the script from which its allowlist was read, if any."""

    name: str
    live: Live
    is_an_office: bool
    started_by: Path | None

    @property
    def runtime(self) -> Runtime:
        return RUNTIMES["oficina" if self.is_an_office else "pi"]

    def audit(self) -> Audit:
        folder = self.live.folder
        findings = env_findings(self.name, folder, office=self.is_an_office, team=None)
        if self.started_by and self.is_an_office:
            findings += office_audit.own_findings(self.name, folder)
        elif self.started_by:
            findings += script_findings(self.name, folder, pi=None)
        findings += unreadable_servers(self.name, [folder / ".pi"])
        findings += adapter_findings(self.name, self.live, user_folders=[])
        return Audit(findings=findings, stores=stores_of(self.live))

    def advice(self) -> Iterator[str]:
        if self.started_by:
            yield f"the allowlist was read from {quote(shown(self.started_by))}"
        elif ALLOWLIST not in self.live.files:
            source = card_in(Path(), self.name) if self.is_an_office else START_SCRIPT
            yield f"there is no {quote(source)}: if Pi is started with `--tools`, pass that list too"

    def weighed(self, findings: Iterable[Finding]) -> Iterator[Finding]:
        """An allowlist that lets native tools by does no harm while there is no native server.

        An office starts with `--no-mcp`. Elsewhere, servers may be set up that we cannot see.
        """
        has_native = any(name.startswith(PI.mcp_prefix) for name in self.live.surface.served)
        for finding in findings:
            if finding.tool != PI.mcp_stopper or has_native:
                yield finding
            elif not self.is_an_office:
                yield replace(finding, severity="warning")


def read_lone_body(
    folder: Path,
    toolbox: Toolbox,
    tools: str | None,
    inventory: Path | None,
    host_tools: str | None,
) -> LoneBody:
    """With no `tools`, the allowlist is that of the office's own card, or of the start script."""
    name = folder.name or str(folder)
    found = read_body(folder)
    is_an_office = (folder / BODY_MARKER).exists() or EnvFile(folder / ".env").is_an_office
    started_by = None
    if tools is not None:
        found.files[ALLOWLIST] = tools.encode(errors="replace")
    elif is_an_office and (card := read_if_present(card_in(folder, name))) is not None:
        started_by = card_in(folder, name)
        add_card(found, card, started_by)
        found.add_helper([card_in(folder, helper_name(name))])
        found.files.pop(NATIVE_MCP, None)
    elif not is_an_office and (folder / START_SCRIPT).is_file():
        started_by = folder / START_SCRIPT
        found.add_script()
        found.add_helper([card_in(folder, helper_name(name))])

    seen = found.seen(toolbox, is_an_office)
    if inventory is not None:
        seen = seen._replace(cerebro=inventory_of(inventory))
    if host_tools is not None:
        seen = seen._replace(host=frozenset(split(host_tools)))
    if is_an_office and started_by:
        surface = office.read_back(found.files, toolbox, seen)
    elif is_an_office:
        surface = pi.read_back(found.files, toolbox, seen)
        surface = replace(surface, spawning=Spawning(tool=PI.spawn))
    else:
        surface = pi.read_back(found.files, toolbox, seen)
    return LoneBody(
        name=name, live=found.live(surface), is_an_office=is_an_office, started_by=started_by
    )
