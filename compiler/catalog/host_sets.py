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
    """A catalog of the user's own that is named `host` keeps its sets."""
    for kind, built_in in _BUILT_IN.items():
        if kind not in covers:
            sets[kind] = frozenset(built_in)
            covers[kind] = sets[kind] | {kind}
