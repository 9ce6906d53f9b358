"""The amac.yaml that `init` writes for a team. It is made as text, to be short and commented."""

from collections.abc import Iterable, Iterator, Mapping
from math import inf

import yaml

from ...model.catalog import Toolbox
from ...model.roles import DEFAULT_PROFILE, Role
from ...model.team import Team
from ...policy.text import HEAD, joined, key_text, list_text
from ..pi.team import leader_of
from .adopt import Adoption, Draft

EXTENSIONS_FILE = "catalogs/extensions.yaml"
_RULES = """
# Conditions of your own, proved on everything that an agent can reach:
# rules:
#   - name: writers do not review
#     separate: [cb_vault_write, cb_task_review]
"""
_TESTS = """
# What the policy is meant to do. `compile` and `check` fail if it stops doing it.
tests:
"""
_STARTER_ROLES = """
roles:
  chief:
    extends: lider                  # creates, assigns and reviews tasks
    # privileged: [cb_agent_list]   # leader and admin tools, by exact name only
  member:
    extends: subagente              # reads files, and works on tasks, mail and memory
    # allow: [edit, write, cb_checkpoint_*]
    # deny: [pi/shell]
"""
_ADOPTED_ROLES = "\n# What the agents had when they were adopted. Rename and narrow them.\nroles:\n"
_AGENTS = """
# To keep one out of AMA for now, write `{role: ROLE, mode: traditional}`.
agents:
"""


def starter(team: Team) -> str:
    roles = dict.fromkeys(team.members, "member") | {leader_of(team): "chief"}
    agents = [f"  {key_text(name)}: {role}" for name, role in roles.items()]
    return HEAD + _STARTER_ROLES + _AGENTS + joined(agents) + _tests(roles) + _RULES


def _tests(roles: Mapping[str, str]) -> str:
    """Tests for the first two agents, as examples. They fail if an agent's line is lost."""
    lines = []
    for name in list(roles)[:2]:
        expectations = f"role: {roles[name]}, cannot: [cb_leader_provision]"
        lines.append(f"  - {{agent: {key_text(name)}, {expectations}}}")
    return _TESTS + joined(lines)


def adopted(
    team: Team, adoptions: Mapping[str, Adoption], built_in: Mapping[str, Role], toolbox: Toolbox
) -> str:
    """The policy for adopted agents. Each has a role of the policy's own, ready to be narrowed."""
    agent_roles: dict[Draft, str] = {}
    helper_roles = {}
    for name, role in built_in.items():
        helper_roles[Draft(profile=role.profile, allow=frozenset(role.grants))] = name
    role_lines: list[str] = []
    agent_lines = []
    for agent in team.members:
        adoption = adoptions.get(agent)
        if adoption is None:
            agent_lines.append(f"  # {agent} has no body here, so it has its built-in role")
            continue
        # An underscore keeps a role's name apart from every agent's.
        if adoption.role not in agent_roles:
            agent_roles[adoption.role] = f"like_{agent}"
            role_lines += _role(f"like_{agent}", adoption.role, built_in, toolbox)
        entry = agent_roles[adoption.role]
        if helper := adoption.helper:
            if helper not in helper_roles:
                helper_roles[helper] = f"helper_of_{agent}"
                role_lines += _role(f"helper_of_{agent}", helper, built_in, toolbox)
            entry = f"{{role: {entry}, helper: {helper_roles[helper]}}}"
        agent_lines.append(f"  {key_text(agent)}: {entry}")

    text = HEAD
    if any(adoption.extensions for adoption in adoptions.values()):
        text += f"catalogs: [{EXTENSIONS_FILE}]\n"
    text += _ADOPTED_ROLES + joined(role_lines) + _AGENTS + joined(agent_lines)
    return (
        text + _tests({name: agent_roles[each.role] for name, each in adoptions.items()}) + _RULES
    )


def extensions_catalog(names: Iterable[str]) -> str:
    tools = "".join(f"  {key_text(name)}: {{access: agent}}\n" for name in sorted(names))
    comment = "# Tools that the team's files name and no built-in catalog has. Check each one: it may be a typo.\n"
    return f"{comment}version: 1\ncatalog: extensions\nkind: host\ntools:\n{tools}"


def _role(name: str, draft: Draft, built_in: Mapping[str, Role], toolbox: Toolbox) -> Iterator[str]:
    allow = _with_whole_servers(draft.allow, toolbox)
    parent = _largest_parent(draft, built_in)
    yield f"  {name}:"
    if parent:
        yield f"    extends: {parent.name}"
        allow -= parent.grants.keys()
    if draft.profile != (parent.profile if parent else DEFAULT_PROFILE):
        yield f"    profile: {draft.profile}"
    if allow:
        yield list_text("    allow: ", allow)
    if draft.groups:
        yield "    groups:"
    for group in draft.groups:
        yield f"      {key_text(group.name)}:"
        yield f"        line: {_text(group.line)}"
        yield list_text("        tools: ", group.tools)


def _largest_parent(draft: Draft, built_in: Mapping[str, Role]) -> Role | None:
    tools = draft.allow.union(*(group.tools for group in draft.groups))
    parents = []
    for role in built_in.values():
        if role.name != "mini" and role.grants.keys() <= tools:
            parents.append(role)
    return max(parents, key=lambda role: len(role.grants), default=None)


def _with_whole_servers(tools: Iterable[str], toolbox: Toolbox) -> set[str]:
    """`CATALOG/all` in place of every ordinary tool of a server."""
    selectors = set(tools)
    for catalog in toolbox.catalogs.values():
        whole = f"{catalog.name}/all"
        ordinary = {tool for tool in toolbox.sets[whole] if toolbox.tools[tool].access == "agent"}
        if catalog.kind == "server" and ordinary <= selectors:
            selectors = (selectors - ordinary) | {whole}
    return selectors


def _text(line: str) -> str:
    """A line as a quoted YAML string. YAML has no escape for half of a surrogate pair."""
    whole = line.encode(errors="replace").decode()
    return yaml.safe_dump(whole, default_style='"', allow_unicode=True, width=inf).rstrip("\n")
