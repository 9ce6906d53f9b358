"""The amac.yaml that `init` writes for coding hosts."""

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from ...model.surface import Names
from ...policy.text import HEAD, joined, key_text, list_text
from .boundary_text import boundary_lines, boundary_tests
from .carried_rules import Carried


class HostedDraft(NamedTuple):
    """An agent on some hosts. `example` is a tool that it can call.

    `direct` has the servers that its hosts load whole, and `direct_tools` counts their tools.
    `helpers` has the kinds of tool that each subagent lacks.
    """

    name: str
    hosts: Sequence[str]
    body: str
    is_portable: bool
    allow: Names
    direct: Names
    direct_tools: int
    deny: Names
    ask: Names
    example: str | None
    carried: Carried
    helpers: Mapping[str, Names]
    trusted: Names = frozenset()

    @property
    def role(self) -> str:
        return f"{self.name}_tools"

    @property
    def profile(self) -> str | None:
        """One of its own, if the usual cap is too low for it."""
        return f"{self.name}_cap" if self.direct_tools > _USUAL_CAP else None


_USUAL_CAP = 8
_PROFILES = """
# The host puts all of these tools into each request. To save tokens, move some from `direct` to
# `allow`, and lower the cap.
profiles:
"""
_ROLES = """
# What the agents could do when they were adopted. `amac explain AGENT` shows it in full.
roles:
"""
_HOST_TOOLS = """\
    # Nothing is held back yet. Add `files`, `web` or `commands`, or put some of the host's own
    # tools under `deny`: host/shell, host/read, host/write, host/web, host/agents"""
_AGENTS = """
# Each host starts `amac` by name, so it must be on the path.
agents:
"""
_TESTS = """
# What the policy is meant to do. `compile` and `check` fail if it stops doing it.
tests:
"""


def hosted(drafts: Sequence[HostedDraft], catalog_files: Sequence[str]) -> str:
    text = HEAD
    if catalog_files:
        text += "catalogs:\n" + joined(f"  - {file}" for file in catalog_files)
    if wide := [draft for draft in drafts if draft.profile]:
        text += _PROFILES + joined(map(_profile, wide))
    text += _ROLES + joined(line for draft in drafts for line in _role(draft))
    text += joined(_helper_roles(drafts))
    text += _AGENTS + joined(line for draft in drafts for line in _agent(draft))
    return text + _TESTS + joined(line for draft in drafts for line in _tests(draft))


def _profile(draft: HostedDraft) -> str:
    return f"  {draft.profile}: {{cap: {draft.direct_tools}, privileged: false}}"


def _role(draft: HostedDraft) -> Iterator[str]:
    lines = [*_tool_lines(draft), *boundary_lines(draft.carried)]
    yield f"  {draft.role}:" + ("" if lines else " {}")
    yield from lines or [_HOST_TOOLS]


def _helper_roles(drafts: Sequence[HostedDraft]) -> Iterator[str]:
    lacking = sorted({kinds for draft in drafts for kinds in draft.helpers.values()}, key=sorted)
    if lacking:
        yield "  # For subagents, by the kinds of tool that their `tools` left out."
    for kinds in lacking:
        yield list_text(f"  {_helper_role(kinds)}: {{deny: ", kinds) + "}"


def _helper_role(lacking: Names) -> str:
    return "no_" + "_".join(sorted(kind.partition("/")[2] for kind in lacking))


def _tool_lines(draft: HostedDraft) -> Iterator[str]:
    if draft.allow or draft.direct:
        yield "    # `CATALOG/all` is every reviewed tool of a server; `CATALOG/read` is narrower."
    if draft.profile:
        yield f"    profile: {draft.profile}"
    for key, tools in (("allow", draft.allow), ("direct", draft.direct)):
        if tools:
            yield list_text(f"    {key}: ", tools)
    for key, tools in (("deny", draft.deny | draft.carried.denied_kinds), ("ask", draft.ask)):
        if tools:
            yield f"    # The host's settings had these under `{key}`, or the like."
            yield list_text(f"    {key}: ", map(_quoted_if_odd, tools))
    if draft.trusted:
        yield "    # These could already get round the role's safeguards unasked. To close one of these"
        yield "    # ways round, move it to `ask` or `deny`."
        yield list_text("    trusted: ", map(_quoted_if_odd, draft.trusted))


def _agent(draft: HostedDraft) -> Iterator[str]:
    yield f"  {key_text(draft.name)}:"
    yield f"    role: {draft.role}"
    yield f"    host: [{', '.join(draft.hosts)}]"
    if draft.body != ".":
        yield "    runtime: mcp"
        yield f"    body: {_quoted_if_odd(draft.body)}"
        if draft.is_portable:
            yield "    portable: true"
    if draft.helpers:
        yield "    helpers:"
    for name, kinds in sorted(draft.helpers.items()):
        yield f"      {key_text(name)}: {_helper_role(kinds)}"


def _tests(draft: HostedDraft) -> Iterator[str]:
    expectations = f"agent: {key_text(draft.name)}, role: {draft.role}"
    if draft.example:
        expectations += f", can: [{_quoted_if_odd(draft.example)}]"
    if draft.deny:
        expectations += f", cannot: [{_quoted_if_odd(min(draft.deny))}]"
    yield f"  - {{{expectations}}}"
    yield from boundary_tests(draft.name, draft.carried)


def _quoted_if_odd(text: str) -> str:
    if text == "." or text.replace("-", "_").replace("/", "_").isidentifier():
        return text
    return json.dumps(text, ensure_ascii=False)
