"""Inheritance. Each role is visited once, after its parents, so the work follows roles and not paths."""

from collections.abc import Iterator, Mapping, Sequence
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple

from ..load.policy import built_in_policy
from ..model.catalog import Selector, Toolbox
from ..model.findings import Finding
from ..model.policy import Cap, Policy, RoleSpec, Skill
from ..model.roles import Group, Role, Statement
from ..model.words import listing, quote
from .profiles import DEFAULT, LEADER, resolve_profiles
from .selectors import advice
from .statements import ByTool, Lists, StatementReader, not_grantable, rank


class _Inherited(NamedTuple):
    lists: Lists
    groups: Mapping[str, Group]
    skills: Mapping[str, Skill]
    profile: str | None
    cap: Cap | None


class Roles:
    """Every role of a policy, built-in ones included."""

    def __init__(
        self, policy: Policy, toolbox: Toolbox, skills: Mapping[str, list[Skill]], findings: list[Finding]
    ) -> None:
        self._toolbox, self._skills, self._findings = toolbox, skills, findings
        self._profiles = resolve_profiles(policy.profiles, findings)
        self._reader = StatementReader(toolbox, findings)
        self._built_in = built_in_policy().roles
        for name in sorted(policy.roles.keys() & self._built_in.keys()):
            help = f"choose another name, with `extends: {name}`"
            findings.append(Finding("policy", f"role `{name}` is built in", policy.roles[name].at, help))
        self._specs = {**policy.roles, **self._built_in}
        self._inherited: dict[str, _Inherited] = {}
        self._resolved: dict[str, Role] = {}
        for name, parents in self._parents_first():
            self._inherited[name] = self._inherit(name, [self._inherited[parent] for parent in parents])

    def __iter__(self) -> Iterator[str]:
        return iter(self._specs)

    def __contains__(self, name: str) -> bool:
        return name in self._specs

    def __getitem__(self, name: str) -> Role:
        if name not in self._resolved:
            self._resolved[name] = self._finish(name)
        return self._resolved[name]

    def known(self, name: Selector) -> bool:
        if name.text not in self._specs:
            help = advice(name.text, self._specs, "define it under `roles`", self._findings)
            self._findings.append(Finding("unknown-name", f"no such role {quote(name.text)}", name.at, help))
        return name.text in self._specs

    def _parents_first(self) -> list[tuple[str, list[str]]]:
        parents = {
            name: [parent.text for parent in spec.extends if self.known(parent)] for name, spec in self._specs.items()
        }
        try:
            return [(name, parents[name]) for name in TopologicalSorter(parents).static_order()]
        except CycleError as error:
            cycle = error.args[1][::-1]
            at = next(parent.at for parent in self._specs[cycle[0]].extends if parent.text == cycle[1])
            message = f"role {quote(cycle[0])} extends itself"
            self._findings.append(Finding("policy", message, at, "remove one `extends`", path=tuple(cycle)))
            return [(name, []) for name in parents]

    def _inherit(self, name: str, parents: Sequence[_Inherited]) -> _Inherited:
        spec = self._specs[name]
        own, own_groups = self._reader.read(name, spec, name in self._built_in)
        columns = zip(*(parent.lists for parent in parents), own, strict=True)
        caps = [cap for cap in (spec.cap, *(parent.cap for parent in parents)) if cap]
        role = _Inherited(
            lists=Lists(*map(_union, columns)),
            groups=_groups([parent.groups for parent in parents], own_groups),
            skills=self._join_skills(spec, parents),
            profile=self._profile(name, spec, parents),
            cap=min(caps, key=lambda cap: cap.most, default=None),
        )
        self._findings += self._limits(name, spec, own, role)
        return role

    def _profile(self, name: str, spec: RoleSpec, parents: Sequence[_Inherited]) -> str | None:
        if spec.profile:
            if spec.profile.text in self._profiles:
                return spec.profile.text
            help = advice(spec.profile.text, self._profiles, "define it under `profiles`", self._findings)
            message = f"no such profile {quote(spec.profile.text)}"
            self._findings.append(Finding("unknown-name", message, spec.profile.at, help))
        inherited = {parent.profile for parent in parents if parent.profile}
        if len(inherited) > 1 and not spec.profile:
            message = f"the parents of role {quote(name)} have different profiles: {listing(inherited)}"
            self._findings.append(Finding("policy", message, spec.at, "give the role its own `profile`"))
        return min(inherited, default=None)

    def _join_skills(self, spec: RoleSpec, parents: Sequence[_Inherited]) -> dict[str, Skill]:
        own = [skill._replace(at=entry.at) for entry in spec.skills for skill in self._skills.get(entry.text, ())]
        skills: dict[str, Skill] = {}
        for skill in [*(skill for parent in parents for skill in parent.skills.values()), *own]:
            if skills.setdefault(skill.name, skill).digest != skill.digest:
                message = f"two different skills are named {quote(skill.name)}"
                self._findings.append(Finding("skill", message, skill.at, "rename one"))
        return skills

    def _limits(self, name: str, spec: RoleSpec, own: Lists, role: _Inherited) -> Iterator[Finding]:
        profile_name = role.profile or DEFAULT
        profile = self._profiles[profile_name]
        if spec.cap and profile.cap and spec.cap.most > profile.cap.most:
            message = f"`cap` can only lower that of profile {quote(profile_name)}, which is {profile.cap.most}"
            yield Finding("cap", message, spec.cap.at, f"use at most {profile.cap.most}")
        if not profile.privileged:
            for tool in sorted(role.lists.privileged.keys() - role.lists.denies.keys()):
                message = f"role {quote(name)} has profile {quote(profile_name)}, which permits no `privileged` tool"
                help = f"remove {quote(tool)}, or extend `{LEADER}`"
                yield Finding("privileged-route", message, role.lists.privileged[tool].at, help, tool=tool)
        for tool, statement in own.direct.items():
            if tool not in role.lists.grants:
                yield not_grantable(self._toolbox.tools[tool], Selector(tool, statement.at), "direct")

    def _finish(self, name: str) -> Role:
        role = self._inherited[name]
        profile = role.profile or DEFAULT
        at, denies = self._specs[name].at, role.lists.denies
        cap = min((cap for cap in (role.cap, self._profiles[profile].cap) if cap), default=Cap(0, at))

        def kept(statements: ByTool) -> dict[str, Statement]:
            return {tool: statement for tool, statement in statements.items() if tool not in denies}

        groups = {key: group._replace(tools=group.tools.difference(denies)) for key, group in role.groups.items()}
        return Role(
            name=name,
            profile=profile,
            cap=cap.most,
            at=at,
            cap_at=cap.at,
            built_in=name in self._built_in,
            grants=kept(role.lists.grants),
            denies=denies,
            privileged=frozenset(kept(role.lists.privileged)),
            direct=kept(role.lists.direct),
            groups={key: group for key, group in groups.items() if group.tools},
            skills=role.skills,
        )


def _union(parts: Sequence[ByTool]) -> ByTool:
    first, *rest = [part for part in parts if part] or [{}]
    if not rest:
        return first
    joined = dict(first)
    for part in rest:
        for tool, statement in part.items():
            held = joined.get(tool)
            if held is None or (held is not statement and rank(statement) >= rank(held)):
                joined[tool] = statement
    return joined


def _groups(inherited: Sequence[Mapping[str, Group]], own: Mapping[str, Group]) -> dict[str, Group]:
    """Groups of one name join their tools. The role's own line wins; among its parents', the first by spelling."""
    from_parents = [entry for groups in inherited for entry in groups.items()]
    joined: dict[str, Group] = {}
    for name, group in [*sorted(from_parents, key=lambda entry: entry[1].line, reverse=True), *own.items()]:
        joined[name] = group._replace(tools=group.tools | joined[name].tools) if name in joined else group
    return joined
