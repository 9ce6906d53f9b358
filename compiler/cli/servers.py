"""The `catalog` group, and serve."""

from typing import Any

import click

from .catalogs import accept, classify, import_, verify
from .common import FILE, FOLDER, examples, guarded
from .logins import login, logout
from .server_options import timeout_option


@click.group(
    commands=[import_, classify, verify, accept, login, logout],
    epilog=examples("catalog import github --prefix gh_ --from tools.json"),
)
def catalog() -> None:
    """Import, classify and verify a server's tools."""


@click.command(epilog=examples("serve artifacts/coder --server git"))
@click.argument("artifact", type=FOLDER)
@click.option(
    "--server",
    metavar="NAME",
    help="Stand in this one server's place: only its tools, under its own names for them.",
)
@click.option(
    "--host",
    metavar="NAME",
    help="With --server, the host that starts it. If that cannot defer tools itself, "
    "the on-demand ones go behind find_tools and call_tool.",
)
@click.option(
    "--log",
    type=FILE,
    help="Log each call here as JSONL.  [default: .amac/logs/AGENT.jsonl]",
)
@timeout_option(60, "Give up on starting a server after this long.")
@guarded
def serve(**options: Any) -> None:
    """Run the gateway: one agent's tools, for any MCP host.

    It is a stdio MCP server that obeys the artifact of an agent with runtime mcp.
    `amac apply` registers one for each server.
    """
    from ..operations.serve import serve

    serve(**options)
