"""What the launcher would say of an office's cards and folder."""

from collections.abc import Iterator
from pathlib import Path

from ..load.built_in import fixed
from ..load.text import read_if_present, shown
from ..model.findings import Finding, Location, Severity
from ..model.roles import Agent
from ..model.words import listing, quote
from ..runtimes.oficina.card import Card, CardRefused, card_text, enabled_values, parse_card
from .card_edit import misreadings
from .layout import BODY_MARKER, Layout


def card_finding(agent: str, path: Path, refusal: CardRefused, verb: str = "refuse") -> Finding:
    message = f"the launcher would {verb} a card of {quote(agent)}: {refusal}"
    return Finding("card", message, Location(shown(path), refusal.line), refusal.help, agent=agent)


def missing_card(agent: str, path: Path, helper: bool = False) -> Finding:
    keys = "`description`, `model`, " + ("`thinking: low`, `enabled: true`" if helper else "`thinking`")
    help = f"create {shown(path)}, with {keys} and `tools` lines between two `---` lines"
    message = f"{quote(agent)} has no {'helper ' if helper else ''}card here"
    return Finding("card", message, Location(shown(path)), help, agent=agent)


def _problem(agent: Agent, rule: str, message: str, path: Path, help: str, severity: Severity = "error") -> Finding:
    return Finding(rule, f"{quote(agent.name)} {message}", Location(shown(path)), help, severity, agent.name)


def _read(agent: Agent, path: Path, findings: list[Finding]) -> tuple[Card, str] | None:
    data = read_if_present(path)
    if data is None:
        return None
    try:
        card = parse_card(card_text(data))
    except CardRefused as refusal:
        findings.append(card_finding(agent.name, path, refusal))
        return None
    findings += [card_finding(agent.name, path, each, "misread") for each in misreadings(data, card)]
    return card, card_text(data)


def office_findings(agent: Agent, body: Path, layout: Layout) -> list[Finding]:
    paths = layout.cards(agent)
    findings = [missing_card(agent.name, path) for path in paths if not path.is_file()]
    master, copy = (_read(agent, path, findings) for path in paths)
    if master and copy and (differing := master[0].tools ^ copy[0].tools):
        message = f"would not open: its two cards differ in {listing(differing)}"
        findings.append(_problem(agent, "card-copy", message, paths[1], "`amac apply` writes the same line in both"))
    if copy and enabled_values(copy[1]) not in ([], ["true"]):
        message = "would not open: its own card is not enabled"
        findings.append(_problem(agent, "card", message, paths[1], "write `enabled: true` once it is ready", "warning"))
    findings += _helper_cards(agent, layout)
    findings += _stray_cards(agent, body, layout)
    findings += _markers(agent, body)
    return findings


def _helper_cards(agent: Agent, layout: Layout) -> list[Finding]:
    findings: list[Finding] = []
    master, copy = layout.cards(agent, helper=True)
    own = _read(agent, copy, findings)
    if own is None:
        return findings
    card, text = own
    if (read_if_present(master) or b"").decode(errors="replace").replace("\r\n", "\n") != text:
        message = "would not open: its helper card is not the same as the leader's copy"
        findings.append(_problem(agent, "card-copy", message, copy, f"make it equal to {shown(master)}"))
    if enabled_values(text) != ["true"] or card.fields["thinking"] != "low":
        message = "would not open: a helper card must have `enabled: true` and `thinking: low`"
        findings.append(_problem(agent, "card", message, copy, "set both, in both copies"))
    return findings


def _is_disabled(path: Path) -> bool:
    try:
        return enabled_values(card_text(read_if_present(path) or b"")) == ["false"]
    except CardRefused:
        return False


def _stray_cards(agent: Agent, body: Path, layout: Layout) -> Iterator[Finding]:
    own = {*layout.cards(agent), *layout.cards(agent, helper=True)}
    for path in sorted(set((body / ".pi" / "agents").glob("*.md")) - own):
        if not _is_disabled(path):
            message = "would not open: every other `.md` among its cards must have `enabled: false`"
            yield _problem(agent, "card", message, path, "move the file out of `.pi/agents`, or disable it")


def _markers(agent: Agent, body: Path) -> Iterator[Finding]:
    marker = fixed("launcher")["body_marker"]
    if read_if_present(body / BODY_MARKER) != f"{marker}\n".encode():
        message, help = "lacks the marker that the launcher looks for", f"put `{marker}` and a newline in it"
        yield _problem(agent, "body", message, body / BODY_MARKER, help, "warning")
    prompt = body / ".pi" / "APPEND_SYSTEM.md"
    if b"office_agent" not in (read_if_present(prompt) or b""):
        message, help = "lacks the `office_agent` tag that the launcher looks for", "add the office's own tag"
        yield _problem(agent, "body", message, prompt, help, "warning")


def spawnable_cards(agent: Agent, body: Path, layout: Layout) -> Iterator[Finding]:
    """Outside an office, `subagent` can spawn any card. The proof covers the team's."""
    members = {agent.name, *(layout.team.members if layout.team else ())}
    known = members | {f"mini-{name}" for name in members}
    for folder in (body / ".pi" / "agents", layout.agent_dir(body) / "agents"):
        for path in sorted(folder.glob("*.md")):
            if path.stem not in known and not _is_disabled(path):
                message = "can spawn this card, which is no team member's and which the proof does not cover"
                yield _problem(agent, "helper-card", message, path, "disable it, or take `subagent` away", "warning")
