"""manifest.json: which files make an artifact, and what they held when it was compiled."""

import hashlib
import os
import re
from collections.abc import Mapping
from typing import NamedTuple

import msgspec

from ..formats.json_file import parse_json
from ..formats.text import MAX_BYTES, decode
from ..model import ids
from ..model.findings import BadInput, Finding, Location
from ..model.surface import Files

MANIFEST = "manifest.json"
FORMAT_VERSION = 1
_FILE_NAME = re.compile(r"[a-z][a-z-]*\.(json|txt)")
_CONFLICT = re.compile(rb"^<{7}( |$)", re.MULTILINE)
_READ = os.O_RDONLY | getattr(os, "O_BINARY", 0)
_CHUNK = 1 << 16


class Manifest(NamedTuple):
    agent: str
    role: str
    runtime: str
    files: Mapping[str, str]

    def to_bytes(self) -> bytes:
        value = {"format_version": FORMAT_VERSION, **self._asdict()}
        return msgspec.json.format(msgspec.json.encode(value), indent=2) + b"\n"


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def digests(files: Files) -> dict[str, str]:
    return {name: digest(data) for name, data in sorted(files.items())}


def conflicted(data: bytes) -> bool:
    return bool(_CONFLICT.search(data))


def as_lf(data: bytes) -> bytes:
    if b"\r" not in data:
        return data
    return data.replace(b"\r\n", b"\n")


def read_artifact_file(path: str) -> bytes | None:
    """Reads a file with CRLF as LF, or None. It uses `os.read`, since `check` reads thousands."""
    try:
        descriptor = os.open(path, _READ)
    except (FileNotFoundError, NotADirectoryError):
        return None
    try:
        data = os.read(descriptor, _CHUNK)
        if len(data) == _CHUNK:
            data += os.read(descriptor, MAX_BYTES)
    except OSError as error:
        raise OSError(error.errno, error.strerror, path) from None
    finally:
        os.close(descriptor)
    if len(data) > MAX_BYTES:
        message = f"the file is larger than {MAX_BYTES >> 20} MiB"
        finding = Finding(rule=ids.LIMIT, message=message, at=Location(path), help="remove it")
        raise BadInput(finding)
    return as_lf(data)


def parse_manifest(data: bytes | None, file: str) -> Manifest | None:
    """Parses a manifest, or returns None if the file is not one.

    One from a later release is an error: rewriting it would lose what it means.
    """
    try:
        value = parse_json(decode(data or b"", file), file).data
    except BadInput:
        return None
    if not isinstance(value, dict):
        return None
    for key in ("agent", "role", "runtime"):
        if not isinstance(value.get(key), str):
            return None

    version = value.get("format_version")
    if type(version) is int and version > FORMAT_VERSION:
        raise BadInput(newer_format(version, file))
    if version != FORMAT_VERSION:
        return None

    files = value.get("files")
    if not isinstance(files, dict) or MANIFEST in files:
        return None
    for name, sha in files.items():
        if not _FILE_NAME.fullmatch(name) or not isinstance(sha, str):
            return None
    return Manifest(agent=value["agent"], role=value["role"], runtime=value["runtime"], files=files)


def newer_format(version: int, file: str) -> Finding:
    message = (
        f"the file has format version {version}, and this release reads up to {FORMAT_VERSION}"
    )
    at = Location(file=file, line=1)
    return Finding(rule=ids.FORMAT, message=message, at=at, help="upgrade amac")
