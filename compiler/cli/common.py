"""What the commands share: options, examples, printing, and the one error boundary."""

import os
import sys
from collections.abc import Callable
from functools import wraps
from typing import TYPE_CHECKING, Any, NoReturn, TypeVar

import click

from ..model.findings import AmacError, CannotRun
from ..model.words import quote

if TYPE_CHECKING:
    from ..operations.result import Result

F = TypeVar("F", bound=Callable[..., Any])
FILE = click.Path(dir_okay=False)
FOLDER = click.Path(file_okay=False)


class ForTeams(click.Option):
    """An option that `--help` shows only where there is a team file or a Pi agent."""

    def get_help_record(self, ctx: click.Context) -> tuple[str, str] | None:
        is_team = os.environ.get("PI_OFICINAS_EQUIPO") or any(map(os.path.lexists, _TEAM_SIGNS))
        return super().get_help_record(ctx) if is_team else None


_TEAM_SIGNS = ("equipo.json", ".pi")
team_option = click.option(
    "--team",
    cls=ForTeams,
    type=FILE,
    help="The team file.  [default: equipo.json, else $PI_OFICINAS_EQUIPO]",
)
policy_option = click.option("--policy", type=FILE, help="The policy.  [default: amac.yaml]")
strict_option = click.option("--strict", is_flag=True, help="Turn warnings into errors.")
base_option = click.option(
    "--base", cls=ForTeams, type=FOLDER, help="Where the team's base folder is on this machine."
)


def project_options(command: F) -> F:
    out = click.option(
        "--out",
        type=FOLDER,
        help="The artifacts folder.  [default: artifacts beside the policy]",
    )
    return team_option(policy_option(out(command)))


def format_option(*others: str) -> Callable[[F], F]:
    choices = click.Choice(["text", "json", *others])
    return click.option(
        "--format", "form", type=choices, default="text", show_default=True, help="How to print."
    )


def examples(*lines: str) -> str:
    """An epilog. `amac --help` shows the first line."""
    return "\b\nExamples:\n" + "\n".join(f"  amac {line}" for line in lines)


def finish(text: str, code: int = 0, err: bool = False) -> NoReturn:
    color = None  # click then colours only a terminal.
    if os.environ.get("NO_COLOR"):
        color = False
    click.echo(text, nl=False, err=err, color=color)
    sys.exit(code)


def finish_with(
    result: "Result",
    form: str,
    with_table: bool = True,
    code: int | None = None,
    with_assumptions: bool = True,
) -> NoReturn:
    if form == "text":
        from ..render.result import result_text
        from ..render.unasked import unasked_text

        text = unasked_text(result.hosts) + result_text(result, with_table, with_assumptions)
    elif form == "json":
        from ..render.as_json import dumps, result_json
        from ..render.unasked import unasked_json

        text = dumps(result_json(result) | unasked_json(result.hosts))
    elif form == "sarif":
        from ..render.annotations import sarif

        text = sarif(result.findings, _file_to_annotate())
    else:
        from ..render.annotations import github

        text = github(result.findings, _file_to_annotate())
    if code is None:
        code = int(not result.ok)
    finish(text, code)


def _file_to_annotate() -> str:
    """Where a finding is shown when it has no file of its own."""
    given = click.get_current_context().params
    for file in (given.get("policy"), given.get("team"), "amac.yaml", "amac.yml", "equipo.json"):
        if file and os.path.isfile(file):
            return file
    return "amac.yaml"


def guarded(command: Callable[..., None]) -> Callable[..., None]:
    """Turns whatever stops a command into findings, in the format that was asked for."""

    @wraps(command)
    def run(**arguments: Any) -> None:
        form = arguments.get("form", "text")
        try:
            command(**arguments)
        except BrokenPipeError:
            raise
        except AmacError as error:
            _report(error, form, command.__name__)
        except OSError as error:
            _report(_cannot_run(error), form, command.__name__)
        except UnicodeEncodeError as error:
            message = (
                f"this locale's encoding, {error.encoding}, cannot write {quote(error.object)}"
            )
            _report(CannotRun(message, "set `PYTHONUTF8=1`"), form, command.__name__)

    return run


def _cannot_run(error: OSError) -> CannotRun:
    message = (error.strerror or str(error)).lower()
    if error.filename:
        message = f"{quote(error.filename)}: {message}"
    help = "check the path, its permissions and the free disk space, then run the command again"
    return CannotRun(message, help)


def _report(error: AmacError, form: str | None, command: str) -> NoReturn:
    from ..operations.result import Result
    from ..render.findings import findings_text

    if form in ("json", "sarif", "github"):
        finish_with(Result(error.findings), form, code=error.exit_code)
    # The gateway's stdout belongs to the protocol.
    if isinstance(error, CannotRun) or command == "serve":
        finish(findings_text(error.findings).rstrip() + "\n", error.exit_code, err=True)
    finish_with(Result(error.findings), "text")
