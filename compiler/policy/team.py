"""equipo.json, accepted where the adapter accepts it.

The exceptions are three cases that the adapter lets through by accident.
"""

from collections.abc import Iterator

from ..formats.document import Document
from ..formats.json_file import parse_json
from ..formats.schema import schema, validate
from ..formats.text import BOM, decode
from ..model import ids
from ..model.findings import BadInput, Finding, Location, Severity, has_errors
from ..model.team import Team
from ..model.words import nearest, quote


def load_team(data: bytes, file: str, findings: list[Finding], bom: Severity = "warning") -> Team:
    """Errors are raised, as nothing can be said about half a team. The rest goes to `findings`.

    amac reads past a byte order mark. `bom` is `error` where the question is whether Pi would.
    """
    problems: list[Finding] = []
    document = parse_json(decode(data, file), file, problems)
    problems += validate(document, schema("equipo"))
    if has_errors(problems):
        raise BadInput(*problems)
    settings = document.data
    offices = tuple(settings["oficinas"])
    members = {settings["lider"]: document.at("lider")}
    for index, office in enumerate(offices):
        members[office] = document.at("oficinas", index)
    team = Team(
        leader=settings["lider"],
        offices=offices,
        members=members,
        settings=settings,
        key_at=document.key_at,
    )
    problems = [*_member_faults(team, document), *_path_faults(team, document)]
    if problems:
        raise BadInput(*problems)
    if data.startswith(BOM):
        findings.append(_byte_order_mark(file, bom))
    return team


def _byte_order_mark(file: str, severity: Severity) -> Finding:
    return Finding(
        rule=ids.TEAM_BOM,
        message="the adapter refuses a team file that starts with a byte order mark (BOM)",
        at=Location(file=file, line=1),
        help="save it without one",
        severity=severity,
    )


def _member_faults(team: Team, document: Document) -> Iterator[Finding]:
    for office in team.offices:
        if office == team.leader:
            yield Finding(
                rule=ids.TEAM,
                message=f"{quote(office)} is both the leader and an office",
                at=team.members[office],
                help="take it out of `oficinas`",
            )
        elif team.key_env(office) == team.key_env(team.leader):
            yield Finding(
                rule=ids.TEAM,
                message=f"office {quote(office)} would read the leader's key variable",
                at=document.at("lider_key_env"),
                help="rename the leader's variable",
            )
    for name in team.settings.get("souls", {}):
        if name not in team.members:
            yield Finding(
                rule=ids.TEAM,
                message=f"{quote(name)} is not a team member",
                at=document.key_at("souls", name),
                help=nearest(name, team.members, "remove the entry"),
            )


def _path_faults(team: Team, document: Document) -> Iterator[Finding]:
    base = team.settings["base"].rstrip("/") + "/"
    body = team.settings["lider_body"]
    # The adapter takes any relative path that starts with two dots to lead outside.
    if body == base or not body.startswith(base) or body.startswith(base + ".."):
        yield Finding(
            rule=ids.TEAM,
            message="`lider_body` must lie inside `base`",
            at=document.at("lider_body"),
            help=f"use a folder such as {quote(base + team.leader)}",
        )
    if body.removeprefix(base) in team.offices:
        yield Finding(
            rule=ids.TEAM,
            message="`lider_body` is an office's folder, so the two would share their tool files",
            at=document.at("lider_body"),
            help="give the leader a folder of its own",
        )
    pinned = base + "runtime/node_modules/.bin/pi"
    if team.settings.get("pi_bin", pinned) != pinned:
        yield Finding(
            rule=ids.TEAM,
            message=f"`pi_bin` must be {quote(pinned)}",
            at=document.at("pi_bin"),
            help="use that, or remove it",
        )
