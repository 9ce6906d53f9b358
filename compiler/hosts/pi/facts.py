"""What is fixed in Pi, the AMA adapter and the pi-oficinas launcher, and their files' names.

`catalogs/runtimes/` has the values, and says what each means.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ..facts import read_facts

# In an artifact.
HERRAMIENTAS = "herramientas.json"
FLAG = "cerebro-surface.json"
ALLOWLIST = "allowlist.txt"
HELPER = "helper.txt"
NATIVE_MCP = "mcp.json"
SETTINGS = "settings.json"
PROMPT = "prompt.txt"

# The mode in which the adapter leaves every tool direct.
TRADITIONAL = "traditional"
# The mode in which the extension's own tool calls the optional ones, in place of codemode.
LEAN = "lean"
CALL_TOOL = "call_tool"

# In a body.
START_SCRIPT = ".pi/start.sh"
APPEND_SYSTEM = ".pi/APPEND_SYSTEM.md"
EXTENSION = ".pi/extensions/amac.js"
# What the extension and the start script read.
AMACS_FOLDER = ".pi/amac"
MACHINE = "machine.json"
TOOL_CACHE = ".pi/cache/cerebro-mcp-tools.json"
BODY_MARKER = ".pi/oficina-body"


class PiFacts(NamedTuple):
    built_in: Sequence[str]
    active_by_default: Sequence[str]
    codemode: str
    search: str
    spawn: str
    mcp_prefix: str
    mcp_stopper: str
    skill_readers: Sequence[str]
    escapes: Sequence[str]
    tool_wrapper: int
    codemode_declaration: int
    codemode_prompt_lines: int
    codemode_in_read: int
    cerebro_group_line: int
    docs_path: int
    codemode_description_1_4: int
    codemode_description_1_9: int
    codemode_per_direct_tool_1_4: int
    names_line_1_9: int
    inline_budget_1_4: int
    inline_budget_1_9: int
    call_tool_declaration: int


class AdapterFacts(NamedTuple):
    catalog: str
    prefix: str
    identity_tool: str
    activator: str
    server_group: str
    core: Mapping[str, Sequence[str]]
    hidden: Mapping[str, Sequence[str]]
    leader_client_prefix: str
    leader_client_exception: str
    default_header: str
    server_header: str
    package: str
    rivals: Mapping[str, str]


class LauncherFacts(NamedTuple):
    always_added: Sequence[str]
    shell: str
    added_with_shell: Sequence[str]
    group: str
    gate_declared: Sequence[str]
    gate_called: Sequence[str]
    gate_forbidden: str
    card_keys: Sequence[str]
    helper_forbidden: Sequence[str]
    body_marker: str
    office_only: Sequence[str]
    leader_only: Sequence[str]
    messengers: Sequence[str]
    refused_secretaria: Sequence[str]


PI = PiFacts(**read_facts("pi"))
ADAPTER = AdapterFacts(**read_facts("adapter"))
LAUNCHER = LauncherFacts(**read_facts("launcher"))
