"""compile, check, validate and schema."""

from typing import Any

import click

from .common import (
    FILE,
    examples,
    finish,
    finish_with,
    format_option,
    guarded,
    project_options,
    strict_option,
)

tracked_option = click.option(
    "--tracked", is_flag=True, help="Exit 1 if git does not track a file that was proved."
)


@click.command(epilog=examples("compile --team equipo.json", "compile --force --agent demo-author"))
@project_options
@click.option("--force", is_flag=True, help="Overwrite edited artifacts, and end rollbacks.")
@click.option(
    "--agent",
    "agents",
    multiple=True,
    metavar="NAME",
    help="Narrow --force to this agent. Repeatable.",
)
@click.option(
    "--fail-on-change", is_flag=True, help="Exit 1 if anything was rewritten, as a hook must."
)
@click.option("--dry-run", is_flag=True, help="Prove it and say what would change; write nothing.")
@tracked_option
@format_option()
@guarded
def compile(form: str, **options: Any) -> None:
    """Prove every agent's artifact, and write it.

    If anything fails, nothing is written. With no policy, the team gets the built-in roles.
    """
    from ..operations.compiling.compile import compile_team

    result = compile_team(**options)
    finish_with(result, form, with_table=bool(result.states))


@click.command(epilog=examples("check --strict", "check --format sarif > amac.sarif"))
@project_options
@strict_option
@tracked_option
@format_option("sarif", "github")
@guarded
def check(form: str, **options: Any) -> None:
    """Prove the checked-in artifacts, and write nothing.

    Also finds artifacts that are stale, edited, missing, orphaned or rolled back.
    """
    from ..operations.compiling.check import check

    result = check(**options)
    finish_with(result, form, with_table=False, with_assumptions=False)


@click.command(
    epilog=examples("validate .pi/herramientas.json", "validate amac.yaml catalogs/*.yaml")
)
@click.argument("files", nargs=-1, required=True, type=FILE)
@click.option(
    "--kind",
    type=click.Choice(["policy", "catalog", "equipo", "herramientas", "cerebro-surface"]),
    help="What the files are.  [default: by each one's name, else its keys]",
)
@click.option("--skip-foreign", is_flag=True, help="Leave alone other tools' YAML in `catalogs/`.")
@strict_option
@format_option("sarif", "github")
@guarded
def validate(form: str, **options: Any) -> None:
    """Check single files, with no team.

    Takes policies, catalogs, and the three JSON files that the adapter reads.
    """
    from ..operations.compiling.validate import validate

    finish_with(validate(**options), form)


@click.command(epilog=examples("schema policy > amac.schema.json", "schema"))
@click.argument("name", required=False)
@guarded
def schema(name: str | None) -> None:
    """Print a JSON Schema, for an editor.

    With no NAME, lists them.
    """
    from ..operations.compiling.schema import schema_text

    finish(schema_text(name))
