"""A marked block in a user's Markdown file. The rest of the file is theirs, and stays."""

import re

from ..model import ids
from ..model.findings import BadInput, Finding, Location
from .text import BOM

BEGIN, END = b"<!-- amac -->", b"<!-- /amac -->"
_BLOCK = re.compile(rb"(\r?\n)?%s\r?\n(.*?)\r?\n%s(\r?\n)?" % (BEGIN, END), re.DOTALL)


def block_in(data: bytes) -> bytes:
    found = _BLOCK.search(data)
    return found[2].replace(b"\r\n", b"\n") if found else b""


def with_block(data: bytes, text: str, file: str) -> bytes:
    """The file with this text in amac's block. An empty text takes the block out."""
    found = _BLOCK.search(data)
    marks = data.count(BEGIN) + data.count(END)
    if marks != (2 if found else 0):
        message = "the two marks around amac's block are not both there, once and in order"
        help = "remove the marks and what amac wrote between them, then apply again"
        raise BadInput(Finding(rule=ids.EDITED, message=message, at=Location(file), help=help))
    newline = b"\r\n" if b"\r\n" in data else b"\n"
    content = text.encode().replace(b"\n", newline)
    if found and text:
        return data[: found.start(2)] + content + data[found.end(2) :]
    if found:
        before, after = data[: found.start()], data[found.end() :]
        if after and before.removeprefix(BOM) and not before.endswith(b"\n"):
            before += newline
        return before + after
    if not text:
        return data
    gap = newline if data.removeprefix(BOM) else b""
    return data + gap + newline.join([BEGIN, content, END, b""])
