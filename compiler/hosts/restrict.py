"""What a role asks of a runtime that cannot do it. That is an error, never ignored."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from ..model import ids
from ..model.findings import Finding
from ..model.roles import Role, Statement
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
