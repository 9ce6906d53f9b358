"""`amac audit BODY`: one agent's folder, with no team."""

import os
from pathlib import Path

from ...deploy.stores import store_findings
from ...formats.text import shown
from ...hosts.registry import RUNTIMES, assumptions, read_folder
from ...model.findings import CannotRun, Finding
from ...model.words import quote
from ...policy.include import ON_DISK
from ...proof.prove import prove
from ...proof.subjects import Claim, Subject
from ..project import AnyPath, Paths, load_policy_and_catalogs
from ..result import Result


def audit_body(
    body: AnyPath,
    *,
    tools: str | None = None,
    inventory: AnyPath | None = None,
    host_tools: str | None = None,
    policy: AnyPath | None = None,
    strict: bool = False,
) -> Result:
    """One folder, with `tools` as its allowlist if given. A policy gives only its catalogs."""
    folder = Path(os.path.abspath(body))
    if not folder.is_dir():
        raise CannotRun(f"{quote(shown(folder))} is not a folder", "name an agent's working folder")
    paths = Paths(team=None, policy=None, out=folder, root=folder)
    if policy is not None:
        paths = paths._replace(policy=Path(policy), root=Path(policy).parent)
    findings: list[Finding] = []
    _, toolbox = load_policy_and_catalogs(paths, ON_DISK, findings)

    inventory_file = None if inventory is None else Path(inventory)
    agent, live, advice = read_folder(folder, toolbox, tools, inventory_file, host_tools)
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
    result = Result(
        findings=findings,
        proof=proof,
        assumptions=assumptions(proof, live=True),
        advice=advice,
    )
    return result.strictly() if strict else result
