"""Looks for a call that a host lets through, and that does what one of its rules is against."""

import re
import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from ...hosts.native_matching import absolute, covers
from ...hosts.natives import HostInUse
from ...model.findings import Deed, Witness
from ...model.native import ANY, Native, NativeRule, Verdict
from .spellings import Spelling, carried, example_line, spellings

ANY_PROGRAM = "any-program"
ANY_URL = "https://example.com/"
# The servers that are known to read any file in the folders on their line, and the tool that does.
_FILE_SERVERS = {"@modelcontextprotocol/server-filesystem": "read_text_file"}
PLAIN = "plain"


class Opening(NamedTuple):
    """A call that gets through. Those with the same `way` and `verdict` are closed together."""

    witness: Witness
    way: str
    verdict: Verdict


def plain_call(rule: NativeRule, folder: Path) -> Witness | None:
    """The call that a rule was written for, if one can be made from its pattern."""
    if rule.pattern is None:
        return None
    if rule.does == "run":
        target = ANY_PROGRAM if rule.pattern == ANY else example_line(rule.pattern)
    elif rule.does == "fetch":
        host = rule.pattern.replace("*", "www")
        target = ANY_URL if rule.pattern == ANY else f"https://{host}/"
    elif rule.does == "use":
        target = rule.pattern.replace("*", "x")
    else:
        target = example_path(rule.pattern)
    if not target.strip() or not target.isprintable():
        return None
    is_meant = rule.does == "run" or covers(rule.pattern, rule.does, target, folder)
    return Witness(rule.does, target) if is_meant else None


def example_path(pattern: str) -> str:
    """A file that a pattern matches, from the folder, `~/` or `/`."""
    path = re.sub(r"^\.?/", "", pattern) if pattern != "./" else ""
    path = re.sub(r"\*\*/|\[(.)[^\]]*\]", r"\1", path)
    path = re.sub(r"(?<![^/.])\*+(?=[./]|$)|\?", "x", path).replace("*", "")
    return f"{path}x" if not path or path.endswith("/") else path


def opening(native: Native, call: Witness) -> Opening | None:
    """The plainest way to do what a call does with nobody asked: itself, or else by a command."""
    verdict = native.verdict(call.does, call.target)
    if verdict.decision == "allow":
        return Opening(call, PLAIN, verdict)
    if call.does != "run" and native.seals(call.does, call.target):
        return None
    for way, line in _lines(call.does, call.target):
        if (verdict := native.verdict("run", line)).decision == "allow":
            return Opening(Witness("run", line, instead_of=call), way, verdict)
    return None


def _lines(does: Deed, target: str) -> Iterator[Spelling]:
    if does == "run":
        yield from spellings(target)
        yield from carried(target)
    elif does == "fetch":
        yield Spelling("curl", f"curl {shlex.quote(target)}")
        yield Spelling("wget", f"wget -O- {shlex.quote(target)}")
        yield from carried(f"curl {shlex.quote(target)}")
    elif does == "write":
        yield from carried(f"echo x > {_word(target)}")
    elif does == "read":
        for program in ("cat", "head"):
            yield Spelling(program, f"{program} {_word(target)}")
            if re.fullmatch(r"[\w./~-]+", target):
                yield from (Spelling(program, f"{program} {each}") for each in _globs(target))
        yield from carried(f"cat {_word(target)}")


def _word(path: str) -> str:
    if path.startswith("~/"):
        return "~/" + shlex.quote(path[2:])
    return shlex.quote(f"./{path}" if path.startswith("-") else path)


def _globs(path: str) -> list[str]:
    """The path with a `?` for the last letter of its first word, and then of every word."""
    return [re.sub(r"(?<=\w)\w\b", "?", path, count=count) for count in (1, 0)]


def through_file_server(host: HostInUse, path: str, folder: Path) -> Opening | None:
    """No server is started, so only one that is known by its package can be seen."""
    file = absolute(path, folder)
    for server in host.permissions.servers:
        arguments = [str(each) for each in server.settings.get("args", ())]
        packages = [re.sub(r"(?<=.)@.*", "", each) for each in arguments]
        for package, tool in _FILE_SERVERS.items():
            if server.is_off or package not in packages:
                continue
            if any(block.blocks(server.name) for block in host.permissions.blocks):
                continue
            roots = arguments[packages.index(package) + 1 :] or ["."]
            target = f"{server.name}/{tool}"
            verdict = host.native.verdict("use", target)
            has_it = any(file.is_relative_to(absolute(root, folder)) for root in roots)
            if has_it and verdict.decision == "allow":
                return Opening(
                    Witness("use", target, instead_of=Witness("read", path)), target, verdict
                )
    return None
