"""`amac validate`: single files, with no team."""

import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path

from ..load.adapter_files import load_flag, load_herramientas
from ..load.catalog import load_catalog
from ..load.skills import load_skills
from ..load.team import load_team
from ..load.text import read_bytes, shown
from ..model.findings import BadInput, CannotRun, Finding, Location
from ..model.words import quote
from ..resolve.roles import Roles
from ..resolve.rules import resolve_rules
from ..resolve.toolbox import build_toolbox
from .project import AnyPath, Paths, in_order, load_policy_and_catalogs
from .result import Result

_Validator = Callable[[Path, bytes, list[Finding]], None]


def validate(files: Iterable[AnyPath], *, kind: str | None = None, strict: bool = False) -> Result:
    """Each file's kind comes from `kind`, else its name, else its keys."""
    findings: list[Finding] = []
    notes = []
    for path in map(Path, files):
        found: list[Finding] = []
        try:
            data = read_bytes(path)
            its_kind = kind or _kind(path, data)
            KINDS[its_kind](path, data, found)
        except BadInput as error:
            found += error.findings
        except OSError as error:
            found.append(Finding("cannot-read", str(error.strerror).lower(), Location(shown(path)), "check the path"))
        if not found:
            notes.append(f"{quote(shown(path))} is a valid {its_kind} file")
        findings += in_order(found)
    if not findings and not notes:
        raise CannotRun("there is no file to validate", "name at least one")
    result = Result(findings, notes=notes)
    return result.strictly() if strict else result


def _kind(path: Path, data: bytes) -> str:
    for kind in ("herramientas", "cerebro-surface", "equipo"):
        if path.name.startswith(kind) and ".json" in path.suffixes:
            return kind
    if path.name in ("amac.yaml", "amac.yml"):
        return "policy"
    if path.suffix in (".yaml", ".yml"):
        is_catalog = re.search(rb"""(?m)(^(\xef\xbb\xbf)?|[{,]\s*)["']?(catalog|kind|prefix)["']? *:|^tools:""", data)
        return "catalog" if is_catalog else "policy"
    for kind, keys in (
        ("equipo", rb"lider_body|oficinas"),
        ("herramientas", rb"base|grupos"),
        ("cerebro-surface", rb"mode|perfil"),
    ):
        if re.search(rb'"(%s)"\s*:' % keys, data):
            return kind
    help = f"say which with `--kind`: {', '.join(KINDS)}"
    raise BadInput(Finding("cannot-read", "cannot tell what kind of file this is", Location(shown(path)), help))


def _adapter_file(load: Callable[[bytes, str], object]) -> _Validator:
    def run(path: Path, data: bytes, findings: list[Finding]) -> None:
        try:
            load(data, shown(path))
        except BadInput as error:
            fall = "falls back to traditional mode"
            findings += [
                replace(each, rule="ama-inactive", message=f"{fall}: {each.message}") for each in error.findings
            ]

    return run


def _team(path: Path, data: bytes, findings: list[Finding]) -> None:
    found: list[Finding] = []
    try:
        load_team(data, shown(path), found)
    except BadInput as error:
        found += [replace(each, message=f"the adapter stops Pi: {each.message}") for each in error.findings]
    # `compile` reads past a BOM. Here the question is whether the adapter would.
    findings += [replace(each, severity="error") if each.rule == "team-bom" else each for each in found]


def _policy(path: Path, data: bytes, findings: list[Finding]) -> None:
    policy, toolbox = load_policy_and_catalogs(Paths(None, path, path, path.parent), read_bytes, findings)
    roles = Roles(policy, toolbox, load_skills(policy, path.parent, findings), findings)
    for agent in policy.agents.values():
        for role in filter(None, (agent.role, agent.helper)):
            roles.known(role)
    # `only` may name team members, and there is no team here.
    resolve_rules(
        policy._replace(rules=tuple(rule._replace(only=()) for rule in policy.rules)), toolbox, roles, [], findings
    )


def _catalog(path: Path, data: bytes, findings: list[Finding]) -> None:
    catalog = load_catalog(data, shown(path), findings)
    found: list[Finding] = []
    build_toolbox([catalog], found)
    # `reaches` may name a tool of another of the user's catalogs, which only the policy knows of.
    reaching = {selector.at for tool in catalog.tools.values() for selector in tool.reaches}
    findings += [replace(each, severity="warning") if each.at in reaching else each for each in found]


KINDS: dict[str, _Validator] = {
    "policy": _policy,
    "catalog": _catalog,
    "equipo": _team,
    "herramientas": _adapter_file(load_herramientas),
    "cerebro-surface": _adapter_file(load_flag),
}
