"""`amac audit BODY`: one Pi folder, with no team."""

import os
from pathlib import Path

from ...deploy.stores import store_findings
from ...formats.text import shown
from ...hosts.assumptions import assumptions
from ...hosts.lone_body import read_lone_body
from ...model.findings import CannotRun, Finding, Location
from ...model.roles import Agent
from ...model.words import quote
from ...policy.include import ON_DISK
from ...proof.prove import prove
from ...proof.subjects import Claim, Subject
from ..project import AnyPath, Paths, load_policy_and_catalogs
from ..result import Result
from .audit import role_without_policy


def audit_body(
    body: AnyPath,
    *,
    tools: str | None = None,
    inventory: AnyPath | None = None,
    host_tools: str | None = None,
    policy: AnyPath | None = None,
    strict: bool = False,
) -> Result:
    """One folder, with `tools` as Pi's `--tools` if given. A policy gives only its catalogs."""
    folder = Path(os.path.abspath(body))
    if not folder.is_dir():
        raise CannotRun(f"{quote(shown(folder))} is not a folder", "name an agent's working folder")
    paths = Paths(team=None, policy=None, out=folder, root=folder)
    if policy is not None:
        paths = paths._replace(policy=Path(policy), root=Path(policy).parent)
    findings: list[Finding] = []
    _, toolbox = load_policy_and_catalogs(paths, ON_DISK, findings)

    inventory_file = None if inventory is None else Path(inventory)
    lone = read_lone_body(folder, toolbox, tools, inventory_file, host_tools)
    runtime = lone.runtime
    role = role_without_policy(lone.live.surface, lone.is_an_office)
    subject = Subject(
        agent=Agent(name=lone.name, role=role, runtime=runtime.name, at=Location(shown(folder))),
        runtime=runtime,
        surface=lone.live.surface,
        place=lone.live.place,
        has_policy=False,
    )
    proof = prove(Claim(toolbox=toolbox), [subject])
    around = lone.audit()
    findings += lone.weighed(proof.findings)
    findings += around.findings
    findings += store_findings((lone.name, store) for store in around.stores)
    result = Result(
        findings=findings,
        proof=proof,
        assumptions=assumptions(proof, live=True),
        advice=list(lone.advice()),
    )
    return result.strictly() if strict else result
