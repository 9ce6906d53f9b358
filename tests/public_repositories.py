"""The hosts' files of 55 public repositories. No server or hook that they name is ever started."""

import json
import sys
from pathlib import Path

from support import read_json, upstream, write

SETTINGS = ".claude/settings.json"
MOCK = str(Path(__file__).parent / "servers" / "stdio_server.py")
TOOLS = [{"name": name, "inputSchema": {"type": "object"}} for name in ("look", "save")]


def repositories():
    """The files of each, by its name."""
    found = read_json(upstream("host-configs.json"))
    return {name.replace("/", "+"): each["files"] for name, each in found.items()}


def lay_out(files, folder):
    for path, text in files.items():
        write(Path(folder, path), text)
    Path(folder, ".git").mkdir(exist_ok=True)
    return Path(folder).resolve()


def only_rules(files, host):
    """One host's files without hooks, servers, plugins, variables or anything else that starts code."""
    if host == "codex":
        import tomlkit

        kept = {path: text for path, text in files.items() if path.endswith(".rules")}
        config = tomlkit.parse(files.get(".codex/config.toml", ""))
        keys = ("approval_policy", "sandbox_mode", "sandbox_workspace_write")
        settings = {key: config[key] for key in keys if key in config}
        return kept | {".codex/config.toml": tomlkit.dumps(settings)}
    settings = json.loads(files.get(SETTINGS, "{}"))
    return {SETTINGS: {key: settings[key] for key in ("permissions", "sandbox") if key in settings}}


def with_mock_servers(files, scratch):
    """The same files, in which every server is our own mock."""
    import tomlkit

    mocked = dict(files)
    for path, text in files.items():
        is_toml = path.endswith("config.toml")
        if not (is_toml or path.endswith(("mcp.json", ".gemini/settings.json"))):
            continue
        try:
            config = tomlkit.parse(text).unwrap() if is_toml else json.loads(text)
        except ValueError:
            continue
        servers = config.get("mcp_servers" if is_toml else "mcpServers", config)
        for name, entry in servers.items():
            if isinstance(entry, dict) and entry.keys() & {"command", "url", "httpUrl"}:
                own = write(scratch / name / "tools.json", {"tools": TOOLS}).parent
                servers[name] = {"command": sys.executable, "args": [MOCK, str(own)]}
        mocked[path] = tomlkit.dumps(config) if is_toml else json.dumps(config, indent=2)
    return mocked
