"""The options that the commands about servers share."""

from collections.abc import Callable

import click

from .common import FILE, F, format_option, policy_option, team_option


def timeout_option(seconds: int, help: str) -> Callable[[F], F]:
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


def catalog_options(command: F) -> F:
    help = "The catalog's file.  [default: the one that the policy lists, else catalogs/NAME.yaml]"
    file = click.option("--output", "--file", "file", type=FILE, help=help)
    return file(team_option(policy_option(format_option()(command))))
