"""A body's `.env`. Messages name variables and lines, and never a value."""

import re
from collections.abc import Iterator
from pathlib import Path

from ..load.adapter_files import JS_SPACE
from ..load.built_in import fixed
from ..load.text import read_if_present, shown
from ..model.findings import Finding, Location, Severity
from ..model.team import Team
from ..model.words import quote


def read_env(path: Path) -> dict[str, tuple[str, int]] | None:
    """Each variable's value and line as the adapter reads them. It knows no `export`."""
    data = read_if_present(path)
    if data is None:
        return None
    variables = {}
    for number, line in enumerate(data.decode(errors="replace").split("\n"), 1):
        name, equals, value = (part.strip(JS_SPACE) for part in line.partition("="))
        if equals and not name.startswith("#"):
            if not value.startswith(("'", '"')):
                value = re.split(r"\s#", value)[0].rstrip()
            elif len(value) > 1 and value[0] == value[-1]:
                value = value[1:-1]
            variables[name] = (value, number)
    return variables


def env_findings(agent: str, body: Path, office: bool, team: Team | None) -> Iterator[Finding]:
    path = body / ".env"
    variables = read_env(path)

    def problem(message: str, variable: str, help: str, severity: Severity = "error") -> Finding:
        line = variables[variable][1] if variables and variable in variables else None
        if variables and line is None and f"export {variable}" in variables:
            line, help = (variables[f"export {variable}"][1], "remove `export`, which the adapter does not read")
        return Finding("env", f"{quote(agent)} {message}", Location(shown(path), line), help, severity, agent)

    if variables is None:
        yield problem("has no `.env`, so its identity was not checked", "", "audit it where it runs", "warning")
        return
    values = {name: value for name, (value, _) in variables.items()}
    if office and values.get("BODY_ROLE") != "office":
        yield problem("lacks `BODY_ROLE=office`, so it would take the leader's identity", "BODY_ROLE", "add that line")
    adapter = fixed("adapter")
    if values.get("CEREBRO_AUTH_HEADER", "").lower() in ("", adapter["default_header"].lower()):
        message = f"leaves the auth header at its default, and Cerebro reads only `{adapter['server_header']}`"
        yield problem(
            message, "CEREBRO_AUTH_HEADER", f"set `CEREBRO_AUTH_HEADER={adapter['server_header']}`", "warning"
        )
    if team is None:
        return
    own = team.key_env(agent)
    if values.get("AGENT_KEY_ENV", own) not in ("", own):
        yield problem(f"points `AGENT_KEY_ENV` away from its own `{own}`", "AGENT_KEY_ENV", "remove that line")
    if not office:
        if values.get("BODY_ROLE") == "office":
            yield problem("is the leader, and its `.env` makes it an office", "BODY_ROLE", "remove that line")
        return
    # The leader may hold offices' keys, for the helpers that it names after them. An office may hold no other.
    for other in team.members:
        variable = team.key_env(other)
        if other != agent and (variable in values or f"export {variable}" in values):
            name = variable if variable in values else f"export {variable}"
            yield problem(
                f"sets `{variable}`, the key variable of {quote(other)}", name, "remove it, and renew that key"
            )
    for variable, right in (
        (own, bool(values.get(own))),
        ("AGENT_NAME", values.get("AGENT_NAME") == agent),
        ("SOUL_PATH", values.get("SOUL_PATH") == team.soul(agent)),
    ):
        if not right:
            message = f"does not set `{variable}` as the launcher expects"
            yield problem(message, variable, "set it as the team file implies, with no quotes", "warning")
