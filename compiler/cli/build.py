"""compile, check, validate and schema."""

from typing import Any

import click

from .common import (
    FILE,
    FOLDER,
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


@click.command(epilog=examples("compile", "compile --force --agent coder"))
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

    If anything fails, nothing is written.
    """
    from ..operations.compiling.compile import compile_team

    result = compile_team(**options)
    finish_with(result, form, with_table=bool(result.states))


@click.command(
    epilog=examples(
        "check --strict",
        "check --baseline baseline.yaml repos/*",
        "check --format sarif > amac.sarif",
    )
)
@click.argument("folders", metavar="[FOLDER]...", nargs=-1, type=FOLDER)
@click.option("--baseline", type=FILE, help="Also hold every agent to this file's safeguards.")
@project_options
@strict_option
@tracked_option
@format_option("sarif", "github")
@guarded
def check(form: str, folders: tuple[str, ...], baseline: str | None, **options: Any) -> None:
    """Prove the checked-in artifacts, and write nothing.

    Also finds artifacts that are stale, edited, missing, orphaned or rolled back.
    """
    from ..operations.compiling.check import check

    if not folders and baseline is None:
        finish_with(check(**options), form, with_table=False, with_assumptions=False)
    if folders and any(options[name] for name in ("team", "policy", "out")):
        raise click.UsageError("give FOLDER, or --policy, --team and --out, but not both")

    from ..operations.compiling.check_folders import check_folders
    from ..render.as_json import dumps
    from ..render.folders import folders_json, folders_text, joined

    checked = check_folders(folders, baseline, **options)
    result = joined(checked)
    if form not in ("text", "json"):
        finish_with(result, form)
    text = folders_text(checked) if form == "text" else dumps(folders_json(checked))
    finish(text, int(not result.ok))


@click.command(epilog=examples("validate amac.yaml catalogs/*.yaml"))
@click.argument("files", nargs=-1, required=True, type=FILE)
@click.option(
    "--kind",
    type=click.Choice(["policy", "catalog", "equipo", "herramientas", "cerebro-surface"]),
    metavar="KIND",
    help="What the files are, as `amac schema` names them.  [default: by each one's name, else its keys]",
)
@click.option("--skip-foreign", is_flag=True, help="Leave alone other tools' YAML in `catalogs/`.")
@strict_option
@format_option("sarif", "github")
@guarded
def validate(form: str, **options: Any) -> None:
    """Check single files, such as a policy or a catalog.

    It proves nothing, and needs no artifacts.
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
