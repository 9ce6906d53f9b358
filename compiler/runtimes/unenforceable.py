"""What a role asks of a runtime that cannot do it. That is an error, never ignored."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from ..model.catalog import Toolbox
from ..model.findings import Finding, Location
from ..model.roles import Agent, Role, Statement
from ..model.words import listing, quote

RULE = "unenforceable"


class Refusal(NamedTuple):
    """`at` is None where the cause lies in a built-in role: the agent's own line is then the one to change."""

    message: str
    help: str
    at: Location | None
    tool: str | None = None

    def about(self, agent: Agent) -> Finding:
        message = f"{quote(agent.name)} {self.message}"
        return Finding(RULE, message, self.at or agent.at, self.help, agent=agent.name, tool=self.tool)


def refuse(tools: Iterable[str], statements: Mapping[str, Statement], message: str, help: str) -> Iterator[Refusal]:
    """One refusal for each statement behind the tools, which take the place of `{}` in the message."""
    grouped = defaultdict(list)
    for tool in sorted(tools):
        statement = statements[tool]
        grouped[None if statement.built_in else statement.at].append(tool)
    for at, names in grouped.items():
        yield Refusal(message.replace("{}", listing(names, 3)), help, at, names[0])


def by_server(role: Role, toolbox: Toolbox) -> dict[str, list[str]]:
    """The role's server tools, by catalog."""
    grouped = defaultdict(list)
    for name in sorted(role.grants):
        tool = toolbox.tools[name]
        if tool.on_server:
            grouped[tool.catalog].append(name)
    return dict(sorted(grouped.items()))


def without_server(catalog: str, tools: list[str], role: Role) -> Iterator[Refusal]:
    message = f"is granted {{}}, but catalog `{catalog}` does not say how its server starts"
    return refuse(tools, role.grants, message, "add a `server:` block with `command` or `url` to the catalog")
