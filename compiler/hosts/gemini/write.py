"""The settings that make Gemini CLI give some permissions: rules in a policy file of amac's own.

Its other settings will not do. `tools.exclude` is deprecated, `tools.core` approves what it lists,
and a project's `tools.confirmationRequired` replaces the user's.
"""

from collections.abc import Iterator, Sequence

from ...model.host_tools import AGENTS, READ, SHELL, WEB, WRITE
from ...model.permissions import Permissions, ServerEntry
from ...model.setting import Setting
from ..interface import Refusal, Written
from ..mcp.writing import refusals

POLICY_FILE = ".gemini/amac.toml"
_SETTINGS = ".gemini/settings.json"
_TOOLS = {
    SHELL: ("run_shell_command",),
    READ: ("read_file", "read_many_files", "list_directory", "glob", "grep_search"),
    WRITE: ("replace", "write_file"),
    WEB: ("web_fetch", "google_web_search"),
    AGENTS: ("invoke_agent",),
}
_CAN_ASK = (READ, WRITE, WEB, AGENTS)
_SAFE_COMMANDS = (
    "Gemini runs the commands that it takes for safe, such as `cat`, whatever rule says to ask"
)
_NO_QUESTIONS = "Gemini cannot show a server's question"
_UNATTENDED = (
    "for an unattended run, `gemini -p` needs the folder trusted, "
    "and offers the gateway's tools only if you approve them"
)


def write(permissions: Permissions) -> Written:
    asked = [kind for kind in permissions.tools("ask") if kind in _CAN_ASK]
    settings = [
        *map(_entry, permissions.servers),
        *_policy("deny", permissions.tools("deny")),
        *_policy("ask_user", asked),
    ]
    refused = list(refusals(permissions, _SAFE_COMMANDS, deny=_TOOLS, ask=_CAN_ASK))
    for rule in permissions.rules:
        if rule.enforced_by == "gateway" and rule.decision == "ask":
            refused.append(Refusal(rule, _NO_QUESTIONS))
    return Written(settings=list(dict.fromkeys(settings)), refused=refused, advice=[_UNATTENDED])


def _policy(decision: str, kinds: Sequence[str]) -> Iterator[Setting]:
    for kind in kinds:
        for tool in _TOOLS[kind]:
            rule = {"decision": decision, "priority": 999, "toolName": tool}
            yield Setting(POLICY_FILE, ("rule",), rule, "item")
    if kinds:
        yield Setting(_SETTINGS, ("policyPaths",), POLICY_FILE, "item")
        # With any `policyPaths`, Gemini no longer reads the user's own folder by itself.
        yield Setting(_SETTINGS, ("policyPaths",), "~/.gemini/policies", "item")


def _entry(server: ServerEntry) -> Setting:
    return Setting(_SETTINGS, ("mcpServers", server.name), dict(server.settings), "entry")
