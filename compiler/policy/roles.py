"""A policy's roles, each visited once, after its parents.

Only the roles in use are kept. Any other hands its lists on to its last child, so a long chain
costs time and memory in proportion to its length.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from graphlib import CycleError, TopologicalSorter

from ..catalog.selectors import advice
from ..model import ids
from ..model.catalog import Toolbox, Word
from ..model.findings import Finding
from ..model.policy import Cap, Policy, RoleSpec, Skill
from ..model.roles import DEFAULT_PROFILE, Role, Statement
from ..model.words import listing, quote
from .inheritance import Inherited, lowest_cap
from .load import built_in_policy
from .profiles import resolve_profiles
from .statements import OwnStatements, StatementReader, not_grantable


class Roles:
    """Every role is checked. `roles[name]` gives a built-in one, or one that an agent has.

    `policy_folder` is the way to the policy from the folder that holds the artifacts.
    """

    def __init__(
        self,
        policy: Policy,
        toolbox: Toolbox,
        skills: Mapping[str, list[Skill]],
        findings: list[Finding],
        policy_folder: str = ".",
    ) -> None:
        self._toolbox = toolbox
        self._skills = skills
        self._findings = findings
        self._profiles = resolve_profiles(policy.profiles, findings)
        self._reader = StatementReader(toolbox, findings, policy_folder)
        self._built_in = built_in_policy().roles
        for name in sorted(policy.roles.keys() & self._built_in.keys()):
            help = f"choose another name, with `extends: {name}`"
            at = policy.roles[name].at
            findings.append(
                Finding(rule=ids.POLICY, message=f"role `{name}` is built in", at=at, help=help)
            )
        self._specs = {**policy.roles, **self._built_in}
        self._resolved = self._resolve(in_use={*self._built_in, *_given_to_agents(policy)})

    def __iter__(self) -> Iterator[str]:
        return iter(self._specs)

    def __contains__(self, name: str) -> bool:
        return name in self._specs

    def __getitem__(self, name: str) -> Role:
        return self._resolved[name]

    def known(self, name: Word) -> bool:
        """Reports the name if it is no role's."""
        if name.text in self._specs:
            return True
        help = advice(name.text, self._specs, "define it under `roles`", self._findings)
        message = f"no such role {quote(name.text)}"
        self._findings.append(
            Finding(rule=ids.UNKNOWN_NAME, message=message, at=name.at, help=help)
        )
        return False

    def _resolve(self, in_use: set[str]) -> dict[str, Role]:
        parents_of = self._parents_first()
        children_left = Counter(parent for parents in parents_of.values() for parent in parents)
        waiting: dict[str, Inherited] = {}
        resolved = {}
        for name, parent_names in parents_of.items():
            parents = [waiting[parent] for parent in parent_names]
            for parent in parent_names:
                children_left[parent] -= 1
                if not children_left[parent]:
                    del waiting[parent]
            if not parents:
                role = Inherited()
            elif parent_names[0] in waiting:
                role = parents[0].copy()
            else:
                role = parents[0]
            self._inherit(name, role, parents)
            if children_left[name]:
                waiting[name] = role
            if name in in_use:
                resolved[name] = self._without_denied(name, role)
        return resolved

    def _parents_first(self) -> dict[str, list[str]]:
        parents = {}
        for name, spec in self._specs.items():
            named = [parent.text for parent in spec.extends if self.known(parent)]
            parents[name] = list(dict.fromkeys(named))
        try:
            return {name: parents[name] for name in TopologicalSorter(parents).static_order()}
        except CycleError as error:
            cycle = tuple(reversed(error.args[1]))
            extends = self._specs[cycle[0]].extends
            at = next(parent.at for parent in extends if parent.text == cycle[1])
            message = f"role {quote(cycle[0])} extends itself"
            self._findings.append(
                Finding(
                    rule=ids.POLICY, message=message, at=at, help="remove one `extends`", path=cycle
                )
            )
            return {name: [] for name in parents}

    def _inherit(self, name: str, role: Inherited, parents: list[Inherited]) -> None:
        """`role` starts as the first parent, and gains the other parents and its own statements."""
        spec = self._specs[name]
        own = self._reader.read(name, spec, built_in=name in self._built_in)
        for parent in parents[1:]:
            role.add_parent(parent)
            self._add_skills(role, parent.skills.values())
        role.add_own(own)
        for entry in spec.skills:
            bundle = self._skills.get(entry.text, ())
            self._add_skills(role, [skill._replace(at=entry.at) for skill in bundle])
        role.profile = self._profile(name, spec, parents)
        role.cap = lowest_cap([spec.cap, role.cap])
        role.listing_tokens = lowest_cap([spec.listing_tokens, role.listing_tokens])
        self._findings += self._beyond_profile(name, spec, role)
        self._findings += self._direct_without_grant(own, role)

    def _add_skills(self, role: Inherited, skills: Iterable[Skill]) -> None:
        for skill in skills:
            held = role.skills.setdefault(skill.name, skill)
            if held.digest != skill.digest:
                message = f"two different skills are named {quote(skill.name)}"
                self._findings.append(
                    Finding(rule=ids.SKILL, message=message, at=skill.at, help="rename one")
                )

    def _profile(self, name: str, spec: RoleSpec, parents: list[Inherited]) -> str | None:
        if spec.profile:
            text = spec.profile.text
            if text in self._profiles:
                return text
            help = advice(text, self._profiles, "define it under `profiles`", self._findings)
            message = f"no such profile {quote(text)}"
            self._findings.append(
                Finding(rule=ids.UNKNOWN_NAME, message=message, at=spec.profile.at, help=help)
            )
        profiles = {parent.profile for parent in parents if parent.profile}
        if len(profiles) > 1 and not spec.profile:
            message = (
                f"the parents of role {quote(name)} have different profiles: {listing(profiles)}"
            )
            help = "give the role its own `profile`"
            self._findings.append(Finding(rule=ids.POLICY, message=message, at=spec.at, help=help))
        return min(profiles, default=None)

    def _beyond_profile(self, name: str, spec: RoleSpec, role: Inherited) -> Iterator[Finding]:
        profile_name = role.profile or DEFAULT_PROFILE
        profile = self._profiles[profile_name]
        if spec.cap and profile.cap and spec.cap.most > profile.cap.most:
            most = profile.cap.most
            message = f"`cap` can only lower that of profile {quote(profile_name)}, which is {most}"
            yield Finding(rule=ids.CAP, message=message, at=spec.cap.at, help=f"use at most {most}")
        if profile.privileged:
            return
        for tool, statement in sorted(role.privileged.items()):
            if tool not in role.denies:
                message = f"role {quote(name)} has profile {quote(profile_name)}, which permits no `privileged` tool"
                help = f"remove {quote(tool)}, or change the profile: see `amac explain --rule {ids.PRIVILEGED_ROUTE}`"
                yield Finding(
                    rule=ids.PRIVILEGED_ROUTE,
                    message=message,
                    at=statement.at,
                    help=help,
                    tool=tool,
                )

    def _direct_without_grant(self, own: OwnStatements, role: Inherited) -> Iterator[Finding]:
        for tool, statement in own.direct.items():
            if tool not in role.grants:
                selector = Word(text=tool, at=statement.at)
                yield not_grantable(self._toolbox.tools[tool], selector, "direct")

    def _without_denied(self, name: str, role: Inherited) -> Role:
        def kept(statements: Mapping[str, Statement]) -> dict[str, Statement]:
            return {tool: each for tool, each in statements.items() if tool not in role.denies}

        groups = {}
        for group_name, group in role.groups.items():
            tools = group.tools.difference(role.denies)
            if tools:
                groups[group_name] = group._replace(tools=tools)
        at = self._specs[name].at
        profile = role.profile or DEFAULT_PROFILE
        cap = lowest_cap([role.cap, self._profiles[profile].cap]) or Cap(most=0, at=at)
        return Role(
            name=name,
            profile=profile,
            cap=cap.most,
            at=at,
            cap_at=cap.at,
            built_in=name in self._built_in,
            grants=kept(role.grants),
            denies=dict(role.denies),
            privileged=frozenset(kept(role.privileged)),
            direct=kept(role.direct),
            groups=groups,
            asks=kept(role.asks),
            trusted=kept(role.trusted),
            limits=tuple(role.limits),
            skills=dict(role.skills),
            listing_tokens=role.listing_tokens,
        )


def _given_to_agents(policy: Policy) -> Iterator[str]:
    for agent in policy.agents.values():
        for role in (agent.role, agent.helper):
            if role:
                yield role.text
