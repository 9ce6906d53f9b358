"""The `tools:` line of a card. Three different parsers read it, and agree only on one unquoted line."""

import re
from collections.abc import Iterator

from ..load.built_in import fixed
from ..runtimes.oficina.card import Card, CardRefused, card_text, header, parse_card

_KEY = re.compile(r"tools[ \t]*:")
_OTHER_KEY = re.compile(r"[^\s,#-][^:]*:")
_NAME = re.compile(r"[\w*][\w*-]*")


def _spans(lines: list[str]) -> Iterator[range]:
    """Each unindented `tools:` of the header, with the lines that continue its value."""
    fences = [index for index, line in enumerate(lines) if line.lstrip("\ufeff").rstrip() == "---"]
    if len(fences) < 2:
        return
    for start in (index for index in range(fences[0], fences[1]) if _KEY.match(lines[index])):
        end = start + 1
        for index in range(end, fences[1]):
            if _OTHER_KEY.match(lines[index]):
                break
            if lines[index].strip() and not lines[index].lstrip().startswith("#"):
                end = index + 1
        yield range(start, end)


def _lines(text: str) -> list[str]:
    return re.findall(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+", text)


def intended_tools(data: bytes) -> frozenset[str] | None:
    """The tools that the author of a card meant, however they wrote the list; None if there is no `tools` key."""
    lines = _lines(data.decode(errors="replace"))
    span = next(_spans(lines), None)
    if span is None:
        return None
    value = " ".join(lines[index].partition("#")[0] for index in span).partition(":")[2]
    return frozenset(_NAME.findall(value)) - {"none"}


def helper_tools(data: bytes) -> frozenset[str]:
    """A helper's card is read by pi-subagents, which gives one with no `tools` key Pi's built-in tools."""
    tools = intended_tools(data)
    return frozenset(fixed("pi")["built_in"]) - {"powershell"} if tools is None else tools


def tools_lines(data: bytes) -> bytes:
    lines = _lines(data.decode(errors="replace"))
    return "\n".join(lines[index].rstrip() for span in _spans(lines) for index in span).encode()


def with_tools(data: bytes, tools: str, for_launcher: bool) -> bytes:
    """The card with that `tools:` line and every other byte as it was. Raises if the result would be misread."""
    header(card_text(data))
    lines = _lines(data.decode())
    fences = [index for index, line in enumerate(lines) if line.rstrip() == "---"]
    if len(fences) < 2:
        raise CardRefused("frontmatter", "its header is not closed", "put `---` on a line of its own")
    spans = list(_spans(lines))
    start = spans[0].start if spans else fences[1]
    model = lines[start if spans else start - 1]
    for span in reversed(spans):
        del lines[span.start : span.stop]
    ending = model[len(model.rstrip("\r\n")) :]
    lines.insert(start, f"tools: {tools or 'none'}{ending}")
    result = "".join(lines).encode()
    if for_launcher:
        card = parse_card(card_text(result))
        if misread := next(misreadings(result, card), None):
            raise misread
    return result


def misreadings(data: bytes, card: Card) -> Iterator[CardRefused]:
    """Ways in which the launcher accepts a card and takes other tools from it than its author meant."""
    lines = _lines(data.decode())
    spans = list(_spans(lines))
    line = card.lines["tools"]
    one_line = "keep one unindented `tools:` line, with every tool on it"
    if not any(span.start + 1 == line for span in spans):
        cause = "it takes this nested `tools:` for the card's own"
        yield CardRefused("nested", cause, "rename or remove that key", line)
    elif len(spans) > 1:
        yield CardRefused(
            "repeated", "of several `tools:` lines it takes the last, and others the first", one_line, line
        )
    elif len(spans[0]) > 1:
        yield CardRefused("wrapped", "it reads only the first line of `tools`, and loses the rest", one_line, line)
    elif "---" in lines[line - 1]:
        yield CardRefused("cut", "`---` in the `tools` line ends its header", one_line, line)
    elif card.tools == {"none"}:
        yield CardRefused("none", "it takes `none` for a tool's name, and adds its own twenty", "list the tools", line)
