"""The five `host/KIND` sets."""

from ..model import host_tools

# The built-in tools of each kind. Every other host's are behind the one name.
_BUILT_IN = {
    host_tools.SHELL: ("bash", "bg_run", "powershell"),
    host_tools.READ: ("read", "grep", "find", "ls"),
    host_tools.WRITE: ("edit", "write"),
    host_tools.WEB: ("web_search", "fetch_content", "get_search_content", "source_check"),
    host_tools.AGENTS: ("subagent", "get_subagent_result", "steer_subagent"),
}


def add_host_sets(sets: dict[str, frozenset[str]], covers: dict[str, frozenset[str]]) -> None:
    """Add each `host/KIND` set, unless a user's catalog named `host` has a set of that name."""
    for kind, built_in in _BUILT_IN.items():
        if kind not in covers:
            sets[kind] = frozenset(built_in)
            covers[kind] = sets[kind] | {kind}
