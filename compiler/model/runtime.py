"""What is fixed about a runtime, as data: the names of its files, its words, and what it holds."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from typing import Literal

from .catalog import Toolbox
from .surface import Surface, Tokens
from .words import quote

# What a name that no catalog has would be: a host's tool, a server's, or one of access class `leader`.
UnknownTool = Literal["host", "server", "leader"]


# Compared by identity: each runtime has one.
@dataclass(frozen=True, eq=False)
class RuntimeFacts:
    """Each default suits a runtime with nothing to add."""

    name: str
    # Estimates what an agent's server tools add to each request. The proof does not use it.
    tokens: Callable[[Surface, Toolbox], Tokens]

    # The files of an artifact that list the agent's tools, its helper's, and how its servers start.
    # Only the last may hold an agent's own key or store.
    main_file: str
    helper_file: str = ""
    servers_file: str = ""
    # The files that every artifact has, and those that take effect without a restart.
    required_files: Collection[str] = ()
    reread_files: Collection[str] = ()
    # Whether it reads the artifact where that lies, and not a copy in the body.
    reads_artifact: bool = False

    # Whether a program outside the sandbox has what it takes to call the agent's servers itself.
    shell_has_keys: bool = False

    # The keys that its agents may have in the policy, beside `role` and `runtime`.
    settings: Collection[str] = ("body",)
    # Whether only a team file can give it agents.
    needs_a_team: bool = False

    # Tools that it needs itself, which `usage` never advises to remove.
    own_tools: frozenset[str] = frozenset()
    # Tools that hand text to other agents, each with the catalog whose server carries that text.
    messengers: Mapping[str, str] = field(default_factory=dict)
    # Tools that it adds whatever the role says, each with the reason to give the user.
    additions: Mapping[str, str] = field(default_factory=dict)
    # Those of them that it adds only beside another tool, each with that tool.
    added_with: Mapping[str, str] = field(default_factory=dict)
    # What it takes a name for that no catalog has. The first glob that matches counts.
    unknown_tools: Mapping[str, UnknownTool] = field(default_factory=dict)

    # Advice on a `{tool}` that an agent's files give it and its role does not.
    drop_advice: str = "leave {tool} out of the agent's allowlist"
    # For the report: its own titles for the proof's rules, and the meaning of the words that it uses.
    rule_titles: Mapping[str, str] = field(default_factory=dict)
    glossary: Mapping[str, str] = field(default_factory=dict)

    def why_added(self, tool: str) -> str:
        return self.additions.get(tool, f"runtime `{self.name}` gives it to every agent")

    def how_to_drop(self, tool: str) -> str:
        return self.drop_advice.format(tool=quote(tool))

    def unknown_tool(self, name: str) -> UnknownTool:
        matching = (kind for glob, kind in self.unknown_tools.items() if fnmatchcase(name, glob))
        return next(matching, "server")
