"""equipo.json, accepted where the adapter accepts it, but for three cases that it lets by through accident."""

from collections.abc import Iterator

from ..model.findings import BadInput, Finding, Location, has_errors
from ..model.team import Team
from ..model.words import nearest, quote
from .built_in import fixed
from .document import Document
from .json_file import parse_json
from .schema import validate
from .text import BOM, decode


def load_team(data: bytes, file: str, findings: list[Finding]) -> Team:
    """Warnings go to `findings`. Errors are raised: nothing can be said about half a team."""
    problems: list[Finding] = []
    document = parse_json(decode(data, file), file, problems)
    problems += validate(document, "equipo")
    if has_errors(problems):
        raise BadInput(*problems)
    settings = document.data
    offices = tuple(settings["oficinas"])
    members = {settings["lider"]: document.at("lider")}
    members |= {name: document.at("oficinas", index) for index, name in enumerate(offices)}
    team = Team(settings["lider"], offices, members, settings)
    if problems := [*_clashes(team, document), *_paths(team, document)]:
        raise BadInput(*problems)
    if data.startswith(BOM):
        message = "the adapter refuses a team file that starts with a byte order mark (BOM)"
        findings.append(Finding("team-bom", message, Location(file, 1), "save it without one", "warning"))
    for key in fixed("launcher")["refused_secretaria"]:
        if key in settings.get("secretaria", {}):
            message = f"the adapter accepts `{key}`, but the launcher refuses a team file that has it"
            at = document.key_at("secretaria", key)
            findings.append(Finding("team", message, at, "remove it, or update the launcher", "warning"))
    return team


def _clashes(team: Team, document: Document) -> Iterator[Finding]:
    for office in team.offices:
        if office == team.leader:
            message = f"{quote(office)} is both the leader and an office"
            yield Finding("team", message, team.members[office], "take it out of `oficinas`")
        elif team.key_env(office) == team.key_env(team.leader):
            message = f"office {quote(office)} would read the leader's key variable"
            yield Finding("team", message, document.at("lider_key_env"), "rename the leader's variable")
    for name in team.settings.get("souls", {}):
        if name not in team.members:
            at, help = document.key_at("souls", name), nearest(name, team.members, "remove the entry")
            yield Finding("team", f"{quote(name)} is not a team member", at, help)


def _paths(team: Team, document: Document) -> Iterator[Finding]:
    base, body = team.settings["base"].rstrip("/") + "/", team.settings["lider_body"]
    # The adapter takes any relative path that starts with two dots to lead outside.
    if body == base or not body.startswith(base) or body.startswith(base + ".."):
        help = f"use a folder such as {quote(base + team.leader)}"
        yield Finding("team", "`lider_body` must lie inside `base`", document.at("lider_body"), help)
    if body.removeprefix(base) in team.offices:
        message = "`lider_body` is an office's folder, so the two would share their tool files"
        yield Finding("team", message, document.at("lider_body"), "give the leader a folder of its own")
    pinned = base + "runtime/node_modules/.bin/pi"
    if team.settings.get("pi_bin", pinned) != pinned:
        yield Finding("team", f"`pi_bin` must be {quote(pinned)}", document.at("pi_bin"), "use that, or remove it")
