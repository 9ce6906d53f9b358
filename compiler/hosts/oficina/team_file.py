"""equipo.json, accepted where the adapter accepts it.

The exceptions are three cases that the adapter lets through by accident.
"""

import os
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path, PurePosixPath

from ...deploy.layout import Body, Layout
from ...formats.document import Document
from ...formats.json_file import parse_json
from ...formats.schema import schema, validate
from ...formats.text import BOM, decode, shown
from ...model import ids
from ...model.findings import BadInput, Finding, Location, Severity, has_errors
from ...model.roles import DEFAULT_PROFILE, LEADER_PROFILE
from ...model.team import Member, Team, key_variable
from ...model.words import listing, nearest, quote
from ..pi.adapter_files import load_flag, load_herramientas
from ..pi.team import LEADER_RUNTIME, OFFICE_RUNTIME
from ..team_file import FileKind, TeamDraft
from .restrict import team_faults


class Equipo:
    name = "equipo.json"
    variable = "PI_OFICINAS_EQUIPO"
    usual_roles = (
        f"the leader has built-in role `{LEADER_PROFILE}`, and every office `{DEFAULT_PROFILE}`"
    )

    def __init__(self) -> None:
        self.kinds: Mapping[str, FileKind] = {
            "equipo": FileKind(rb"lider_body|oficinas", self._check),
            "herramientas": FileKind(rb"base|grupos", partial(_check_with, load_herramientas)),
            "cerebro-surface": FileKind(rb"mode|perfil", partial(_check_with, load_flag)),
        }

    def is_runtime_here(self) -> bool:
        return os.path.isdir(".pi") or os.path.isdir(os.path.expanduser("~/.pi"))

    def load(
        self, data: bytes, file: str, findings: list[Finding], bom: Severity = "warning"
    ) -> Team:
        problems: list[Finding] = []
        document = parse_json(decode(data, file), file, problems)
        problems += validate(document, schema("equipo"))
        if has_errors(problems):
            raise BadInput(*problems)
        if problems := [*_member_faults(document), *_path_faults(document)]:
            raise BadInput(*problems)
        if data.startswith(BOM):
            findings.append(_byte_order_mark(file, bom))
        return _team(document)

    def audit(self, path: Path, base: Path) -> Iterable[Finding]:
        from ..pi.audit_setup import team_file_findings

        return team_file_findings(path, base)

    def draft(self, layout: Layout, bodies: Mapping[str, Body], policy_file: Path) -> TeamDraft:
        from .draft import draft

        return draft(layout, bodies, policy_file)

    def retiring(self, name: str, cards: Collection[Path], layout: Layout) -> list[str]:
        assert layout.team
        leaders_folder = (layout.base / layout.team.members[layout.team.name].folder).resolve()
        masters = [card for card in cards if card.is_relative_to(leaders_folder) and card.exists()]
        if not cards or name in layout.team.members:
            return []
        steps = [f"revoke the key that it had in `{key_variable(layout.team.key_prefix, name)}`"]
        if masters:
            steps.append(f"remove {listing(map(shown, masters))}, which the leader can still start")
        return [f"to finish retiring {quote(name)}, {', and '.join(steps)}"]

    def _check(self, path: Path, data: bytes, findings: list[Finding]) -> None:
        try:
            team = self.load(data, shown(path), findings, bom="error")
        except BadInput as error:
            for cause in error.findings:
                findings.append(replace(cause, message=f"the adapter stops Pi: {cause.message}"))
        else:
            findings += team_faults(team)


def _check_with(
    load: Callable[[bytes, str], object], path: Path, data: bytes, findings: list[Finding]
) -> None:
    """Checks one of the adapter's files in a body."""
    try:
        load(data, shown(path))
    except BadInput as error:
        for cause in error.findings:
            message = f"falls back to traditional mode: {cause.message}"
            findings.append(replace(cause, rule=ids.AMA_INACTIVE, message=message))


def _team(document: Document) -> Team:
    settings = document.data
    leader = Member(
        at=document.at("lider"),
        runtime=LEADER_RUNTIME,
        role=LEADER_PROFILE,
        key_env=settings["lider_key_env"],
        folder=str(PurePosixPath(settings["lider_body"]).relative_to(settings["base"])),
    )
    members = {settings["lider"]: leader}
    for index, office in enumerate(settings["oficinas"]):
        members[office] = Member(
            at=document.at("oficinas", index),
            runtime=OFFICE_RUNTIME,
            role=DEFAULT_PROFILE,
            key_env=key_variable(settings["office_key_prefix"], office),
            folder=office,
        )
    return Team(
        name=settings["lider"],
        base=settings["base"],
        members=members,
        key_prefix=settings["office_key_prefix"],
        settings=settings,
        key_at=document.key_at,
    )


def _byte_order_mark(file: str, severity: Severity) -> Finding:
    return Finding(
        rule=ids.TEAM_BOM,
        message="the adapter refuses a team file that starts with a byte order mark (BOM)",
        at=Location(file=file, line=1),
        help="save it without one",
        severity=severity,
    )


def _member_faults(document: Document) -> Iterator[Finding]:
    settings = document.data
    members = [settings["lider"], *settings["oficinas"]]
    for index, office in enumerate(settings["oficinas"]):
        if office == settings["lider"]:
            yield _fault(
                f"{quote(office)} is both the leader and an office",
                document.at("oficinas", index),
                "take it out of `oficinas`",
            )
        elif key_variable(settings["office_key_prefix"], office) == settings["lider_key_env"]:
            yield _fault(
                f"office {quote(office)} would read the leader's key variable",
                document.at("lider_key_env"),
                "rename the leader's variable",
            )
    for name in settings.get("souls", {}):
        if name not in members:
            yield _fault(
                f"{quote(name)} is not a team member",
                document.key_at("souls", name),
                nearest(name, members, "remove the entry"),
            )


def _path_faults(document: Document) -> Iterator[Finding]:
    settings = document.data
    base = settings["base"].rstrip("/") + "/"
    body = settings["lider_body"]
    # The adapter takes any relative path that starts with two dots to lead outside.
    if body == base or not body.startswith(base) or body.startswith(base + ".."):
        yield _fault(
            "`lider_body` must lie inside `base`",
            document.at("lider_body"),
            f"use a folder such as {quote(base + settings['lider'])}",
        )
    if body.removeprefix(base) in settings["oficinas"]:
        yield _fault(
            "`lider_body` is an office's folder, so the two would share their tool files",
            document.at("lider_body"),
            "give the leader a folder of its own",
        )
    pinned = base + "runtime/node_modules/.bin/pi"
    if settings.get("pi_bin", pinned) != pinned:
        yield _fault(
            f"`pi_bin` must be {quote(pinned)}", document.at("pi_bin"), "use that, or remove it"
        )


def _fault(message: str, at: Location, help: str | None) -> Finding:
    return Finding(rule=ids.TEAM, message=message, at=at, help=help)
