"""guard. A hook's own line does not come through here: see `run`."""

import sys

import click

from ..guard import process
from ..hosts import GUARDED
from .common import examples


@click.command(epilog=examples("guard artifacts/coder --host claude-code"))
@click.argument("artifact")
@click.option(
    "--host",
    required=True,
    type=click.Choice(GUARDED),
    metavar="NAME",
    help="The host whose hook this is, as in the policy.",
)
def guard(artifact: str, host: str) -> None:
    """Judge one call of a tool, as a host's hook.

    It reads the hook's input on stdin. `amac apply` registers it.
    To try a call yourself, use `amac explain AGENT --run LINE`.
    """
    sys.exit(process.guard(artifact, host))
