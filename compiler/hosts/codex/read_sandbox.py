"""What Codex's sandbox seals, from the permission profile that its layers select."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import Any

from ...formats.text import shown
from ...model.boundaries import Boundary, Sandbox
from ...model.permissions import Gap, Permissions
from ...model.words import quote
from ..mcp.reading import Config, value_in
from .mounts import Mounts

_BODY = ":workspace_roots"
_TEMPORARY = (":tmpdir", ":slash_tmp", "//var/tmp")
_BUILT_IN: dict[str, dict[str, Any]] = {
    ":read-only": {"filesystem": {":root": "read"}},
    ":workspace": {"filesystem": {":root": "read", _BODY: {".": "write"}}},
}
# Codex looks for a glob's files down to this depth, if it is given one.
_DEEP_ENOUGH = 256
_NEW_FILE = "codex lets a program create a new file under a hidden name"
_RENAMED_FOLDER = "codex lets a program rename a folder below the top that has a hidden name"


def with_sandbox(
    permissions: Permissions, layers: Sequence[Config], real_folder: Path | None
) -> Permissions:
    profile = active_profile(layers)
    sandbox = _sandbox_of(profile, layers) if profile and _stays_in_sandbox(layers) else None
    if profile is None or sandbox is None:
        return permissions
    entries = dict(_entries(profile))
    faults = _faults_in(real_folder, entries) if real_folder else ()
    gaps = [Gap(layers[0].finding(*fault), undoes_sandbox=True) for fault in faults]
    return replace(
        permissions,
        sandbox=sandbox,
        lets_through=tuple(_what_gets_through(entries)),
        gaps=(*permissions.gaps, *gaps),
    )


def _what_gets_through(entries: dict[str, Any]) -> Iterator[str]:
    hides_names = any("**/" in path for path in entries) and "write" in entries.values()
    if hides_names or Mounts(list(entries.items())).hides_where_writable():
        yield _NEW_FILE
    if hides_names:
        yield _RENAMED_FOLDER


def _faults_in(body: Path, entries: dict[str, Any]) -> Iterator[tuple[str, str]]:
    """What keeps the sandbox from starting or holding in this very folder, and what to do."""
    cannot_start = "has a sandbox that codex cannot start"
    if (body / ".git").is_file() and "/.git/config" in entries:
        yield f"{cannot_start} in a linked worktree or a submodule", "use a clone instead"
    mounts = Mounts(list(entries.items()))
    for link in mounts.links(body):
        message = f"{cannot_start}, since {quote(shown(link))} is a symlink"
        yield message, "put the real file there, or name the link's target in the policy"
    for folder in mounts.hidden_twice(body):
        message = f"{cannot_start}, since the hidden folder {quote(shown(folder))} has a hidden name in it"
        yield message, "end that folder's pattern under `files.hidden` with `/`"
    if "//var/tmp" in entries and body.resolve().is_relative_to(Path("/var/tmp").resolve()):
        message = "works below `/var/tmp`, where any program in the sandbox of codex can move it"
        yield message, "move the project"


def is_read_only(layers: Sequence[Config]) -> bool:
    profile = active_profile(layers)
    if profile is None:
        writes = value_in(layers, "sandbox_mode") != "read-only"
    else:
        writes = any(access == "write" for _, access in _entries(profile))
    return not writes and _stays_in_sandbox(layers)


def _stays_in_sandbox(layers: Sequence[Config]) -> bool:
    """Whether no call may ask to leave the sandbox, or to widen it."""
    policy: Any = None
    for config in reversed(layers):
        policy = _merged(policy, config.get("approval_policy"))
    asks = policy.get("granular") if isinstance(policy, dict) else None
    if isinstance(asks, dict):
        return asks.get("sandbox_approval") is False and not asks.get("request_permissions")
    return bool(policy == "never")


def active_profile(layers: Sequence[Config]) -> dict[str, Any] | None:
    """The strongest layer with a `sandbox_mode` or a profile decides. In one layer, the profile wins."""
    for config in layers:
        if name := config.get("default_permissions"):
            return _profile(str(name), layers, ())
        if config.get("sandbox_mode"):
            break
    return None


def _profile(name: str, layers: Sequence[Config], seen: tuple[str, ...]) -> dict[str, Any]:
    """A profile that amac cannot read counts as one that lets a program write anywhere."""
    if name in _BUILT_IN:
        return _BUILT_IN[name]
    profile: Any = None
    for config in reversed(layers):
        profile = _merged(profile, config.get("permissions", name))
    if not isinstance(profile, dict) or name in seen or profile.get("workspace_roots"):
        return {"filesystem": {":root": "write"}, "network": {"enabled": True}}
    if parent := profile.get("extends"):
        profile = _merged(_profile(str(parent), layers, (*seen, name)), profile)
    return dict(profile)


def _merged(weaker: Any, stronger: Any) -> Any:
    if isinstance(weaker, dict) and isinstance(stronger, dict):
        return weaker | {key: _merged(weaker.get(key), value) for key, value in stronger.items()}
    return weaker if stronger is None else stronger


def _sandbox_of(profile: dict[str, Any], layers: Sequence[Config]) -> Sandbox | None:
    """None while no path is denied, since an `allow` rule then runs its command outside."""
    entries = list(_entries(profile))
    writable = [path for path, access in entries if access == "write" and path not in _TEMPORARY]
    if any(path.startswith(":") for path in writable):
        return None
    if not any(access == "deny" for _, access in entries):
        return None
    if value_in(layers, "features", "use_legacy_landlock"):
        return None
    mounts = Mounts([each for each in entries if not each[0].startswith(":")])
    depth = profile["filesystem"].get("glob_scan_max_depth", _DEEP_ENOUGH)
    globs = mounts.hidden_globs() if isinstance(depth, int) and depth >= _DEEP_ENOUGH else []
    sealed = [
        Boundary("files.hidden", (*mounts.firm("deny"), *globs)),
        Boundary("files.read_only", tuple(mounts.firm("read"))),
        Boundary("files.write", tuple(f"{path.rstrip('/')}/**" for path in writable)),
        *_web(profile, layers),
    ]
    # The stand-in for a missing path goes when one command ends, while another may still run.
    return Sandbox(sealed=tuple(sealed), holds_missing=False)


def _entries(profile: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    """Each path with its access. A path is a special name such as `:root`, or in a policy's syntax."""
    filesystem = profile.get("filesystem")
    for top, value in filesystem.items() if isinstance(filesystem, dict) else ():
        for below, access in value.items() if isinstance(value, dict) else [(".", value)]:
            if top == _BODY:
                yield str(PurePosixPath("/", below)), access
            elif top.startswith((":", "~")):
                yield str(PurePosixPath(top, below)), access
            elif top.startswith("/"):
                yield f"/{PurePosixPath(top, below)}", access


def _web(profile: dict[str, Any], layers: Sequence[Config]) -> Iterator[Boundary]:
    """The list of hosts holds only behind Codex's proxy, which opens every port of each."""
    network = profile.get("network")
    if not (isinstance(network, dict) and network.get("enabled")):
        yield Boundary("web", ())
        return
    proxy: Any = None
    for config in reversed(layers):
        feature = config.get("features", "network_proxy")
        proxy = _merged(proxy, {"enabled": feature} if isinstance(feature, bool) else feature)
    if not (isinstance(proxy, dict) and proxy.get("enabled") is True):
        return
    network = _merged(network, proxy)
    ways_out = ("allow_local_binding", "unix_sockets", "dangerously_allow_all_unix_sockets")
    domains = network.get("domains", {})
    if any(map(network.get, ways_out)) or not isinstance(domains, dict) or "*" in domains:
        return
    names = [name for name, decision in domains.items() if decision == "allow"]
    hosts = [name.replace("**.", start) for name in names for start in ("", "*.")]
    yield Boundary("web", tuple(f"{host}:*" for host in dict.fromkeys(hosts)))
