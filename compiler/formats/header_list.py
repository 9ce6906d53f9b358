"""The list of denied tools in the header of a subagent's Markdown file, as a config of one key."""

import re

KEY = "disallowedTools"
_HEADER = re.compile(r"---[ \t]*\n(.*?)^---[ \t]*$", re.DOTALL | re.MULTILINE)
_FIELD = re.compile(rf"^{KEY}[ \t]*:(.*\n(?:(?:[ \t]*\n)*[ \t-].*\n)*)", re.MULTILINE)
_COMMENT_OR_MARK = re.compile(r"(?m)(^|\s)#.*|^\s*- |\A\s*[>|][+-]?$")
# A name, and maybe a pattern in brackets, which can have blanks and commas.
_TOOL = re.compile(r"""[^\s,()\[\]"']+(?:\([^)]*\))?""")


def parse_header_list(text: str) -> dict[str, list[str]]:
    header = _HEADER.match(text.replace("\r\n", "\n"))
    found = _FIELD.search(header[1]) if header else None
    return {KEY: _TOOL.findall(_COMMENT_OR_MARK.sub(" ", found[1]))} if found else {}


def with_header_list(text: str, tools: list[str] | None) -> str | None:
    """The text with that one field changed or taken out. None if it has no header."""
    header = _HEADER.match(text)
    if header is None:
        return None
    line = ", ".join(tools or [])
    if re.search(r": | #|^\W", line):
        line = "'" + line.replace("'", "''") + "'"
    found = _FIELD.search(text, *header.span(1))
    start, end = found.span() if found else (header.end(1), header.end(1))
    return text[:start] + ("" if tools is None else f"{KEY}: {line}".rstrip() + "\n") + text[end:]
