"""Reads Claude Code's `permissions` lists: what each rule means, and where it is not read so."""

import re
from collections.abc import Iterator
from pathlib import Path

from ...formats.yaml_file import front_matter
from ...model.findings import Deed, Location
from ...model.host_tools import READ, SHELL, WEB, WRITE
from ...model.native import ANY, Flaw, NativeRule, Ruling
from ...model.words import quote
from ...policy.patterns import SYSTEM_FOLDERS
from ..native_files import Source

_DEEDS: dict[str, Deed] = {
    "Bash": "run",
    "WebFetch": "fetch",
    **dict.fromkeys(("Read", "Grep", "Glob"), "read"),
    **dict.fromkeys(("Edit", "Write", "MultiEdit", "NotebookEdit"), "write"),
}
_TOOL_OF_PATHS = {"read": "Read", "write": "Edit"}
_RULE = re.compile(r"\s*(\w+)\s*(?:\((.*?)\)?)?\s*", re.DOTALL)
_TOOLS_OF_KIND = {
    SHELL: {"Bash", "PowerShell", "Monitor"},
    READ: {"Read", "Glob", "Grep", "LSP"},
    WRITE: {"Edit", "MultiEdit", "Write", "NotebookEdit"},
    WEB: {"WebFetch", "WebSearch"},
}


def rules_in(source: Source, folder: Path) -> Iterator[NativeRule]:
    """Rules about anything but commands, paths, the web and servers are left out."""
    for decision in ("deny", "ask", "allow"):
        texts = source.config.texts("permissions", decision)
        # Either tool can write a file, so a rule against only one of them stops nothing.
        idle = () if decision == "allow" or {"Edit", "Write"} <= {*texts} else ("Edit", "Write")
        for text, at in source.listed("permissions", decision):
            if text not in idle and (rule := _rule(decision, text, at, source, folder)):
                yield rule._replace(is_projects=source.is_projects)


def _rule(
    decision: Ruling, text: str, at: Location, source: Source, folder: Path
) -> NativeRule | None:
    if text.startswith("mcp__") and "(" not in text:
        server, _, tool = text.removeprefix("mcp__").partition("__")
        return NativeRule(decision, "use", f"{server}/{tool or ANY}", text, at)
    found = _RULE.fullmatch(text)
    tool = next((each for each in _DEEDS if found and each.lower() == found[1].lower()), "")
    if not found or not tool:
        return None
    argument, does = found[2], _DEEDS[tool]
    rule = NativeRule(decision, does, ANY, text, at)
    if argument in (None, "", "*"):
        # With no argument, each of these names one tool, and the others of its kind stay.
        if tool not in ("Bash", "WebFetch", "Read", "Edit", "Write"):
            return None
    elif does == "run":
        rule = _command(rule, argument)
    elif does == "fetch":
        rule = _host(rule, argument)
    else:
        rule = _path(rule, tool, argument, source, folder)
    proper = tool if argument is None else f"{tool}({argument})"
    if text != proper:
        return rule._replace(flaw=Flaw("it is not written as a rule is", f"write {quote(proper)}"))
    return rule


def _command(rule: NativeRule, argument: str) -> NativeRule:
    meant = re.sub(r" *:\*(?= )", " *", re.sub(r" *:\*$| \*$", "", argument))
    has_more = argument.endswith((":*", " *"))
    if has_more and re.search(r"[&|;]$", meant):
        meant += " *"
    rule = rule._replace(pattern=meant, is_exact=not has_more)
    fix = f"write {quote('Bash(' + meant + (' *)' if has_more else ')'))}"
    if argument.endswith(" :*"):
        return rule._replace(flaw=Flaw("the space before `:*` becomes part of the command", fix))
    if ":* " in argument:
        return rule._replace(flaw=Flaw("`:*` is a wildcard only at the end", fix))
    if argument.endswith(":*") and "*" in meant:
        return rule._replace(flaw=Flaw("before `:*`, a `*` is no wildcard", fix))
    if "*" in argument.removesuffix(":*") and re.search(r"&&|\|\||;", argument):
        cause = "a line is split at `&&`, `||` and `;` before such a rule sees it"
        return rule._replace(flaw=Flaw(cause, "write a rule for each command"))
    return rule


def _host(rule: NativeRule, argument: str) -> NativeRule:
    host = re.sub(r"^(domain:)?(https?://)?|/.*", "", argument)
    if argument == f"domain:{host}":
        return rule._replace(pattern=host)
    flaw = Flaw("it takes only `domain:` and a host", f"write {quote(f'WebFetch(domain:{host})')}")
    return rule._replace(pattern=host, flaw=flaw)


def _path(rule: NativeRule, tool: str, path: str, source: Source, folder: Path) -> NativeRule:
    """`/x` starts from the project, or in any other file from that file's folder."""
    pattern, flaw, proper = path.removeprefix("./"), None, _TOOL_OF_PATHS[rule.does]
    if path.startswith("./") or (not rule.protects and re.fullmatch(r"[^/]+/\*\*", path)):
        pattern = f"/{pattern}"
    if re.fullmatch(r"[^/*~]+/\*\*", pattern):
        pattern = pattern.removesuffix("**")
    if path.startswith("/") and not path.startswith("//"):
        top = path.split("/")[1]
        if top in SYSTEM_FOLDERS and not (folder / top).exists():
            pattern = path = f"/{path}"
            cause = "a path with one `/` in front starts from the project"
            flaw = Flaw(cause, f"write {quote(f'{proper}({path})')}")
        elif source.config.scope != "project":
            pattern = f"/{source.config.file.parent}{path}"
    if tool != proper:
        flaw = Flaw(f"only `{proper}` rules take a path", f"write {quote(f'{proper}({path})')}")
    return rule._replace(pattern=pattern, flaw=flaw)


def kinds_lacking(subagent: Source) -> frozenset[str]:
    """The kinds of which a subagent's `tools` names no tool.

    None counts if a role would take more from it: servers' tools, skills or subagents of its own.
    """
    header = (front_matter(subagent.text) or "").replace("\r", "")
    name = re.search(r"(?m)^name:[ \t\"']*([^\n\"']*)", header)
    listed = re.search(r"(?m)^tools:(.*(?:\n[ \t-].*)*)", header)
    if not name or not listed or name[1].strip() != subagent.config.file.stem:
        return frozenset()
    tools = set(re.findall(r"[\w*]+", re.sub(r"\(.*?\)|#.*", "", listed[1])))
    if not tools or any(re.search(r"\*|^mcp__|^(Agent|Task|Skill|All)$", tool) for tool in tools):
        return frozenset()
    return frozenset(kind for kind, names in _TOOLS_OF_KIND.items() if names.isdisjoint(tools))
