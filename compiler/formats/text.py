"""Bytes to text, with the limits and messages that every input shares."""

import os
from collections.abc import Callable
from pathlib import Path

from ..model import ids
from ..model.findings import BadInput, Finding, Location

MAX_BYTES = 8 * 1024 * 1024
MAX_DEPTH = 64
BOM = b"\xef\xbb\xbf"

Reader = Callable[[Path], bytes]


def shown(path: str | os.PathLike[str]) -> str:
    """A path as messages give it: relative where it lies below the working folder."""
    absolute = os.path.abspath(path)
    here = os.path.join(os.getcwd(), "")
    if here == os.sep:
        return absolute
    return absolute.removeprefix(here)


def read_bytes(path: Path, limit: int = MAX_BYTES) -> bytes:
    with open(path, "rb") as stream:
        data = stream.read(limit + 1)
    if len(data) > limit:
        message = f"the file is larger than the limit of {limit >> 20} MiB"
        help = "check that this is the right file"
        at = Location(shown(path))
        raise BadInput(Finding(rule=ids.LIMIT, message=message, at=at, help=help))
    return data


def read_if_present(path: Path, limit: int = MAX_BYTES) -> bytes | None:
    try:
        return read_bytes(path, limit)
    except (FileNotFoundError, NotADirectoryError):
        return None


def decode(data: bytes, file: str) -> str:
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise BadInput(not_utf8(Location(file=file, line=line))) from None


def location_of(offset: int, text: str, file: str, width: int = 1) -> Location:
    line_start = text.rfind("\n", 0, offset) + 1
    line_end = text.find("\n", offset)
    if line_end < 0:
        line_end = len(text)
    return Location(
        file=file,
        line=text.count("\n", 0, offset) + 1,
        column=offset - line_start + 1,
        width=width,
        source=text[line_start:line_end].rstrip("\r"),
    )


def not_utf8(at: Location) -> Finding:
    message = "the file is not UTF-8 text"
    return Finding(rule=ids.SYNTAX, message=message, at=at, help="save it as UTF-8")


def too_deep(at: Location) -> Finding:
    message = f"nesting is deeper than {MAX_DEPTH} levels"
    return Finding(rule=ids.LIMIT, message=message, at=at, help="flatten it")


def saved_like(old: bytes, new: bytes) -> bytes:
    """`new`, which has LF and no BOM, with the line endings and the BOM of `old`."""
    if b"\r\n" in old:
        new = new.replace(b"\n", b"\r\n")
    if old.startswith(BOM):
        new = BOM + new
    return new
