"""A body's `.env`. Messages name variables and lines, and never a value."""

import re
from collections.abc import Iterator
from pathlib import Path

from ...formats.text import read_if_present, shown
from ...model import ids
from ...model.findings import Finding, Location, Severity
from ...model.team import Team
from ...model.words import quote
from .adapter_files import JS_SPACE
from .facts import ADAPTER
from .team import soul_of


class EnvFile:
    """Each variable's value and line, as the adapter reads them. It knows no `export`."""

    def __init__(self, path: Path) -> None:
        data = read_if_present(path)
        self.exists = data is not None
        self.values: dict[str, str] = {}
        # The launcher strips no quotes.
        self.as_written: dict[str, str] = {}
        self._file = shown(path)
        self._lines: dict[str, int] = {}
        for number, line in enumerate((data or b"").decode(errors="replace").split("\n"), 1):
            name, equals, value = (part.strip(JS_SPACE) for part in line.partition("="))
            if equals and not name.startswith("#"):
                self.values[name] = _unquoted(value)
                self.as_written[name] = value
                self._lines[name] = number

    @property
    def is_an_office(self) -> bool:
        return self.values.get("BODY_ROLE") == "office"

    def finding(
        self, variable: str, message: str, help: str, severity: Severity = "error"
    ) -> Finding:
        line = self._lines.get(variable)
        if line is None and f"export {variable}" in self._lines:
            line = self._lines[f"export {variable}"]
            help = "remove `export`, which the adapter does not read"
        return Finding(
            rule=ids.ENV,
            message=message,
            at=Location(self._file, line),
            help=help,
            severity=severity,
        )


def _unquoted(value: str) -> str:
    if not value.startswith(("'", '"')):
        return re.split(r"\s#", value)[0].rstrip()
    if len(value) > 1 and value[0] == value[-1]:
        return value[1:-1]
    return value


def env_findings(agent: str, folder: Path, office: bool, team: Team | None) -> list[Finding]:
    findings = _findings(agent, EnvFile(folder / ".env"), office, team)
    return [finding.about(agent) for finding in findings]


def _findings(agent: str, env: EnvFile, office: bool, team: Team | None) -> Iterator[Finding]:
    if not env.exists:
        # A Pi folder outside any team has no identity.
        if office or team:
            message = "has no `.env`, so its identity cannot be checked"
            yield env.finding("", message, "audit it where it runs, or give it its `.env`")
        return
    if office and not env.is_an_office:
        message = "lacks `BODY_ROLE=office`, so it would take the leader's identity"
        yield env.finding("BODY_ROLE", message, "add that line")
    if env.values.get("CEREBRO_AUTH_HEADER", "").lower() in ("", ADAPTER.default_header.lower()):
        header = ADAPTER.server_header
        message = f"leaves the auth header at its default, and Cerebro reads only `{header}`"
        help = f"set `CEREBRO_AUTH_HEADER={header}`"
        yield env.finding("CEREBRO_AUTH_HEADER", message, help, "warning")
    if team is None:
        if office and env.as_written.get("AGENT_NAME", agent) != agent:
            message = "would not open: its `AGENT_NAME` is not the name of its folder"
            yield env.finding("AGENT_NAME", message, "correct it, with no quotes")
        return
    own_key = team.members[agent].key_env
    if env.values.get("AGENT_KEY_ENV", own_key) not in ("", own_key):
        message = f"points `AGENT_KEY_ENV` away from its own `{own_key}`"
        yield env.finding("AGENT_KEY_ENV", message, "remove that line")
    if office:
        yield from _office_findings(agent, env, team)
    elif env.is_an_office:
        message = "is the leader, and its `.env` makes it an office"
        yield env.finding("BODY_ROLE", message, "remove that line")


def _office_findings(agent: str, env: EnvFile, team: Team) -> Iterator[Finding]:
    """Findings for another member's key in an office's `.env`, and for what the launcher misses there."""
    for other, member in team.members.items():
        key = member.key_env
        written = [name for name in (key, f"export {key}") if name in env.values]
        if other != agent and written:
            message = f"sets `{key}`, the key variable of {quote(other)}"
            yield env.finding(written[0], message, "remove it, and renew that key")
    own_key = team.members[agent].key_env
    as_expected = {
        own_key: bool(env.as_written.get(own_key)),
        "AGENT_NAME": env.as_written.get("AGENT_NAME") == agent,
        "SOUL_PATH": env.as_written.get("SOUL_PATH") == soul_of(team, agent),
    }
    for variable, is_right in as_expected.items():
        if not is_right:
            message = f"would not open: it does not set `{variable}` as the launcher expects"
            yield env.finding(variable, message, "set it as the team file implies, with no quotes")
