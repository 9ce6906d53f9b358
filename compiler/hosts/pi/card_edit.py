"""The `tools:` line of a card. Three parsers read it, and agree only on one unquoted line."""

from collections.abc import Iterator
from pathlib import Path

from ...formats.header import fences, split_lines, tools_spans
from ...formats.text import shown
from ...model import ids
from ...model.findings import Finding, Location
from ...model.words import quote
from .card import Card, CardRefused, card_text, header, parse_card


def with_tools(data: bytes, tools: str, for_launcher: bool) -> bytes:
    """The card with that line and every other byte as it was. Raises if it would be misread."""
    header(card_text(data))
    lines = split_lines(data.decode())
    if len(fences(lines)) < 2:
        raise CardRefused(
            "frontmatter", "its header is not closed", "put `---` on a line of its own"
        )
    spans = list(tools_spans(lines))
    if spans:
        start = spans[0].start
        neighbour = lines[start]
    else:
        start = fences(lines)[1]
        neighbour = lines[start - 1]
    for span in reversed(spans):
        del lines[span.start : span.stop]
    ending = neighbour[len(neighbour.rstrip("\r\n")) :]
    lines.insert(start, f"tools: {tools or 'none'}{ending}")
    result = "".join(lines).encode()
    if for_launcher:
        for misreading in misreadings(result, parse_card(card_text(result))):
            raise misreading
    return result


def misreadings(data: bytes, card: Card) -> Iterator[CardRefused]:
    """Ways in which the launcher accepts a card, and takes other tools from it than were meant."""
    lines = split_lines(data.decode())
    spans = list(tools_spans(lines))
    line = card.lines["tools"]
    one_line = "keep one unindented `tools:` line, with every tool on it"
    if not any(span.start + 1 == line for span in spans):
        cause = "it takes this nested `tools:` for the card's own"
        yield CardRefused("nested", cause, "rename or remove that key", line)
    elif len(spans) > 1:
        cause = "of several `tools:` lines it takes the last, and others the first"
        yield CardRefused("repeated", cause, one_line, line)
    elif len(spans[0]) > 1:
        cause = "it reads only the first line of `tools`, and loses the rest"
        yield CardRefused("wrapped", cause, one_line, line)
    elif "---" in lines[line - 1]:
        yield CardRefused("cut", "`---` in the `tools` line ends its header", one_line, line)
    elif card.tools == {"none"}:
        cause = "it takes `none` for a tool's name, and adds its own twenty"
        yield CardRefused("none", cause, "list the tools", line)


def card_finding(agent: str, path: Path, refusal: CardRefused, verb: str = "refuse") -> Finding:
    message = f"the launcher would {verb} a card of {quote(agent)}: {refusal}"
    return Finding(
        rule=ids.CARD,
        message=message,
        at=Location(shown(path), refusal.line),
        help=refusal.help,
        agent=agent,
    )


def missing_card(agent: str, path: Path, helper: bool = False) -> Finding:
    if helper:
        kind, keys = "helper card", "`description`, `model`, `thinking: low`, `enabled: true`"
    else:
        kind, keys = "card", "`description`, `model`, `thinking`"
    help = f"create {shown(path)}, with {keys} and `tools` lines between two `---` lines"
    return Finding(
        rule=ids.CARD, message=f"has no {kind} here", at=Location(shown(path)), help=help
    ).about(agent)
