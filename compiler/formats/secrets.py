"""Tells a secret that is written out from one that is named.

Catalogs and artifacts are checked in, so they may only name one.
"""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ..model import ids
from ..model.findings import Finding, Location
from ..model.server import VARIABLE, Server
from .document import Step

_WORDS = (
    r"key|apikey|token|secret|password|passwd|pass|pwd|pat|auth|authorization|credentials?|cookie"
)
_SECRET_NAME = re.compile(
    rf"(?i)(^|[_.-])({_WORDS})$|(token|secret|password|apikey)$|(^|_)(secret|token)_"
)
_HARMLESS_NAME = re.compile(r"(?i)[_-](file|path|dir|url|env|limit|budget|type|mode|id)$")
_HARMLESS_VALUES = ("", "true", "false", "none", "0", "1")
KEY_SHAPE = re.compile(
    r"\b(gh[pousr]_|github_pat_|glpat-|sk-|sk_live_|xox[abp]-|AKIA|eyJ)[A-Za-z0-9_-]{12,}"
)
_KNOWN_SHAPE = re.compile(KEY_SHAPE.pattern + r"|(?i:\bbearer +)[^\s$]{4}|://[^/@:\s]*:[^/@\s]+@")
_ASSIGNMENT = re.compile(r"(?<![\w.-])([\w.-]{1,64})(?:=|: *)(?=([^\s&]{1,64}))")
_SCHEME = re.compile(r"(?i)^(bearer|basic|token)\b")
_LONG_WORD = re.compile(r"[A-Za-z0-9]{20,}|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_PINNED_VERSION = re.compile(r"(@sha256:|@|#)[0-9a-f]{40,64}\b")


def _written_out(text: str) -> str:
    """What remains once the variables are gone. A default is written out like anything else."""
    return VARIABLE.sub(lambda match: match[2] or "", text).strip()


def looks_like_a_key(name: str) -> bool:
    """Whether a variable, header or flag of that name would hold a secret."""
    return bool(_SECRET_NAME.search(name)) and not _HARMLESS_NAME.search(name)


def _secret_value(name: str, value: str) -> bool:
    if not looks_like_a_key(name):
        return False
    rest = _SCHEME.sub("", value).strip()
    return rest.lower() not in _HARMLESS_VALUES


def has_secret(text: str, name: str = "") -> bool:
    literal = _written_out(text)
    if _KNOWN_SHAPE.search(literal) or _secret_value(name, literal):
        return True
    return any(_secret_value(*match.groups()) for match in _ASSIGNMENT.finditer(literal))


def looks_random(text: str) -> bool:
    """Whether it has a long word of letters and digits. That is too weak a sign to refuse a file."""
    if os.path.exists(text):
        return False
    for word in _LONG_WORD.findall(_PINNED_VERSION.sub("", _written_out(text))):
        if 3 <= sum(map(str.isdigit, word)) < len(word):
            return True
    return False


def literal_secrets(server: Server) -> Iterator[tuple[Step, ...]]:
    """The path of each setting that holds one."""
    for key in ("command", "url"):
        if has_secret(server.get(key, "")):
            yield (key,)
    for key in ("env", "headers"):
        for name, value in server.get(key, {}).items():
            if has_secret(value, name):
                yield (key, name)
    # The flag just before, if it still waits for its value.
    flag = ""
    for index, arg in enumerate(server.get("args", ())):
        is_flag = arg.startswith("-")
        if is_flag:
            flag = ""
        if has_secret(arg, flag):
            yield ("args", index)
        if is_flag and "=" not in arg:
            flag = arg
        else:
            flag = ""


def without_sources(findings: Sequence[Finding]) -> list[Finding]:
    """Keeps a line that seems to hold a secret out of the messages about other faults on it."""
    secret_lines = {finding.line for finding in findings if finding.rule == ids.LITERAL_SECRET}

    def hidden(at: Location) -> Location:
        if at.line in secret_lines or has_secret(at.source or ""):
            return at._replace(source=None)
        return at

    result = []
    for finding in findings:
        if finding.at:
            finding = replace(finding, at=hidden(finding.at))
        related = tuple((label, hidden(at)) for label, at in finding.related)
        result.append(replace(finding, related=related))
    return result
