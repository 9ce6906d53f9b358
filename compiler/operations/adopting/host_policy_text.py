"""The amac.yaml that `init --from` writes."""

import json
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ...model.surface import Names
from ...policy.text import HEAD, joined, key_text, list_text


class HostedDraft(NamedTuple):
    """An agent on some hosts. `example` is a tool that it can call.

    `direct` has the servers that its hosts load whole, and `direct_tools` counts their tools.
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
# What the agents could do when they were adopted. `CATALOG/all` is every reviewed tool of a
# server; `CATALOG/read` is narrower. `amac explain AGENT` lists them.
roles:
"""
_HOST_TOOLS = """\
    # The host's own tools stay until `deny` or `ask` names them:
    # host/shell, host/read, host/write, host/web, host/agents"""
_AGENTS = """
# `body` is the folder in which the host runs. `portable` keeps this machine's paths out of its
# config, so that you can commit that; `amac` must then be on the path.
agents:
"""
_TESTS = """
# What the policy is meant to do. `compile` and `check` fail if it stops doing it.
# Once you have denied a tool, add it under `cannot`.
tests:
"""


def hosted(drafts: Sequence[HostedDraft], catalog_files: Sequence[str]) -> str:
    text = f"{HEAD}catalogs:\n" + joined(f"  - {file}" for file in catalog_files)
    if wide := [draft for draft in drafts if draft.profile]:
        text += _PROFILES + joined(map(_profile, wide))
    text += _ROLES + joined(line for draft in drafts for line in _role(draft))
    text += _AGENTS + joined(line for draft in drafts for line in _agent(draft))
    return text + _TESTS + joined(map(_test, drafts))


def _profile(draft: HostedDraft) -> str:
    return f"  {draft.profile}: {{cap: {draft.direct_tools}, privileged: false}}"


def _role(draft: HostedDraft) -> Iterator[str]:
    yield f"  {draft.role}:"
    if draft.profile:
        yield f"    profile: {draft.profile}"
    for key, tools in (("allow", draft.allow), ("direct", draft.direct)):
        if tools:
            yield list_text(f"    {key}: ", tools)
    for key, tools in (("deny", draft.deny), ("ask", draft.ask)):
        if tools:
            yield f"    # The host's settings had these under `{key}`, or the like."
            yield list_text(f"    {key}: ", map(_quoted_if_odd, tools))
    if draft.trusted:
        yield "    # These could already do unasked what the tools under `ask` do. To close one of these"
        yield "    # ways round, move it to `ask` or `deny`."
        yield list_text("    trusted: ", map(_quoted_if_odd, draft.trusted))
    yield _HOST_TOOLS


def _agent(draft: HostedDraft) -> Iterator[str]:
    yield f"  {key_text(draft.name)}:"
    yield f"    role: {draft.role}"
    yield "    runtime: mcp"
    yield f"    host: [{', '.join(draft.hosts)}]"
    yield f"    body: {_quoted_if_odd(draft.body)}"
    if draft.is_portable:
        yield "    portable: true"


def _test(draft: HostedDraft) -> str:
    expectations = f"agent: {key_text(draft.name)}, role: {draft.role}"
    if draft.example:
        expectations += f", can: [{_quoted_if_odd(draft.example)}]"
    if draft.deny:
        expectations += f", cannot: [{_quoted_if_odd(min(draft.deny))}]"
    return f"  - {{{expectations}}}"


def _quoted_if_odd(text: str) -> str:
    if text == "." or text.replace("-", "_").replace("/", "_").isidentifier():
        return text
    return json.dumps(text, ensure_ascii=False)
