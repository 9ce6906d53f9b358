"""The five kinds of tool that whatever runs an agent has of its own."""

SHELL = "host/shell"
READ = "host/read"
WRITE = "host/write"
WEB = "host/web"
AGENTS = "host/agents"

# Each is a selector, and in the graph it stands for a host's tools of that kind.
HOST_TOOLS = (SHELL, READ, WRITE, WEB, AGENTS)

# The tool that every shell reaches, and the kinds whose work a shell can do.
BASH = "bash"
DONE_BY_A_SHELL = frozenset([READ, WRITE, WEB])

# The tools of amac's own catalog whose names a person would also use for a host's tools.
KIND_BY_PLAIN_NAME = {
    "read": READ,
    "grep": READ,
    "edit": WRITE,
    "write": WRITE,
    "web_search": WEB,
    "fetch_content": WEB,
    "subagent": AGENTS,
}

ADD_A_HOST = "name its host, as in `host: claude-code, body: .`"


def with_shell(tools: frozenset[str]) -> frozenset[str]:
    """What a rule or a test on these tools must bind: a shell too, if it can do their work."""
    if tools.isdisjoint(DONE_BY_A_SHELL):
        return tools
    return tools | {BASH}


def with_kinds(tools: frozenset[str]) -> frozenset[str]:
    """What these tools mean on a host: `write` is its own tools of the kind `host/write`."""
    return tools.union(kind for name, kind in KIND_BY_PLAIN_NAME.items() if name in tools)
