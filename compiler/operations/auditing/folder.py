"""`amac audit` on one folder, with no policy and no team: whatever agents are set up in it."""

import os
from dataclasses import replace
from pathlib import Path

from ...deploy.stores import store_findings
from ...formats.text import shown
from ...hosts.natives import hosts_in_use
from ...hosts.registry import RUNTIMES, assumptions, read_folder
from ...model.findings import CannotRun, Finding
from ...model.words import quote
from ...policy.include import ON_DISK
from ...proof.prove import prove
from ...proof.subjects import Claim, Subject
from ..project import AnyPath, Paths, load_policy_and_catalogs
from ..result import Result
from .open_doors import HostAudit
from .unasked import unasked


def audit_folder(
    folder: AnyPath = ".",
    *,
    tools: str | None = None,
    inventory: AnyPath | None = None,
    host_tools: str | None = None,
    policy: AnyPath | None = None,
    strict: bool = False,
) -> Result:
    """Reads the agents' own files. It starts nothing and writes nothing.

    `tools`, `inventory` and `host_tools` describe a body's start. A policy gives only its catalogs.
    """
    place = Path(os.path.abspath(folder))
    if not place.is_dir():
        raise CannotRun(f"{quote(shown(place))} is not a folder", "name an agent's working folder")
    body = _prove_body(place, tools, inventory, host_tools, policy)
    hosts = list(hosts_in_use(place))
    result = body or Result(findings=[])
    if not body and not hosts:
        message = f"{quote(shown(place))} has no agent's settings, and no policy"
        if not (place / ".git").exists():
            raise CannotRun(message, "run it at the top of a repository, or pass `--policy`")
        result = replace(result, notes=[message])
    for host in hosts:
        audit = HostAudit(host, place)
        result = replace(
            result,
            findings=[*result.findings, *audit.findings()],
            notes=[*result.notes, *(f"{host.name}: {note}" for note in audit.notes())],
            hosts=[*result.hosts, unasked(host, place)],
        )
    return result.strictly() if strict else result


def _prove_body(
    folder: Path,
    tools: str | None,
    inventory: AnyPath | None,
    host_tools: str | None,
    policy: AnyPath | None,
) -> Result | None:
    """The proof for an agent that has an allowlist of tools, if the folder is the body of one."""
    paths = Paths(team=None, policy=None, out=folder, root=folder)
    if policy is not None:
        paths = paths._replace(policy=Path(policy), root=Path(policy).parent)
    findings: list[Finding] = []
    _, toolbox = load_policy_and_catalogs(paths, ON_DISK, findings)

    inventory_file = None if inventory is None else Path(inventory)
    body = read_folder(folder, toolbox, tools, inventory_file, host_tools)
    if body is None:
        return None
    agent, live, advice = body
    subject = Subject(
        agent=agent,
        runtime=RUNTIMES[agent.runtime].facts,
        surface=live.surface,
        place=live.place,
        has_policy=False,
    )
    proof = prove(Claim(toolbox=toolbox), [subject])
    findings += [*proof.findings, *live.findings]
    findings += store_findings((agent.name, store) for store in live.stores)
    return Result(
        findings=findings,
        proof=proof,
        assumptions=assumptions(proof, live=True),
        advice=advice,
    )
