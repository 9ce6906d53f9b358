"""usage and measure."""

import sys
from collections.abc import Callable
from contextlib import ExitStack
from typing import Any

import click

from .common import FILE, base_option, examples, finish, format_option, guarded, project_options

# Less is read before a bar could be seen.
_LONG_RUN_BYTES = 64 << 20


@click.command(epilog=examples("usage --since apply", "usage --sessions coder='logs/*.jsonl'"))
@project_options
@base_option
@click.option(
    "--since",
    metavar="WHEN",
    help="Count from each agent's last `apply`, or a span ago (12h, 7d, 2w), date or time.",
)
@click.option(
    "--sessions",
    multiple=True,
    metavar="AGENT=GLOB",
    help="An agent's sessions or log. Repeatable.",
)
@format_option()
@guarded
def usage(form: str, **options: Any) -> None:
    """Count real calls, and hold sessions to the proof.

    Shows the most used tools, what was refused or asked about, and the grants that were never used. Exits 1 if a
    session had or called a tool that the policy does not grant, or the newest one did not run as compiled.
    """
    from ..operations.sessions.usage import usage
    from ..render.as_json import dumps
    from ..render.usage import usage_json, usage_text

    result = usage(**options)
    finish(dumps(usage_json(result)) if form == "json" else usage_text(result), int(not result.ok))


@click.command(
    epilog=examples(
        "measure --team equipo.json", "measure measurement.json --output comparison.json"
    )
)
@click.argument("manifest", type=FILE, required=False)
@project_options
@base_option
@click.option("--output", type=FILE, help="Write the JSON to this new file.")
@click.option(
    "--high-cache-write-tokens",
    "tokens",
    type=click.IntRange(0, 1 << 53),
    default=10_000,
    show_default=True,
    help="A request is set apart if it writes this many tokens to the cache,",
)
@click.option(
    "--high-cache-write-ratio",
    "ratio",
    type=click.FloatRange(0, 1),
    default=0.2,
    show_default=True,
    help="and they are this share of its input.",
)
@format_option()
@guarded
def measure(
    manifest: str | None, output: str | None, tokens: int, ratio: float, form: str, **of_team: Any
) -> None:
    """Compare tokens and cost before and after AMA.

    With no MANIFEST, the times are those of each member's `apply`.
    It reads Pi's session files, never changes them, and prints no prompt or tool text.
    """
    from ..operations.sessions import measure as operation
    from ..render.findings import findings_text, notes_text
    from ..render.measure import measurement_json, measurement_text

    if not 0 <= ratio <= 1:
        raise click.BadParameter(
            "it must be a number from 0 to 1", param_hint="--high-cache-write-ratio"
        )
    if manifest and any(of_team.values()):
        raise click.UsageError(
            "--team, --policy, --out and --base stand in for MANIFEST: leave it out"
        )
    if output:
        operation.check_output(output)
    with ExitStack() as stack:

        def progress(total: int) -> Callable[[int], None]:
            hidden = total < _LONG_RUN_BYTES or not sys.stderr.isatty()
            return stack.enter_context(
                click.progressbar(length=total, label="reading", file=sys.stderr, hidden=hidden)
            ).update

        result = operation.measure(manifest, tokens, ratio, progress, **of_team)
    click.echo(findings_text(result.findings), nl=False, err=True)
    if form == "json":
        click.echo(notes_text(result.notes), nl=False, err=True)
    if output:
        operation.save(output, measurement_json(result))
    elif form == "json":
        click.echo(measurement_json(result), nl=False)
    finish("" if form == "json" else measurement_text(result))
