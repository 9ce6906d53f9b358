"""What the agent of one host can do with nobody asked, in a few lines."""

from collections import defaultdict
from pathlib import Path

from ...hosts.natives import HostInUse
from ...model.findings import Deed, Witness
from ...model.native import ANY, Native, Unasked
from ...model.words import listing
from .spellings import carried
from .witnesses import ANY_PROGRAM, ANY_URL, opening, plain_call


def unasked(host: HostInUse, folder: Path) -> Unasked:
    native = host.native
    can = {
        "runs": _commands(native, folder),
        "reads": _files(native, "read", folder),
        "writes": _files(native, "write", folder),
        "fetches": _hosts(native, folder),
    }
    beyond = {"reads": Witness("read", "~/x"), "writes": Witness("write", "~/x")}
    for verb, call in (beyond | {"fetches": Witness("fetch", ANY_URL)}).items():
        if (found := opening(native, call)) and found.witness.does == "run":
            direct = "" if can[verb] == "nothing" else f"{can[verb]}; "
            can[verb] = f"{direct}anywhere, with a command"
    if servers := _servers(host, folder):
        can["servers"] = servers
    return Unasked(host.name, native.files, can)


def _allows(native: Native, does: Deed, target: str) -> bool:
    return native.verdict(does, target).decision == "allow"


def _allowed(native: Native, does: Deed, folder: Path) -> set[str]:
    """The patterns of the `allow` rules that have an effect."""
    rules = [rule for rule in native.rules if rule.does == does and not rule.protects]
    calls = {str(rule.pattern): plain_call(rule, folder) for rule in rules}
    return {
        pattern for pattern, call in calls.items() if call and _allows(native, does, call.target)
    }


def _but(native: Native, does: Deed) -> str:
    rules = [rule for rule in native.rules if rule.does == does and rule.protects]
    has_rules = any(not (rule.flaw or native.is_skipped(rule)) for rule in rules)
    return " that no rule names" if has_rules else ""


def _commands(native: Native, folder: Path) -> str:
    if _allows(native, "run", ANY_PROGRAM):
        is_boxed = native.seals("write", "~/x")
        return f"any command{_but(native, 'run')}" + (", in its sandbox" if is_boxed else "")
    if ways := [way for way, line in carried(ANY_PROGRAM) if _allows(native, "run", line)]:
        return f"any command, through {listing(ways, 4)}"
    # Only the program is shown, since the rest of a line can hold a key.
    patterns = [each.split() for each in _allowed(native, "run", folder)]
    programs = {next((word for word in words if "=" not in word), "") for words in patterns} - {""}
    safe = "commands that it takes for safe"
    if native.verdict("run", "ls").decision == "deny":
        safe = "few or no commands of its own choice"
    return f"{safe}, and some uses of {listing(programs, 8)}" if programs else safe


def _files(native: Native, does: Deed, folder: Path) -> str:
    if _allows(native, does, "~/x"):
        return f"any file of yours{_but(native, does)}"
    patterns = _allowed(native, does, folder) - {ANY}
    if not _allows(native, does, "x"):
        return listing(patterns, 5) or "nothing"
    outside = [each for each in patterns if each.startswith(("~", "//"))]
    here = f"any file in the project{_but(native, does)}"
    return f"{here}, and {listing(outside, 3)}" if outside else here


def _hosts(native: Native, folder: Path) -> str:
    if _allows(native, "fetch", ANY_URL):
        return f"any host{_but(native, 'fetch')}"
    return listing(_allowed(native, "fetch", folder), 5) or "nothing"


def _servers(host: HostInUse, folder: Path) -> str:
    with_tools = {each.partition("/")[0] for each in _allowed(host.native, "use", folder)}
    servers = defaultdict(set)
    for name in (each.name for each in host.permissions.servers if not each.is_off):
        if _allows(host.native, "use", f"{name}/x"):
            servers["any tool of"].add(name)
        else:
            servers["some tools of" if name in with_tools else "no rule approves"].add(name)
    return "; ".join(f"{which} {listing(names, 6)}" for which, names in servers.items())
