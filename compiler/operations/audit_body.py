"""`amac audit BODY`: one folder, with no team."""

import os
from dataclasses import replace
from pathlib import Path

from ..deploy import audit_env
from ..deploy.layout import BODY_MARKER
from ..deploy.live import inventory_of, read_body
from ..deploy.stores import store_findings
from ..load.built_in import fixed
from ..load.text import read_bytes, shown
from ..model.findings import CannotRun, Finding, Location
from ..model.roles import Agent
from ..model.surface import ALLOWLIST
from ..model.words import quote
from ..proof.assumptions import assumptions
from ..proof.case import Subject
from ..proof.prove import prove
from ..runtimes.pi.allowlist import split
from .audit import body_findings, stores_of, unmanaged_role
from .project import AnyPath, Paths, load_policy_and_catalogs
from .result import Result


def audit_body(
    body: AnyPath,
    *,
    tools: str | None = None,
    inventory: AnyPath | None = None,
    host_tools: str | None = None,
    policy: AnyPath | None = None,
    strict: bool = False,
) -> Result:
    """One folder, started with `tools` as Pi's `--tools`. A policy is read only for its catalogs."""
    folder = Path(os.path.abspath(body))
    if not folder.is_dir():
        raise CannotRun(f"{quote(shown(folder))} is not a folder", "name an agent's working folder")
    findings: list[Finding] = []
    file = None if policy is None else Path(policy)
    _, toolbox = load_policy_and_catalogs(
        Paths(None, file, folder, file.parent if file else folder), read_bytes, findings
    )
    live = read_body(folder)
    if inventory is not None:
        live = live._replace(inventory=inventory_of(Path(inventory)))
    if tools is not None:
        live = live._replace(files={**live.files, ALLOWLIST: tools.encode(errors="replace")})
    env = audit_env.read_env(folder / ".env") or {}
    office = (folder / BODY_MARKER).exists() or env.get("BODY_ROLE", ("", 0))[0] == "office"
    host = None if host_tools is None else frozenset(split(host_tools))
    surface = live.surface("pi", toolbox, host, office)

    name = folder.name or str(folder)
    role = unmanaged_role("subagente" if office else surface.profile or "subagente")
    agent = Agent(name, role, "oficina" if office else "pi", Location(shown(folder)))
    proof = prove(toolbox, [], [Subject(agent, surface, live.place, "unmanaged")])
    stopper = fixed("pi")["mcp_stopper"]
    has_native = any(tool.startswith(fixed("pi")["mcp_prefix"]) for tool in surface.admitted)
    for finding in proof.findings:
        # The launcher starts an office with `--no-mcp`. Elsewhere, servers may be set up that we cannot see.
        if finding.tool != stopper or has_native:
            findings.append(finding)
        elif not office:
            findings.append(replace(finding, severity="warning"))
    findings += [*audit_env.env_findings(name, folder, office, None), *body_findings(name, live, surface, [])]
    findings += store_findings(stores_of(name, live))
    result = Result(findings, proof, {}, assumptions(proof, live=True))
    return result.strictly() if strict else result
