"""catalog login and logout."""

from typing import Any

import click

from .common import examples, finish_with, guarded
from .server_options import catalog_options, timeout_option


@click.command(
    epilog=examples(
        "catalog login tickets --url https://tickets.example.com/mcp", "catalog login tickets"
    )
)
@click.argument("name")
@click.option("--url", help="The server, if the catalog does not name it yet.")
@timeout_option(300, "Give up on the browser after this long.")
@catalog_options
@guarded
def login(form: str, **options: Any) -> None:
    """Log in to a server that takes OAuth.

    It opens a browser, keeps the tokens in your home folder, and writes `auth: oauth` into the catalog.
    """
    from ..operations.catalogs.login import login

    finish_with(login(**options), form)


@click.command(epilog=examples("catalog logout tickets"))
@click.argument("name")
@click.option("--url", help="The server, if the catalog no longer names it.")
@catalog_options
@guarded
def logout(form: str, **options: Any) -> None:
    """Revoke and delete a login. Running gateways lose it too."""
    from ..operations.catalogs.login import logout

    finish_with(logout(**options), form)
