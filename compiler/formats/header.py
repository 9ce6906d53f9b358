"""The `tools:` key in the header of a Markdown file, however its author wrote the value."""

import re
from collections.abc import Iterator

_TOOLS_KEY = re.compile(r"tools[ \t]*:")
_OTHER_KEY = re.compile(r"[^\s,#-][^:]*:")


def split_lines(text: str) -> list[str]:
    """Each line with its own ending."""
    return re.findall(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+", text)


def fences(lines: list[str]) -> list[int]:
    return [index for index, line in enumerate(lines) if line.lstrip("\ufeff").rstrip() == "---"]


def tools_spans(lines: list[str]) -> Iterator[range]:
    """Each unindented `tools:` of the header, with the lines that continue its value."""
    found = fences(lines)
    if len(found) < 2:
        return
    opening, closing = found[:2]
    for start in range(opening, closing):
        if not _TOOLS_KEY.match(lines[start]):
            continue
        end = start + 1
        for index in range(end, closing):
            if _OTHER_KEY.match(lines[index]):
                break
            if lines[index].strip() and not lines[index].lstrip().startswith("#"):
                end = index + 1
        yield range(start, end)


def tools_lines(data: bytes) -> bytes:
    lines = split_lines(data.decode(errors="replace"))
    kept = []
    for span in tools_spans(lines):
        kept += [lines[index].rstrip() for index in span]
    return "\n".join(kept).encode()
