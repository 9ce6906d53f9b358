"""The permissions that Gemini CLI gives, from its settings, policy files and subagents."""

import glob
import os
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from ...model.host_tools import WEB
from ...model.permissions import Gap, Permission, Permissions, Scope, ServerBlock, ServerEntry
from ..interface import ConfigFile, Disk
from ..mcp.reading import (
    EVERY_KIND,
    Config,
    Reader,
    byte_order_marks,
    strongest,
    untrusted,
    user_folder,
    value_in,
)
from ..mcp.server_entries import (
    entries_in_header,
    entries_under,
    from_shell_notation,
    names_in,
    with_settings,
)
from .policy import RankedRule, for_helper, own_rules, ranked_rules, server_rules
from .read_hook import read_hook

MANAGED = Path(
    "/Library/Application Support/GeminiCli" if sys.platform == "darwin" else "/etc/gemini-cli"
)


def config_files(folder: Path) -> list[ConfigFile]:
    user = _home() / ".gemini"
    system = Path(os.environ.get("GEMINI_CLI_SYSTEM_SETTINGS_PATH") or MANAGED / "settings.json")
    settings = [
        ConfigFile(system.parent, system.name, "managed", "settings", comments=True),
        ConfigFile(folder, ".gemini/settings.json", "project", "settings", comments=True),
        ConfigFile(user, "settings.json", "user", "settings", comments=True),
        ConfigFile(system.parent, "system-defaults.json", "managed", "settings", comments=True),
    ]
    return [
        *settings,
        *(each._replace(holds="servers") for each in settings),
        ConfigFile(MANAGED, "policies/*.toml", "managed", "managed policies"),
        ConfigFile(folder, ".gemini/agents/*.md", "project", "helpers"),
        ConfigFile(user, "agents/*.md", "user", "helpers"),
        ConfigFile(user, "mcp-server-enablement.json", "user", "switches"),
        ConfigFile(user, "trustedFolders.json", "user", "trust", comments=True),
    ]


def _home() -> Path:
    return user_folder("GEMINI_CLI_HOME", "~")


def read(folder: Path, disk: Disk) -> Permissions:
    reader = Reader(disk, config_files(folder))
    settings = reader.load("settings")
    policies = reader.load_from(policy_files(settings, folder))
    servers = []
    for config in reader.load("servers"):
        servers += [
            _server(entry, settings) for entry in entries_under(reader, config, "mcpServers")
        ]
    for config in reader.load("switches"):
        servers = [
            each._replace(is_off=True)
            if config.get(each.name.lower(), "enabled") is False
            else each
            for each in servers
        ]
    ranked, gaps = ranked_rules(reader.load("managed policies"), policies, settings)
    rules, outranked = own_rules(ranked)
    helpers = {str(config.file): _helper(config, settings) for config in reader.load("helpers")}
    for name in sorted({rule.helper for rule in ranked if rule.helper}):
        its_rules = for_helper(ranked, name)
        # A rule binds the server that it names, whether or not that has an entry yet.
        named = {rule.server for rule in its_rules if rule.server} - {"*"}
        its_servers = [*servers, *(ServerEntry(each, {}) for each in sorted(named))]
        on_servers = dict.fromkeys(server_rules(its_rules, its_servers))
        helpers[name] = Permissions(rules=(*_firm_rules(its_rules), *on_servers))
    hook, switched_off = read_hook(settings)
    gaps += [
        *outranked,
        *switched_off,
        *byte_order_marks([*settings, *policies], "gemini"),
        *_ways_round_rules(settings),
        *_distrust(reader.load("trust"), settings, folder),
    ]
    return Permissions(
        rules=(*rules, *server_rules(ranked, servers)),
        servers=tuple(servers),
        helpers=helpers,
        hook=hook,
        blocks=tuple(_blocks(settings)),
        gaps=tuple(gaps),
        unreadable=reader.unreadable,
    )


def _firm_rules(ranked: Sequence[RankedRule]) -> list[Permission]:
    """A kind for which a looser rule ranks as high counts as allowed."""
    rules, gaps = own_rules(ranked)
    undone = {kind for gap in gaps for kind in gap.denials}
    return [rule._replace(decision="allow") if rule.tool in undone else rule for rule in rules]


def policy_files(settings: Sequence[Config], folder: Path) -> Iterator[ConfigFile]:
    """The files and folders in every `policyPaths`, or with none the user's own folder.

    A project's `.gemini/policies` has no effect unless it is named there.
    """
    named = [text for config in settings for text in config.texts("policyPaths")]
    for text in named or ["~/.gemini/policies"]:
        text = os.path.expandvars(text)
        path = _home() / text[2:] if text.startswith("~/") else folder / text
        scope: Scope = "project" if path.is_relative_to(folder) else "user"
        if path.suffix == ".toml":
            yield ConfigFile(path.parent, glob.escape(path.name), scope, "policies")
        else:
            yield ConfigFile(path, "*.toml", scope, "policies")


def _server(entry: ServerEntry, settings: Sequence[Config]) -> ServerEntry:
    """`includeTools` may write a tool as `NAME(...)`. With `tools.core`, it must be listed there too."""
    only = names_in(entry, "includeTools")
    if only is not None:
        only = frozenset(name.partition("(")[0] for name in only)
    if (core := _core_tools(settings)) is not None:
        prefix = f"mcp_{entry.name}_"
        if core.isdisjoint(("*", "mcp_*", f"{prefix}*")):
            listed = frozenset(
                name.removeprefix(prefix) for name in core if name.startswith(prefix)
            )
            only = listed if only is None else only & listed
    server = with_settings(entry, from_shell_notation, own_keys=("includeTools", "excludeTools"))
    return server._replace(only=only)


def _core_tools(settings: Sequence[Config]) -> frozenset[str] | None:
    """The only tools that it offers, if `tools.core` is set."""
    core, allowed = strongest(settings, "tools", "core"), strongest(settings, "tools", "allowed")
    if core is None:
        return None
    return frozenset(
        core.texts("tools", "core") + (allowed.texts("tools", "allowed") if allowed else [])
    )


def _helper(config: Config, settings: Sequence[Config]) -> Permissions:
    entries = [*entries_in_header(config, "mcpServers"), *entries_in_header(config, "mcp_servers")]
    return Permissions(servers=tuple(_server(entry, settings) for entry in entries))


def _blocks(settings: Sequence[Config]) -> Iterator[ServerBlock]:
    for config in settings:
        excluded = frozenset(config.texts("mcp", "excluded"))
        yield ServerBlock("mcp.excluded", excluded, is_allowlist=False, at=config.at)
        # An empty list shuts nothing out.
        if allowed := frozenset(config.texts("mcp", "allowed")):
            yield ServerBlock("mcp.allowed", allowed, is_allowlist=True, at=config.at)
    core, with_core = _core_tools(settings), strongest(settings, "tools", "core")
    if with_core and core is not None and core.isdisjoint(("*", "mcp_*")):
        servers = frozenset(name.split("_")[1] for name in core if name.startswith("mcp_"))
        yield ServerBlock("tools.core", servers, is_allowlist=True, at=with_core.at)


def _ways_round_rules(settings: Sequence[Config]) -> Iterator[Gap]:
    ways = [
        ("adminPolicyPaths", EVERY_KIND, "those rules outrank amac's"),
        ("tools.discoveryCommand", EVERY_KIND, "it adds tools that no rule names"),
        (
            "agents.overrides.browser_agent.enabled",
            frozenset([WEB]),
            "that subagent has a browser of its own",
        ),
    ]
    for config in settings:
        for key, kinds, why in ways:
            if config.get(*key.split(".")):
                finding = config.finding(
                    f"has `{key}` in the settings of gemini: {why}", "remove it"
                )
                yield Gap(finding, denials=kinds, questions=kinds)


def _distrust(records: Sequence[Config], settings: Sequence[Config], folder: Path) -> Iterator[Gap]:
    """The longest path that covers the folder decides. With no record, Gemini is not used here."""
    outside_project = [config for config in settings if config.scope != "project"]
    if value_in(outside_project, "security", "folderTrust", "enabled") is False:
        return
    if os.environ.get("GEMINI_CLI_TRUST_WORKSPACE") == "true":
        return
    for record in records:
        covering = {}
        for path, level in record.data.items():
            top = os.path.dirname(path) if level == "TRUST_PARENT" else path
            if folder.resolve().is_relative_to(os.path.realpath(top)):
                covering[path] = level
        if covering.get(max(covering, key=len, default="")) not in ("TRUST_FOLDER", "TRUST_PARENT"):
            yield untrusted(record, folder, "gemini")
