"""What the runtimes share about skills: the tools that one approves, and how to call its own."""

from collections.abc import Callable, Iterator

from ..model import ids
from ..model.findings import Finding
from ..model.policy import Skill
from ..model.roles import Role
from ..model.words import quote


def how_to_call(skill: Skill, line: Callable[[str], str]) -> str:
    """The section that `apply` adds to a SKILL.md. `line` says how this agent calls one tool.

    A skill of an earlier release is installed as that release did it.
    """
    if not skill.needs or skill.origin == "earlier":
        return ""
    items = "".join(f"- `{tool}`: {line(tool)}\n" for tool in skill.needs)
    return f"\n## How you call these tools\n\n{items}"


def approval_findings(role: Role, policy_name: Callable[[str], str]) -> Iterator[Finding]:
    """Finds ungranted tools in a skill's `allowed-tools`, which some hosts run without asking."""
    for skill in role.skills.values():
        for entry in skill.approves:
            written = entry.text.partition("(")[0]
            names = {written, written.lower(), policy_name(written)}
            if not names.isdisjoint(role.grants):
                continue
            is_denied = not names.isdisjoint(role.denies)
            verb = "denies" if is_denied else "does not grant"
            yield Finding(
                rule=ids.SKILL,
                message=f"skill {quote(skill.name)} approves {quote(entry.text)} in advance, "
                f"which role {quote(role.name)} {verb}",
                at=entry.at,
                help="take it out of `allowed-tools`, or grant it",
                severity="error" if is_denied else "warning",
                tool=written,
            )
