"""catalog and serve."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NoReturn

import click

from ..model import ids
from ..model.catalog import ACCESS_CLASSES, EFFECTS
from ..model.findings import CannotRun
from .common import (
    FILE,
    FOLDER,
    F,
    examples,
    finish,
    finish_with,
    format_option,
    guarded,
    policy_option,
    team_option,
)

if TYPE_CHECKING:
    from ..client.source import Source
    from ..operations.catalogs.changes import Review


def _timeout_option(seconds: int, help: str) -> Callable[[F], F]:
    kind = click.FloatRange(0, 3600, min_open=True)
    return click.option(
        "--timeout",
        "seconds",
        type=kind,
        default=seconds,
        show_default=True,
        metavar="SECONDS",
        help=help,
    )


def _catalog_options(command: F) -> F:
    help = "The catalog's file.  [default: the one that the policy lists, else catalogs/NAME.yaml]"
    file = click.option("--output", "--file", "file", type=FILE, help=help)
    return file(team_option(policy_option(format_option()(command))))


def _source_options(command: F) -> F:
    for option in (
        _timeout_option(30, "Give up on a server after this long."),
        click.option(
            "--env",
            multiple=True,
            metavar="VARIABLE",
            help="Pass this variable to COMMAND. Repeatable.",
        ),
        click.option(
            "--header",
            "headers",
            multiple=True,
            metavar="NAME=VARIABLE",
            help="Take a header from a variable; also 'Authorization: Bearer ${VARIABLE}'. Repeatable.",
        ),
        click.option("--url", help="A streamable HTTP server."),
        click.option(
            "--from",
            "saved",
            type=FILE,
            help="A tools/list result or reply, or the adapter's cache.",
        ),
    ):
        command = option(command)
    return command


_command_argument = click.argument("command", nargs=-1, metavar="[-- COMMAND...]")


class _WithToolsAndCommand(click.Command):
    """click drops the `--`, which is all that parts the tools from the server's command."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        end = args.index("--") if "--" in args else len(args)
        command = args[end + 1 :]
        rest = super().parse_args(ctx, args[:end])
        ctx.params["command"] = command
        return rest


def _finish_review(review: "Review", form: str) -> NoReturn:
    from ..render.as_json import dumps
    from ..render.catalog import review_json, review_text

    failures = {finding.rule for finding in review.findings if finding.severity == "error"}
    code = CannotRun.exit_code if failures == {ids.CANNOT_RUN} else int(not review.ok)
    finish(dumps(review_json(review)) if form == "json" else review_text(review), code)


def _source(options: dict[str, Any]) -> "Source":
    from ..client.source import source_of

    return source_of(
        file=options.pop("saved"),
        url=options.pop("url"),
        command=options.pop("command"),
        headers=options.pop("headers"),
        env=options.pop("env"),
        seconds=options.pop("seconds"),
    )


@click.group(epilog=examples("catalog import github --prefix gh_ --from tools.json"))
def catalog() -> None:
    """Import, classify and verify a server's tools."""


@catalog.command(
    "import",
    epilog=examples(
        "catalog import files --prefix fs_ -- npx -y @modelcontextprotocol/server-filesystem .",
        "catalog import tickets --url https://tickets.example.com/mcp --header X-Key=TICKETS_KEY",
    ),
)
@click.argument("name")
@_command_argument
@_source_options
@click.option("--prefix", help="Put this before each tool's name in policies.")
@_catalog_options
@guarded
def import_(name: str, form: str, **options: Any) -> None:
    """Build or update a catalog from a server's tools.

    New tools arrive unreviewed. Your classes, sets and comments are kept. With no source, the catalog's own
    server is asked.
    """
    from ..operations.catalogs.edit import import_catalog

    finish_with(import_catalog(name, _source(options), **options), form)


@catalog.command(
    epilog=examples(
        "catalog classify github github/read --access agent",
        "catalog classify github '*delete*' --access admin",
    )
)
@click.argument("name")
@click.argument("selectors", nargs=-1, required=True, metavar="SELECTOR...")
@click.option("--access", type=click.Choice(ACCESS_CLASSES), help="The access class to give them.")
@click.option("--effect", type=click.Choice(EFFECTS), help="The effect to give them.")
@_catalog_options
@guarded
def classify(form: str, **options: Any) -> None:
    """Give many tools an access class at once."""
    from ..operations.catalogs.edit import classify

    if not (options["access"] or options["effect"]):
        raise click.UsageError("give --access, --effect or both")
    finish_with(classify(**options), form)


@catalog.command(
    epilog=examples(
        "catalog verify",
        "catalog verify tickets --diff",
        "catalog verify cerebro --from .pi/cache/cerebro-mcp-tools.json",
    )
)
@click.argument("name", required=False)
@_command_argument
@_source_options
@click.option("--diff", is_flag=True, help="Show what changed in each definition.")
@_catalog_options
@guarded
def verify(name: str | None, form: str, **options: Any) -> None:
    """Exit 1 if the server's tools have drifted from the catalog.

    With no NAME, checks every catalog that the policy lists.
    """
    from ..operations.catalogs.verify import verify, verify_all

    source = _source(options)
    if name is not None:
        _finish_review(verify(name, source, **options), form)
    if options.pop("file") or source.file or source.server:
        raise click.UsageError("--file, --from and --url are for one catalog: give its NAME")
    _finish_review(verify_all(seconds=source.seconds, **options), form)


@catalog.command(
    cls=_WithToolsAndCommand,
    epilog=examples(
        "catalog accept tickets tk_close tk_list", "catalog accept tickets --instructions"
    ),
)
@click.argument("name")
@click.argument("tools", nargs=-1, metavar="TOOL... [-- COMMAND...]")
@_source_options
@click.option("--instructions", is_flag=True, help="Pin the server's instructions too.")
@_catalog_options
@guarded
def accept(name: str, tools: tuple[str, ...], form: str, **options: Any) -> None:
    """Pin the changes to these tools, and no others.

    It refuses a tool that has changed again since `catalog verify --diff` showed it.
    """
    from ..operations.catalogs.accept import accept

    if not (tools or options["instructions"]):
        raise click.UsageError("name a tool, or give --instructions")
    _finish_review(accept(name, tools, _source(options), **options), form)


@catalog.command(
    epilog=examples(
        "catalog login tickets --url https://tickets.example.com/mcp", "catalog login tickets"
    )
)
@click.argument("name")
@click.option("--url", help="The server, if the catalog does not name it yet.")
@_timeout_option(300, "Give up on the browser after this long.")
@_catalog_options
@guarded
def login(form: str, **options: Any) -> None:
    """Log in to a server that takes OAuth.

    It opens a browser, keeps the tokens in your home folder, and writes `auth: oauth` into the catalog.
    """
    from ..operations.catalogs.login import login

    finish_with(login(**options), form)


@catalog.command(epilog=examples("catalog logout tickets"))
@click.argument("name")
@click.option("--url", help="The server, if the catalog no longer names it.")
@_catalog_options
@guarded
def logout(form: str, **options: Any) -> None:
    """Revoke and delete a login. Running gateways lose it too."""
    from ..operations.catalogs.login import logout

    finish_with(logout(**options), form)


@click.command(epilog=examples("serve artifacts/coder"))
@click.argument("artifact", type=FOLDER)
@click.option(
    "--log",
    type=FILE,
    help="Log each call here as JSONL.  [default: .amac/logs/AGENT.jsonl]",
)
@_timeout_option(60, "Give up on starting a server after this long.")
@guarded
def serve(**options: Any) -> None:
    """Run the gateway: one agent's tools, for any MCP host.

    It is a stdio MCP server that obeys the artifact of an agent with runtime mcp. `amac apply` registers it.
    """
    from ..operations.serve import serve

    serve(**options)
