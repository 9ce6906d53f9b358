"""amac.yaml to a policy whose every word has a location."""

from collections.abc import Iterator
from copy import deepcopy
from functools import cache
from typing import Any

from ..formats.built_in import data_folder
from ..formats.document import Document
from ..formats.schema import schema, validate
from ..formats.yaml_file import parse_yaml
from ..model.catalog import Word
from ..model.findings import BUILT_IN, Finding
from ..model.policy import AgentSpec, Policy, ProfileSpec, RoleSpec, SetSpec
from .keys import KEYS
from .keys.base import Entry
from .keys.cap import CAP
from .load_checks import read_exceptions, read_rules, read_tests


def load_policy(
    data: bytes,
    file: str,
    runtimes: tuple[str, ...],
    findings: list[Finding],
    is_included: bool = False,
) -> Policy:
    """Parses and validates one file. `runtimes` are the names that an agent's `runtime` may have."""
    rules = _schema(runtimes, is_included)
    document = parse_yaml(data, file, rules, findings)
    problems = validate(document, rules)
    findings += problems
    if problems:
        # A rule that lost a misspelt key has been reported once already.
        return _policy(document, findings=[])
    return _policy(document, findings)


@cache
def _schema(runtimes: tuple[str, ...], is_included: bool) -> dict[str, Any]:
    rules = dict(deepcopy(schema("policy")))
    agent = rules["properties"]["agents"]["additionalProperties"]
    agent["properties"]["runtime"]["enum"] = list(runtimes)
    if is_included:
        del rules["required"]
    return rules


@cache
def built_in_policy() -> Policy:
    data = (data_folder("catalogs") / "roles.yaml").read_bytes()
    return _policy(parse_yaml(data, f"{BUILT_IN}roles.yaml", schema("policy"), []), [])


def _policy(document: Document, findings: list[Finding]) -> Policy:
    def section(key: str) -> Any:
        return (document.data.get(key) or {}).items()

    return Policy(
        include=document.words(document.data, "include"),
        catalogs=document.words(document.data, "catalogs"),
        profiles={name: _profile(document, name, value) for name, value in section("profiles")},
        sets={name: _set(document, name) for name, _ in section("sets")},
        roles={
            name: _role(document, name, value or {}, findings) for name, value in section("roles")
        },
        agents={name: _agent(document, name, value) for name, value in section("agents")},
        rules=tuple(read_rules(document, findings)),
        tests=tuple(read_tests(document, findings)),
        exceptions=tuple(read_exceptions(document, findings)),
    )


def _set(document: Document, name: str) -> SetSpec:
    members = document.words(document.data["sets"], "sets", name)
    return SetSpec(at=document.key_at("sets", name), members=members)


def _profile(document: Document, name: str, value: dict[str, Any]) -> ProfileSpec:
    path = ("profiles", name)
    return ProfileSpec(
        cap=CAP.parse(Entry(document, value, path, findings=[])),
        privileged=value.get("privileged"),
        at=document.key_at(*path),
    )


def _role(
    document: Document, name: str, value: dict[str, Any], findings: list[Finding]
) -> RoleSpec:
    entry = Entry(document, value, ("roles", name), findings)
    return RoleSpec(
        at=document.key_at(*entry.path),
        extends=document.words(value, *entry.path, "extends"),
        written={key.name: key.parse(entry) for key in KEYS},
    )


def _agent(document: Document, name: str, value: str | dict[str, Any]) -> AgentSpec:
    at = document.key_at("agents", name)
    if isinstance(value, str):
        return AgentSpec(at=at, role=Word(text=value, at=document.at("agents", name)))
    settings: dict[str, Any] = {}
    for key, setting in value.items():
        if key == "host":
            settings["hosts"] = hosts = document.words(value, "agents", name, key)
            settings["host"] = hosts[0] if hosts else None
        elif key == "helpers":
            settings[key] = tuple(_helpers(document, setting or {}, "agents", name, key))
        else:
            word = Word(text=str(setting), at=document.at("agents", name, key))
            settings["local" if setting is False else key] = word
    return AgentSpec(at=at, **settings)


def _helpers(document: Document, value: dict[str, str], *path: str) -> Iterator[tuple[Word, Word]]:
    for name, role in sorted(value.items()):
        yield Word(name, document.key_at(*path, name)), Word(role, document.at(*path, name))
