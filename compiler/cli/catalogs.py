"""catalog import, classify, verify and accept."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NoReturn

import click

from ..model import ids
from ..model.catalog import ACCESS_CLASSES, EFFECTS, PLACES
from ..model.findings import CannotRun
from .common import FILE, F, examples, finish, finish_with, guarded
from .server_options import catalog_options, timeout_option

if TYPE_CHECKING:
    from ..client.source import Source
    from ..operations.catalogs.changes import Review


def _source_options(command: F) -> F:
    for option in (
        timeout_option(30, "Give up on a server after this long."),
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


def _arguments_option(flag: str, help: str) -> Callable[[F], F]:
    def split(_context: click.Context, _option: click.Parameter, given: list[str]) -> list[str]:
        return ",".join(given).replace(",", " ").split()

    return click.option(flag, multiple=True, callback=split, metavar="ARGUMENT,...", help=help)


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


@click.command(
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
@catalog_options
@guarded
def import_(name: str, form: str, **options: Any) -> None:
    """Build or update a catalog from a server's tools.

    New and changed tools are unreviewed until you classify them. Your classes, sets and comments
    are kept. With no source, the catalog's own server is asked.
    """
    from ..operations.catalogs.importing import import_catalog

    _finish_review(import_catalog(name, _source(options), **options), form)


@click.command(
    epilog=examples(
        "catalog classify github github/read --access agent",
        "catalog classify github '*delete*' --access admin",
        "catalog classify files fs_copy --paths original,copy",
    )
)
@click.argument("name")
@click.argument("selectors", nargs=-1, required=True, metavar="SELECTOR...")
@click.option("--access", type=click.Choice(ACCESS_CLASSES), help="The access class to give them.")
@click.option("--effect", type=click.Choice(EFFECTS), help="The effect to give them.")
@_arguments_option("--paths", "Mark these arguments as naming a file or folder.")
@_arguments_option("--urls", "Mark these arguments as holding a web address.")
@_arguments_option("--roots", "Mark these arguments as only picking a repository.")
@_arguments_option("--unmarked", "Take the mark off these arguments.")
@catalog_options
@guarded
def classify(form: str, **options: Any) -> None:
    """Give many tools an access class, an effect or marks at once.

    A glob or a set never loosens a tool, nor reviews one that changed: give its whole name.
    """
    from ..operations.catalogs.classify import classify

    if not any(options[name] for name in ("access", "effect", *PLACES, "unmarked")):
        raise click.UsageError("give --access, --effect, --paths, --urls, --roots or --unmarked")
    finish_with(classify(**options), form)


@click.command(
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
@catalog_options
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


@click.command(
    cls=_WithToolsAndCommand,
    epilog=examples(
        "catalog accept tickets tk_close tk_list", "catalog accept tickets --instructions"
    ),
)
@click.argument("name")
@click.argument("tools", nargs=-1, metavar="TOOL... [-- COMMAND...]")
@_source_options
@click.option("--instructions", is_flag=True, help="Pin the server's instructions too.")
@catalog_options
@guarded
def accept(name: str, tools: tuple[str, ...], form: str, **options: Any) -> None:
    """Pin the changes to these tools, and no others.

    Each is then unreviewed until you classify it. It refuses a tool that has changed again since
    `catalog verify --diff` showed it.
    """
    from ..operations.catalogs.accept import accept

    if not (tools or options["instructions"]):
        raise click.UsageError("name a tool, or give --instructions")
    _finish_review(accept(name, tools, _source(options), **options), form)
