"""Puts a command line into sandbox-runtime (`srt`), with settings made from the agent's rules."""

import hashlib
import json
import os
import re
import shlex
import shutil
import sys
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from ...artifacts.private import STATE, private_folder
from ...enforce.answer import Unclear
from ...enforce.files import Pattern, is_inside
from ...enforce.guard_file import Rules
from ...model.limits import is_on_host
from .installed import InstalledRules

INSTALL = "`npm install -g @anthropic-ai/sandbox-runtime`; on Linux it needs bubblewrap, socat and ripgrep"
# srt takes no other names. A host that is left out is closed to programs.
_SRT_HOST = re.compile(r"(localhost|(\*\.)?[^*.:]+(\.[^*.:]+)+|\[.*\])(:[0-9]+)?")
_KEPT_BY_SRT = """
    .bash_profile .bashrc .claude/agents .claude/commands .gitconfig .gitmodules .idea .mcp.json
    .profile .ripgreprc .vscode .zprofile .zshrc
"""


def find_srt(pi: str) -> str | None:
    """Looks beside a team's own Pi, and then on `PATH`."""
    folders = filter(os.path.isabs, [os.path.dirname(pi), *os.get_exec_path()])
    return shutil.which("srt", path=os.pathsep.join(folders))


def sandboxed(
    line: str, every_rules: Sequence[Rules], caches: Iterable[str], installed: InstalledRules
) -> str:
    """The line that runs this one in the sandbox. Raises Unclear if there is none."""
    body, machine = installed.body, installed.machine
    srt = find_srt(machine.pi)
    if srt is None:
        raise Unclear(f"commands run in a sandbox, which the user must install: {INSTALL}")
    private_folder(Path(body, STATE))
    temporary = _private_temporary_folder(body)
    path = list(filter(os.path.isabs, os.get_exec_path()))
    home = os.path.realpath(os.path.expanduser("~"))
    places = _Places({".": body, "~": home, "/": "/", "<project>": machine.project})
    hidden, read_only = _patterns(every_rules, "hidden"), _patterns(every_rules, "read_only")
    unreadable = list(places.existing(hidden))
    not_to_create = [*places.named(hidden + read_only), *path, *_kept_by_srt(body)]
    unwritable = [
        *unreadable,
        *not_to_create,
        *places.existing(read_only + _patterns(every_rules, "own")),
        *_installations([srt, shutil.which(machine.pi)]),
    ]
    writable = [*places.writable(every_rules), temporary]
    writable += [os.path.join(body, os.path.expanduser(each)) for each in caches]
    settings = {
        "network": {"allowedDomains": _hosts(every_rules), "deniedDomains": []},
        "filesystem": {
            "denyRead": _literally(unreadable),
            "allowWrite": _literally(writable),
            "denyWrite": _literally(unwritable),
        },
    }
    unset = [word for name in machine.key_variables for word in ("-u", name)]
    words = ["env", *unset, f"CLAUDE_CODE_TMPDIR={temporary}"]
    words += _with_placeholders(not_to_create, writable, body)
    words += [srt, "--settings", _saved(settings, body), "-c", line]
    return f"PATH={shlex.quote(os.pathsep.join(path))} {shlex.join(words)}"


def _kept_by_srt(body: str) -> list[str]:
    """What srt makes read-only unasked, in the folder in which it starts."""
    names = _KEPT_BY_SRT.split()
    if Path(body, ".git").is_dir():
        names.append(".git/hooks")
    return [os.path.join(body, name) for name in names]


def _with_placeholders(paths: Iterable[str], writable: Sequence[str], body: str) -> list[str]:
    """The words to put before a command, so that it can create none of these paths."""
    folders = list(map(os.path.realpath, writable))
    exposed = [
        path
        for path in map(os.path.realpath, paths)
        if any(is_inside(path, folder) for folder in folders)
    ]
    if not exposed:
        return []
    script = str(Path(__file__).with_name("placeholders.py"))
    list_file = os.path.join(body, STATE, "sandbox", "placeholders")
    return [sys.executable, "-I", "-S", script, list_file, *exposed, "--"]


def _installations(programs: Iterable[str | None]) -> Iterator[str]:
    """The folders of amac and of these npm programs, all of which run outside the sandbox."""
    yield from (sys.prefix, str(Path(__file__).parents[2]))
    for program in filter(None, programs):
        yield "".join(os.path.realpath(program).partition("/node_modules/")[:2])


def _patterns(every_rules: Sequence[Any], key: str) -> list[Pattern]:
    return [pattern for rules in every_rules for pattern in rules.get("files", {}).get(key, [])]


def _literally(paths: Iterable[str]) -> list[dict[str, Any]]:
    """srt would take a `*` or `[` in a name for a wildcard."""
    return [{"path": path, "literal": True} for path in sorted(set(map(os.path.realpath, paths)))]


class _Places:
    """Turns patterns into the paths that they match now, since a sandbox binds only paths."""

    def __init__(self, roots: Mapping[str, str]) -> None:
        self._roots = roots

    def _root(self, pattern: Pattern) -> str:
        start, _, rest = pattern["root"].partition("/")
        return os.path.normpath(os.path.join(self._roots[start or "/"], rest))

    def named(self, patterns: Iterable[Pattern]) -> Iterator[str]:
        """The one path of each pattern that has only one, whether or not it exists."""
        for pattern in patterns:
            if not pattern["regex"] or ("literal" in pattern and _is_anchored(pattern)):
                yield os.path.join(self._root(pattern), pattern.get("literal", ""))

    def existing(self, patterns: Sequence[Pattern]) -> Iterator[str]:
        yield from filter(os.path.exists, self.named(patterns))
        searches: dict[tuple[str, str], list[str]] = {}
        for pattern in patterns:
            if not any(self.named([pattern])):
                where = (self._root(pattern), _fixed_start(pattern))
                searches.setdefault(where, []).append(pattern["regex"])
        for (root, start), regexes in searches.items():
            yield from filter(os.path.exists, _matches(root, start, regexes))

    def writable(self, every_rules: Sequence[Rules]) -> list[str]:
        """With no `files.write`, the body. With several, the places that all of them have."""
        lists = [each for rules in every_rules for each in rules.get("files", {}).get("write", [])]
        if not lists:
            return [self._roots["."]]
        found = [list(self.existing(patterns)) for patterns in lists]
        # As for the guard, a link does not make what it leads to writable.
        places = [os.path.normpath(place) for each in found for place in each]
        allowed = [place for place in places if os.path.realpath(place) == place]
        for folders in found:
            allowed = [
                each for each in allowed if any(is_inside(each, one.rstrip("/")) for one in folders)
            ]
        return [*allowed, *filter(os.path.isdir, [os.path.join(self._roots["."], ".git")])]


def _is_anchored(pattern: Pattern) -> bool:
    return "/" in pattern["text"].rstrip("/")


def _fixed_start(pattern: Pattern) -> str:
    """The folder, from the pattern's root, that holds all that it can match."""
    if not _is_anchored(pattern):
        return ""
    line = pattern["text"].removeprefix(pattern["root"] + "/").lstrip("/")
    return re.sub(r"[^/]*[*?[\\].*", "", line)


def _matches(root: str, start: str, regexes: Iterable[str]) -> Iterator[str]:
    """Each file or folder that matches, and nothing inside such a folder."""
    compiled = [re.compile(regex, re.DOTALL) for regex in regexes]
    for folder, folders, files in os.walk(os.path.join(root, start)):
        inner = os.path.join(folder, "")[len(root.rstrip("/")) + 1 :]
        for name in [*files, *(f"{each}/" for each in folders)]:
            is_match = any(each.search(inner + name) for each in compiled)
            if is_match:
                yield os.path.join(folder, name.rstrip("/"))
            if name.endswith("/") and (is_match or name == ".git/"):
                folders.remove(name[:-1])


def _hosts(every_rules: Sequence[Rules]) -> list[str]:
    """The hosts that every list has. srt has no open network, so with no `web` there is none."""
    lists = [hosts for rules in every_rules for hosts in rules.get("web", [])]
    allowed = set()
    for host in {host for hosts in lists for host in hosts}:
        has_port = ":" in host.rpartition("]")[2]
        for each in [host] if has_port else [f"{host}:80", f"{host}:443"]:
            if all(any(is_on_host(each, one) for one in hosts) for hosts in lists):
                allowed.add(each.removesuffix(":*"))
    return sorted(filter(_SRT_HOST.fullmatch, allowed))


def _private_temporary_folder(body: str) -> str:
    name = f"amac-{os.getuid()}-{hashlib.sha256(os.fsencode(body)).hexdigest()[:8]}"
    folder = os.path.join(os.path.realpath(tempfile.gettempdir()), name)
    os.makedirs(folder, mode=0o700, exist_ok=True)
    if os.path.islink(folder) or os.stat(folder).st_uid != os.getuid():
        raise Unclear(f"the sandbox's temporary folder, `{folder}`, is not this user's own")
    return folder


def _saved(settings: Mapping[str, Any], body: str) -> str:
    """Writes the settings where no program in the sandbox can change them."""
    data = json.dumps(settings).encode()
    folder = os.path.join(body, STATE, "sandbox")
    path = os.path.join(folder, f"{hashlib.sha256(data).hexdigest()[:16]}.json")
    os.makedirs(folder, mode=0o700, exist_ok=True)
    with tempfile.NamedTemporaryFile(dir=folder, delete=False) as new:
        new.write(data)
    os.replace(new.name, path)
    return path
