"""What a role asks of a runtime that cannot do it. That is an error, never ignored."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

from ..model import ids
from ..model.findings import Finding
from ..model.roles import Agent, Role, Statement
from ..model.words import listing


def refuse(
    tools: Iterable[str], statements: Mapping[str, Statement], message: str, help: str
) -> list[Finding]:
    """One finding for each statement behind the tools, which take the place of `{}` in the message.

    A built-in role's statement gives no place: the agent's own line is then the one to change.
    """
    by_place = defaultdict(list)
    for tool in sorted(tools):
        statement = statements[tool]
        by_place[None if statement.built_in else statement.at].append(tool)
    findings = []
    for at, names in by_place.items():
        text = message.replace("{}", listing(names, 3))
        findings.append(
            Finding(rule=ids.UNENFORCEABLE, message=text, at=at, help=help, tool=names[0])
        )
    return findings


def without_server(catalog: str, tools: list[str], role: Role) -> list[Finding]:
    message = f"is granted {{}}, but catalog `{catalog}` does not say how its server starts"
    help = "add a `server:` block with `command` or `url` to the catalog"
    return refuse(tools, role.grants, message, help)


def terms_refused(agent: Agent) -> Iterator[Finding]:
    """Findings for each `limits` and `ask`, on a runtime that hands a call straight to its tool."""
    help = "use runtime `mcp`, or deny the tools"
    for role in filter(None, (agent.role, agent.helper)):
        places = dict.fromkeys((statement.at for statement in role.limits), "limits")
        places |= dict.fromkeys((statement.at for statement in role.asks.values()), "ask")
        for at, key in places.items():
            message = f"has runtime `{agent.runtime}`, which cannot enforce `{key}`"
            yield Finding(rule=ids.UNENFORCEABLE, message=message, at=at, help=help)
