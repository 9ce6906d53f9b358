"""A policy's roles, each visited once, after its parents.

Only the roles in use are kept. Any other hands its lists on to its last child, so a long chain
costs time and memory in proportion to its length.
"""

from collections import Counter
from collections.abc import Iterator, Mapping
from copy import copy
from graphlib import CycleError, TopologicalSorter
from typing import Any

from ..catalog.selectors import advice
from ..model import ids
from ..model.catalog import Toolbox, Word
from ..model.findings import Finding
from ..model.policy import Policy, Skill
from ..model.roles import Role
from ..model.words import quote
from .keys import KEYS
from .keys.base import Context, Draft
from .load import built_in_policy
from .profiles import resolve_profiles
from .statements import Selectors

# The value of each key of one role, by the key's name.
_Values = dict[str, Any]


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
        self._findings = findings
        self._context = Context(
            toolbox=toolbox,
            selectors=Selectors(toolbox, findings),
            profiles=resolve_profiles(policy.profiles, findings),
            skills=skills,
            policy_folder=policy_folder,
            findings=findings,
        )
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
        waiting: dict[str, _Values] = {}
        resolved = {}
        for name, parent_names in parents_of.items():
            parents = [waiting[parent] for parent in parent_names]
            for parent in parent_names:
                children_left[parent] -= 1
                if not children_left[parent]:
                    del waiting[parent]
            if not parents:
                values = {key.name: key.empty() for key in KEYS}
            elif parent_names[0] in waiting:
                values = {key: copy(value) for key, value in parents[0].items()}
            else:
                values = parents[0]
            draft = Draft(name, self._specs[name], name in self._built_in, self._context, values)
            _complete(draft, parents[1:])
            if children_left[name]:
                waiting[name] = values
            if name in in_use:
                resolved[name] = _settled(draft)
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


def _complete(draft: Draft, other_parents: list[_Values]) -> None:
    """A draft starts as its first parent, and gains the other parents and what it says itself."""
    for key in KEYS:
        value = draft[key]
        for parent in other_parents:
            value = key.inherit(value, parent[key.name], draft)
        draft.values[key.name] = key.add_own(value, key.written_in(draft.spec), draft)
    for key in KEYS:
        draft.context.findings.extend(key.check(draft))


def _settled(draft: Draft) -> Role:
    """The keys that every runtime works with have fields. Any other stays in `values`."""
    values = {key.name: key.settle(draft) for key in KEYS}
    cap = values.pop("cap")
    return Role(
        name=draft.name,
        at=draft.spec.at,
        built_in=draft.built_in,
        profile=values.pop("profile"),
        cap=cap.most,
        cap_at=cap.at,
        grants=values.pop("allow"),
        denies=values.pop("deny"),
        privileged=frozenset(values.pop("privileged")),
        direct=values.pop("direct"),
        groups=values.pop("groups"),
        asks=values.pop("ask"),
        limits=values.pop("limits"),
        skills=values.pop("skills"),
        listing_tokens=values.pop("listing_tokens"),
        boundary_statements=(*values.pop("files"), *values.pop("web"), *values.pop("commands")),
        values=values,
    )


def _given_to_agents(policy: Policy) -> Iterator[str]:
    for agent in policy.agents.values():
        yield from (role.text for role in agent.roles)
