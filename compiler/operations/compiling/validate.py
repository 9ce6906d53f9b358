"""`amac validate`: single files, with no team."""

import os
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from ...catalog.load import load_catalog
from ...catalog.selectors import Matcher
from ...catalog.tool_list import DEFINITIONS_SUFFIX
from ...formats.text import BOM, MAX_BYTES, read_bytes, shown
from ...formats.yaml_file import parse_yaml
from ...hosts.registry import RUNTIMES, TEAM_FILE, checked_toolbox
from ...model import ids
from ...model.findings import BadInput, CannotRun, Finding, Location
from ...model.policy import Policy
from ...model.words import quote
from ...policy.exceptions import excuses
from ...policy.idle import on_gone_tools, on_mistaken_folders
from ...policy.include import ON_DISK, Source, load_whole_policy
from ...policy.roles import Roles
from ...policy.rules import resolve_rules
from ...policy.skills import load_skills
from ...policy.tests import resolve_tests
from ..catalogs.lookup import is_about_reaches
from ..locate import POLICY_FILES, AnyPath, Paths
from ..project import in_order, load_policy_and_catalogs
from ..result import Result

_Validator = Callable[[Path, bytes, list[Finding]], None]
_YAML = (".yaml", ".yml")
_CATALOG_KEYS = ("catalog", "kind", "prefix", "server", "tools")
_CATALOG_NAME = re.compile(rb"""^catalog:[ \t]+["']?\w""", re.MULTILINE)
_CATALOG_BODY = re.compile(rb"^(version:[ \t]+1\s*(#|$)|tools:)", re.MULTILINE)


def validate(
    files: Iterable[AnyPath],
    *,
    kind: str | None = None,
    strict: bool = False,
    skip_foreign: bool = False,
) -> Result:
    """Each file's kind comes from `kind`, else its name, else its keys.

    `skip_foreign` is for a hook, which is given every YAML file. One that a policy includes is
    checked as part of that policy.
    """
    findings: list[Finding] = []
    notes = []
    for path in map(Path, files):
        found: list[Finding] = []
        try:
            if path.name.endswith(DEFINITIONS_SUFFIX) and path.is_file():
                notes.append(f"{quote(shown(path))} has a catalog's definitions, and was skipped")
                continue
            main = _policy_that_includes(path)
            if skip_foreign and not main and _is_foreign(path):
                notes.append(f"{quote(shown(path))} is not one of amac's files, and was skipped")
                continue
            data = read_bytes(path)
            its_kind = "policy" if main else kind or _kind(path, data)
            KINDS[its_kind](main or path, data, found)
        except BadInput as error:
            found += error.findings
        except OSError as error:
            cause = str(error.strerror).lower()
            found.append(
                Finding(
                    rule=ids.CANNOT_READ,
                    message=cause,
                    at=Location(shown(path)),
                    help="check the path",
                )
            )
        if not found:
            notes.append(f"{quote(shown(path))} is a valid {its_kind} file")
        findings += in_order(found)
    if not findings and not notes:
        raise CannotRun("there is no file to validate", "name at least one")
    result = Result(findings=list(dict.fromkeys(findings)), notes=notes)
    return result.strictly() if strict else result


def _policy_that_includes(path: Path) -> Path | None:
    """The nearest policy that includes a file, in its folder or above."""
    if path.suffix not in _YAML or path.name in POLICY_FILES:
        return None
    for folder in Path(os.path.abspath(path)).parents:
        for policy in (folder / name for name in POLICY_FILES):
            if policy.is_file() and os.path.realpath(path) in _files_of(policy):
                return Path(shown(policy))
    return None


def _files_of(policy: Path) -> set[str]:
    """The real paths of a policy and its includes, as far as they can be followed."""
    opened = set()

    def read(path: Path) -> bytes:
        opened.add(os.path.realpath(path))
        return read_bytes(path)

    with suppress(BadInput, OSError):
        load_whole_policy(policy, Source(read=read), RUNTIMES, findings=[])
    return opened


def _is_foreign(path: Path) -> bool:
    """Whether a YAML file is another tool's. It goes by the text, so a broken catalog is ours."""
    if path.suffix not in _YAML or path.name in POLICY_FILES:
        return False
    if path.parent.name != "catalogs":
        return True
    entry = re.compile(rb"(?<![\w/-])(\./)?catalogs/" + re.escape(os.fsencode(path.name)))
    for name in POLICY_FILES:
        policy = path.parent.parent / name
        if policy.is_file() and entry.search(_start(policy)):
            return False
    text = _start(path)
    return not (_CATALOG_NAME.search(text) and _CATALOG_BODY.search(text))


def _start(path: Path) -> bytes:
    """The first bytes of a file, which may be another tool's and of any size."""
    with open(path, "rb") as stream:
        return stream.read(MAX_BYTES).removeprefix(BOM)


def _kind(path: Path, data: bytes) -> str:
    for kind in TEAM_FILE.kinds:
        if path.name.startswith(kind) and ".json" in path.suffixes:
            return kind
    if path.name in POLICY_FILES:
        return "policy"
    if path.suffix in _YAML:
        return _yaml_kind(path, data)
    for kind, (keys, _) in TEAM_FILE.kinds.items():
        if re.search(rb'"(%s)"\s*:' % keys, data):
            return kind
    message = "cannot tell what kind of file this is"
    help = f"say which with `--kind`: {', '.join(KINDS)}"
    raise BadInput(
        Finding(rule=ids.CANNOT_READ, message=message, at=Location(shown(path)), help=help)
    )


def _yaml_kind(path: Path, data: bytes) -> str:
    """Tells a policy from a catalog by the top-level keys alone: a role may have any name."""
    try:
        top = parse_yaml(data, shown(path), schema={}, findings=[]).data
    except BadInput:
        # Either loader says why, and this one shows no line that may hold a secret.
        return "catalog"
    if not isinstance(top, dict) or "roles" in top or "agents" in top:
        return "policy"
    return "policy" if top.keys().isdisjoint(_CATALOG_KEYS) else "catalog"


def _policy(path: Path, data: bytes, findings: list[Finding]) -> None:
    paths = Paths(team=None, policy=path, out=path, root=path.parent)
    policy, toolbox = load_policy_and_catalogs(paths, ON_DISK, findings)
    roles = Roles(policy, toolbox, load_skills(policy, path.parent, findings), findings)
    for agent in policy.agents.values():
        for role in filter(None, (agent.role, agent.helper)):
            roles.known(role)
    # `only` may name team members, and there is no team here.
    rules = tuple(rule._replace(only=()) for rule in policy.rules)
    resolved = resolve_rules(policy._replace(rules=rules), toolbox, roles, [], findings)
    resolve_tests(policy.tests, toolbox, roles, None, findings)
    matcher = Matcher(toolbox.tools, toolbox.covers, findings)
    for exception in policy.exceptions:
        matcher.match_all(exception.allow)
    excuses(policy.exceptions, resolved, findings)
    findings += on_gone_tools(policy, toolbox)
    findings += on_mistaken_folders(policy, [], toolbox, path.parent)


def _catalog(path: Path, data: bytes, findings: list[Finding]) -> None:
    catalog = load_catalog(data, shown(path), findings)
    found: list[Finding] = []
    checked_toolbox(Policy(), [catalog], found)
    for finding in found:
        if is_about_reaches(finding, catalog):
            finding = replace(finding, severity="warning")
        findings.append(finding)


KINDS: dict[str, _Validator] = {
    "policy": _policy,
    "catalog": _catalog,
    **{name: kind.check for name, kind in TEAM_FILE.kinds.items()},
}
