"""What Claude Code's sandbox seals under some settings."""

import os
import re
import shutil
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from ...model.boundaries import Boundary, Sandbox, patterns_under
from ...model.permissions import Gap
from ...model.words import listing, quote
from ..mcp.reading import Config, strongest, value_in

# Each of these must have this value, or a command can run outside.
_NEEDED = {"enabled": True, "failIfUnavailable": True, "allowUnsandboxedCommands": False}
_WAYS_OUT = (
    "excludedCommands",
    "allowAppleEvents",
    "enableWeakerNestedSandbox",
    "enabledPlatforms",
    "filesystem.disabled",
    "network.allowAllUnixSockets",
    "network.allowUnixSockets",
)
_WAYS_TO_THE_NETWORK = (
    "enableWeakerNetworkIsolation",
    "network.httpProxyPort",
    "network.socksProxyPort",
)
_PROGRAMS = {"bwrap": "bubblewrap", "socat": "socat"} if sys.platform == "linux" else {}
_WILDCARD = re.compile(r"[*?\[]")


def sandbox_in(
    settings: Sequence[Config], folder: Path, is_real: bool
) -> tuple[Sandbox | None, list[Gap]]:
    gaps = list(_ways_out(settings))
    if gaps or any(value_in(settings, "sandbox", key) is None for key in _NEEDED):
        return None, gaps
    managed = [config for config in settings if config.scope == "managed"]
    with_rules = managed if value_in(managed, "allowManagedPermissionRulesOnly") else settings
    reopened = [_absolute(path, folder) for path in _paths(settings, "allowRead")]
    hidden = [
        glob
        for glob in _denied(with_rules, "Read")
        if not any(_overlap(_absolute(glob, folder), path) for path in reopened)
    ]
    # A glob under `Edit` or `denyWrite` holds nothing.
    read_only = [*_denied(with_rules, "Edit"), *_paths(settings, "denyWrite")]
    read_only = [path for path in read_only if not _WILDCARD.search(path)]
    sealed = [
        Boundary("files.hidden", tuple(hidden)),
        Boundary("files.read_only", (*read_only, "/.git/config", "/.git/hooks")),
    ]
    if not _is_network_open(settings):
        sealed.append(Boundary("web", tuple(_hosts(settings))))
    # Without its programs Claude Code runs no command, so nothing gets out.
    return Sandbox(tuple(sealed)), list(_missing_programs(settings)) if is_real else []


def what_gets_through(sandbox: Sandbox | None) -> tuple[str, ...]:
    """The sandbox covers the files that exist when a command starts."""
    hides_files = sandbox is not None and any(patterns_under("files.hidden", sandbox.sealed))
    return ("claude-code lets a program create a new file under a hidden name",) * hides_files


def _ways_out(settings: Sequence[Config]) -> Iterator[Gap]:
    found = [(config, key) for key in _WAYS_OUT for config in _that_set(settings, key)]
    for key, needed in _NEEDED.items():
        config = strongest(settings, "sandbox", key)
        if config and config.get("sandbox", key) is not needed:
            found.append((config, key))
    for config, key in found:
        name = quote(f"sandbox.{key}")
        message = f"has a value of {name} under which a command can leave claude-code's sandbox"
        yield Gap(config.finding(message, "remove it from this file"), undoes_sandbox=True)


def _that_set(settings: Sequence[Config], key: str) -> list[Config]:
    return [config for config in settings if config.get("sandbox", *key.split("."))]


def _missing_programs(settings: Sequence[Config]) -> Iterator[Gap]:
    missing = [package for program, package in _PROGRAMS.items() if not shutil.which(program)]
    config = strongest(settings, "sandbox", "enabled")
    if missing and config:
        message = f"runs no command here: claude-code's sandbox needs {listing(missing)}"
        help = f"install it, as with `sudo apt-get install {' '.join(missing)}`"
        yield Gap(config.finding(message, help), undoes_sandbox=True)


def _arguments(config: Config, decision: str, tool: str) -> list[str]:
    rules = config.texts("permissions", decision)
    return [rule[len(tool) + 1 : -1] for rule in rules if rule.startswith(f"{tool}(")]


def _denied(settings: Sequence[Config], tool: str) -> Iterator[str]:
    """The paths in `deny` rules, in a policy's syntax. The sandbox takes a bare name from the top."""
    for config in settings:
        globs = _arguments(config, "deny", tool)
        for glob in globs:
            is_outside = glob.startswith(("~/", "//"))
            if "\\" in glob or not (is_outside or config.scope == "project"):
                continue
            path = glob if is_outside else "/" + glob.removeprefix(".").removeprefix("/")
            if not is_outside and not glob.startswith(("/", "./")):
                path = f"/{glob}"
            if path.endswith("/**"):
                yield path.removesuffix("**")
            elif f"{glob}/**" in globs or not _WILDCARD.search(glob):
                # A glob alone may miss what is in a folder that it matches.
                yield path


def _paths(settings: Sequence[Config], key: str) -> Iterator[str]:
    """One of the sandbox's own lists, in a policy's syntax. There, `/x` is absolute."""
    for config in settings:
        for path in config.texts("sandbox", "filesystem", key):
            if path.startswith(("~", "/")):
                yield re.sub("^/+", "//", path)
            elif config.scope == "project" or key == "allowRead":
                yield "/" + os.path.normpath(path).removesuffix(".")


def _absolute(pattern: str, folder: Path) -> Path:
    """The folder or file that holds all that a pattern matches."""
    fixed = re.sub(r"[^/]*[*?\[].*", "", pattern)
    if not fixed.startswith(("~", "//")):
        fixed = f"{folder}/{fixed}"
    return Path(os.path.realpath(os.path.expanduser(fixed)))


def _overlap(one: Path, other: Path) -> bool:
    return one.is_relative_to(other) or other.is_relative_to(one)


def _is_network_open(settings: Sequence[Config]) -> bool:
    """Claude Code asks about a host that is not listed, so it matters who answers."""
    return (
        any(_that_set(settings, key) for key in _WAYS_TO_THE_NETWORK)
        or any(config.get("hooks", "PermissionRequest") for config in settings)
        or value_in(settings, "permissions", "defaultMode") == "bypassPermissions"
        or "*:*" in _hosts(settings)
    )


def _hosts(settings: Sequence[Config]) -> Iterator[str]:
    """Rules that allow `WebFetch` count too. A bare name is open on every port."""
    for config in settings:
        fetched = [each.removeprefix("domain:") for each in _arguments(config, "allow", "WebFetch")]
        for host in [*config.texts("sandbox", "network", "allowedDomains"), *fetched]:
            yield host.lower() if re.search(r":\d+$", host) else f"{host.lower()}:*"
