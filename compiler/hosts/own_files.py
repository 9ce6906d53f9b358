"""The files that hold an agent's rules, which it changes only if a person agrees."""

import posixpath

from ..enforce.files import Pattern
from ..model.roles import Site
from ..policy.patterns import path_pattern

# Every host's, since an agent could as well loosen the rules of the next one to run here.
_IN_A_FOLDER = [
    ".git/config",
    ".git/hooks/",
    ".mcp.json",
    ".agents/",
    ".codex/",
    ".cursor/",
    ".gemini/",
    ".pi/",
    ".claude/settings.json",
    ".claude/settings.local.json",
    ".claude/agents/",
    ".claude/commands/",
    ".claude/hooks/",
    ".claude/skills/",
    ".github/agents/",
    ".github/copilot/",
    ".github/hooks/",
    ".github/mcp.json",
    ".vscode/mcp.json",
    ".vscode/settings.json",
]
# The first is the record of what was applied. Hosts keep plans and notes beside the others.
_AT_HOME = [
    ".local/state/amac/",
    ".claude.json",
    ".claude/settings.json",
    ".claude/agents/",
    ".claude/commands/",
    ".claude/hooks/",
    ".claude/plugins/",
    ".claude/skills/",
    ".codex/config.toml",
    ".codex/hooks.json",
    ".codex/rules/",
    ".copilot/agents/",
    ".copilot/config.json",
    ".copilot/hooks/",
    ".copilot/mcp-config.json",
    ".copilot/settings.json",
    ".cursor/cli-config.json",
    ".cursor/hooks.json",
    ".cursor/mcp.json",
    ".gemini/agents/",
    ".gemini/config/",
    ".gemini/policies/",
    ".gemini/settings.json",
    ".gemini/trustedFolders.json",
    ".pi/agent/",
]


def own_files(site: Site) -> list[Pattern]:
    patterns = [_from_project(path, site.body) for path in site.own]
    patterns += [path_pattern(f"./{path}") for path in _IN_A_FOLDER]
    if site.body != ".":
        patterns += [_from_project(path, site.body) for path in _IN_A_FOLDER]
    return patterns + [path_pattern(f"~/{path}") for path in _AT_HOME]


def _from_project(path: str, body: str | None) -> Pattern:
    """`path` starts at the folder that holds the artifacts. The body is its root where it can be."""
    inner = path
    while inner.startswith("../"):
        inner = inner.removeprefix("../")
    if body == "." and inner == path:
        return path_pattern(f"./{path}")
    if body and body != "." and path.startswith(f"{body}/"):
        below = path.removeprefix(f"{body}/")
        if not below.startswith("../"):
            return path_pattern(f"./{below}")
    root = posixpath.join("<project>", path.removesuffix(inner)).rstrip("/")
    return {**path_pattern(f"./{inner}"), "root": root, "text": f"{root}/{inner}"}
