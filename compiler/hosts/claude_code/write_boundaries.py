"""Claude Code's own rules and sandbox for a role's `files`, `web` and `commands`.

The rules are a second line behind the guard. The sandbox obeys those on paths too.
"""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from ...model.boundaries import Boundary, Sandbox
from ...model.limits import is_on_host
from ...model.setting import Setting

SETTINGS = ".claude/settings.json"
# Claude Code asks about these by itself, as it does about whatever is outside the project.
_GUARDED_ALREADY = ("/.claude/", "/.git/", "/.vscode/", "/.mcp.json", "~/")
# What its sandbox keeps read-only by itself.
_PROTECTED = """
    .bash_profile .bashrc .gitconfig .gitmodules .idea .mcp.json .profile .ripgreprc .vscode
    .zprofile .zshrc .claude/agents .claude/commands .claude/hooks .claude/launch.json
    .claude/loop.md .claude/output-styles .claude/routines .claude/scheduled_tasks.json
    .claude/settings.local.json .claude/skills .claude/workflows
"""
_WILDCARD = re.compile(r"[*?\[\\]")


def native_rules(boundaries: Sequence[Boundary]) -> Iterator[Setting]:
    for key, patterns in boundaries:
        if key == "files.hidden":
            yield from _rules("deny", [f"Read({glob})" for glob in _globs(patterns)])
        elif key == "files.read_only":
            yield from _rules("deny", [f"Edit({glob})" for glob in _globs(patterns)])
        elif key == "own":
            globs = [each for each in _globs(patterns) if not each.startswith(_GUARDED_ALREADY)]
            # A name with a suffix is a file, which has nothing below it.
            globs = [each for each in globs if not re.search(r"\w\.\w+/\*\*$", each)]
            yield from _rules("ask", [f"Edit({glob})" for glob in globs])
        elif key == "web":
            yield from _rules("deny", ["WebSearch"] if patterns else ["WebSearch", "WebFetch"])
        elif key in ("commands.deny", "commands.ask"):
            plain = [each for each in patterns if re.fullmatch(r"[\w ./=+@-]+", each)]
            yield from _rules(key.removeprefix("commands."), [f"Bash({each} *)" for each in plain])
    if any(key != "own" for key, _ in boundaries):
        # The guard reads a line as bash does.
        yield from _rules("deny", ["PowerShell"])


def _rules(decision: str, rules: Sequence[str]) -> list[Setting]:
    return [Setting(SETTINGS, ("permissions", decision), rule, "item") for rule in rules]


def _globs(patterns: Sequence[str]) -> Iterator[str]:
    """Each pattern as Claude Code must have it, for its sandbox to look at any depth."""
    for pattern in patterns:
        path = _from_its_root(pattern)
        # The sandbox would search the whole disk before every command.
        is_too_wide = path.startswith(("~", "//")) and "**/" in path
        if pattern.startswith("<") or is_too_wide or "\\" in path:
            continue
        if not path.endswith("/"):
            yield path
        if not path.endswith("/**"):
            yield f"{path.removesuffix('/')}/**"


def _from_its_root(pattern: str) -> str:
    """Starts with `/` for the project, `~/` or `//`."""
    if pattern == "." or pattern.startswith("./"):
        return pattern[1:] or "/"
    if pattern.startswith(("/", "~/")):
        return pattern
    return f"/{pattern}" if "/" in pattern.rstrip("/") else f"/**/{pattern}"


def sandbox_settings(boundaries: Sequence[Boundary], sandbox: Sandbox) -> Iterator[Setting]:
    def paths(*keys: str) -> list[str]:
        patterns = [each for key, patterns in boundaries if key in keys for each in patterns]
        return _plain_paths(patterns)

    yield Setting(SETTINGS, ("sandbox", "enabled"), True)
    yield Setting(SETTINGS, ("sandbox", "failIfUnavailable"), True)
    yield Setting(SETTINGS, ("sandbox", "allowUnsandboxedCommands"), False)
    yield Setting(SETTINGS, ("sandbox", "autoAllowBashIfSandboxed"), False)

    writable = [*paths("files.write"), *_plain_paths(sandbox.also_writable)]
    outside = [path for path in writable if not path.startswith(".")]
    yield from _items(("filesystem", "allowWrite"), outside)
    # It keeps git's config and hooks read-only by itself, in a worktree too.
    own = [path for path in paths("own") if path.startswith((".", *outside))]
    own = [path for path in own if not path.startswith("./.git/")]
    read_only = [*own, *paths("files.read_only"), *(f"./{name}" for name in _PROTECTED.split())]
    yield from _items(("filesystem", "denyWrite"), [*_empty_folders(read_only), *own])
    yield from _items(("network", "allowedDomains"), _hosts(boundaries))


def _plain_paths(patterns: Sequence[str]) -> list[str]:
    """Those that name one path, as the sandbox's own lists have them: `./x`, `~/x` or `/x`."""
    paths = []
    for pattern in patterns:
        path = _from_its_root(pattern).removesuffix("/**")
        if not pattern.startswith("<") and not _WILDCARD.search(path):
            path = path[1:] if path.startswith("//") else re.sub("^(?=/|$)", ".", path)
            paths.append(path.rstrip("/") or "/")
    return paths


def _empty_folders(read_only: Sequence[str]) -> list[str]:
    """Paths to deny so that `git add -A` works.

    The sandbox puts a device in the place of each read-only path that is missing, and git fails on
    that. If a path below it is denied first, it puts an empty folder there, which git leaves out.
    """
    return [f"{path}/.amac/none" for path in read_only if path.startswith("./")]


def _hosts(boundaries: Sequence[Boundary]) -> list[str]:
    """Those in every list, each with its ports. To the sandbox, a bare name means any port."""
    lists = [patterns for key, patterns in boundaries if key == "web"]
    hosts = []
    for host in (host for patterns in lists for host in patterns):
        has_port = re.search(r":(\d+|\*)$", host)
        for each in [host] if has_port else [f"{host}:443", f"{host}:80"]:
            if all(any(is_on_host(each, listed) for listed in patterns) for patterns in lists):
                hosts.append(each.removesuffix(":*"))
    return hosts


def _items(key: tuple[str, ...], items: Sequence[Any]) -> list[Setting]:
    return [Setting(SETTINGS, ("sandbox", *key), item, "item") for item in items]
