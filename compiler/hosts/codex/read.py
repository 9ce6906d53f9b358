"""The permissions that Codex gives, from its layers of `config.toml`.

Its role files are not read. A role can switch a tool off and not on, and has no servers of its own.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from ...model.findings import Finding
from ...model.host_tools import AGENTS, READ, SHELL, WEB, WRITE
from ...model.permissions import Gap, Permission, Permissions, ServerBlock, ServerEntry
from ...model.words import quote
from ..interface import ConfigFile, Disk
from ..mcp.reading import (
    Config,
    Reader,
    byte_order_marks,
    here_and_above,
    repository_roots,
    untrusted,
    user_folder,
    value_in,
)
from ..mcp.server_entries import entries_under
from .read_hook import with_guard
from .read_sandbox import active_profile, is_read_only, with_sandbox
from .servers import rules_of, server_of

MANAGED = Path("/etc/codex")

_TOOLS = {
    SHELL: ("exec_command", "write_stdin", "shell_command"),
    READ: ("view_image",),
    WRITE: ("apply_patch",),
    WEB: ("web_search", "web__run"),
    AGENTS: (
        *("spawn_agent", "followup_task", "interrupt_agent", "list_agents", "send_message"),
        *("wait_agent", "close_agent", "resume_agent", "send_input", "list_agent_models"),
    ),
}
# The features that an administrator can pin, and the kind that each would bring back.
_KIND_OF_FEATURE = {"shell_tool": SHELL, "view_image": READ, "multi_agent_v2": AGENTS}
_OVER_THE_SANDBOX = ("default_permissions", "permissions.amac", "experimental_network")


def config_files(folder: Path) -> list[ConfigFile]:
    user = user_folder("CODEX_HOME", "~/.codex")
    project, *parents = here_and_above(folder, ".codex/config.toml", "settings")
    # The user's own file can lie in a parent folder. It is not a project's for that.
    parents = [each for each in parents if each.folder / ".codex" != user]
    roots = repository_roots(folder)[:1]
    in_repository = [
        each for each in parents if any(map(each.folder.resolve().is_relative_to, roots))
    ]
    managed = ConfigFile(MANAGED, "managed_config.toml", "managed", "settings")
    defaults = [
        ConfigFile(user, "config.toml", "user", "settings"),
        ConfigFile(MANAGED, "config.toml", "managed", "settings"),
    ]
    layers = [project, *in_repository, *defaults]
    return [
        ConfigFile(MANAGED, "requirements.toml", "managed", "requirements"),
        *(managed, *layers),
        *(_beside(each, "rules/*.rules", "rules") for each in layers),
        *(_beside(_in_main_checkout(each), "hooks.json", "hooks") for each in layers),
        # The user can move the project's root upwards, so any parent may add a server.
        *(each._replace(holds="servers") for each in (managed, project, *parents, *defaults)),
    ]


def _beside(layer: ConfigFile, name: str, holds: str) -> ConfigFile:
    return layer._replace(pattern=layer.pattern.replace("config.toml", name), holds=holds)


def _in_main_checkout(layer: ConfigFile) -> ConfigFile:
    """In a linked worktree, Codex takes a project's hooks from the main checkout."""
    match repository_roots(layer.folder) if layer.scope in ("project", "parent") else []:
        case [worktree, main]:
            return layer._replace(folder=main / layer.folder.resolve().relative_to(worktree))
    return layer


def read(folder: Path, disk: Disk) -> Permissions:
    reader = Reader(disk, config_files(folder))
    layers, requirements = reader.load("settings"), reader.load("requirements")
    servers: list[ServerEntry] = []
    for config in reader.load("servers"):
        servers += map(server_of, entries_under(reader, config, "mcp_servers"))
    servers = [_admitted(server, requirements) for server in servers]
    denied = _denied_kinds(layers)
    rules = [
        Permission("deny" if denied[kind] else "allow", kind, names=tools)
        for kind, tools in _TOOLS.items()
    ]
    gaps = [
        *byte_order_marks(layers, "codex"),
        *_profile_over_sandbox(layers),
        *_overruled(requirements),
        *_distrust(layers, folder),
    ]
    permissions = Permissions(
        rules=(*rules, *(rule for server in servers for rule in rules_of(server))),
        servers=tuple(servers),
        blocks=tuple(_required_servers(reader, requirements)),
        gaps=tuple(gaps),
    )
    permissions = with_sandbox(permissions, layers, folder if disk.is_real else None)
    permissions = with_guard(permissions, reader.load("hooks"), layers, requirements)
    return replace(permissions, unreadable=reader.unreadable)


def _denied_kinds(layers: Sequence[Config]) -> dict[str, bool]:
    """A switch that no file sets counts as on, since its default depends on the model."""

    def is_off(*keys: str) -> bool:
        return value_in(layers, *keys) is False

    return {
        SHELL: is_off("features", "shell_tool"),
        READ: is_off("features", "view_image"),
        WRITE: is_read_only(layers),
        WEB: value_in(layers, "web_search") == "disabled",
        AGENTS: is_off("agents", "enabled") and is_off("features", "multi_agent_v2"),
    }


def _profile_over_sandbox(layers: Sequence[Config]) -> Iterator[Gap]:
    """A permission profile takes the place of `sandbox_mode`, unless that is in a stronger layer."""
    if active_profile(layers) is None or is_read_only(layers):
        return
    for config in layers:
        if config.get("default_permissions"):
            message = "has `default_permissions` in the settings of codex: "
            message += "that profile takes the place of `sandbox_mode`"
            yield Gap(config.finding(message, "remove it"), denials=frozenset([WRITE]))
            return


def _overruled(requirements: Sequence[Config]) -> Iterator[Gap]:
    """Codex replaces a value that an administrator's requirements do not allow."""
    for config in requirements:
        kinds = {
            f"features.{feature}": kind
            for feature, kind in _KIND_OF_FEATURE.items()
            if config.get("features", feature)
        }
        modes = config.items("allowed_sandbox_modes")
        if modes and "read-only" not in modes:
            kinds["allowed_sandbox_modes"] = WRITE
        elif modes and "workspace-write" not in modes:
            yield Gap(_overruling(config, "allowed_sandbox_modes"), undoes_sandbox=True)
        policies = config.items("allowed_approval_policies")
        # It falls back to the first, and any other than `never` may ask to leave the sandbox.
        if policies and policies[0] != "never":
            kinds["allowed_approval_policies"] = WRITE
        if config.get("allowed_permission_profiles"):
            kinds["allowed_permission_profiles"] = WRITE
        for key, kind in kinds.items():
            finding = _overruling(config, key)
            yield Gap(finding, denials=frozenset([kind]), undoes_sandbox=kind == WRITE)
        for key in _OVER_THE_SANDBOX:
            if config.get(*key.split(".")) is not None:
                yield Gap(_overruling(config, key), undoes_sandbox=True)
        if config.get("features", "unified_exec_tty"):
            yield Gap(_overruling(config, "features.unified_exec_tty"), undoes_guard=True)


def _overruling(config: Config, key: str) -> Finding:
    message = f"has {quote(key)} in the requirements of codex, which overrules the project"
    return config.finding(message, "ask your administrator to change it")


def _admitted(server: ServerEntry, requirements: Sequence[Config]) -> ServerEntry:
    if any(config.get("mcp_servers", server.name) for config in requirements):
        reason = "`requirements.toml` admits it by its command or address, "
        return server._replace(obstacle=reason + "which the gateway's entry would not have")
    return server


def _required_servers(reader: Reader, requirements: Sequence[Config]) -> Iterator[ServerBlock]:
    for config in requirements:
        if config.get("mcp_servers") is not None:
            names = frozenset(reader.section(config, "mcp_servers"))
            yield ServerBlock("mcp_servers", names, is_allowlist=True, at=config.at)


def _distrust(layers: Sequence[Config], folder: Path) -> Iterator[Gap]:
    """The user's file is the record of trust. With no such file, Codex is not used on this machine."""
    records = [config for config in layers if config.scope in ("user", "managed")]
    projects = map(str, [folder, folder.resolve(), *repository_roots(folder)])
    levels = (value_in(records, "projects", project, "trust_level") for project in projects)
    if next(filter(None, levels), None) != "trusted":
        yield from (untrusted(each, folder, "codex") for each in records if each.scope == "user")
