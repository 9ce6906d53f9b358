"""explain, who-can, diff and report."""

import json
from typing import TYPE_CHECKING, Any, cast

import click

from .common import FILE, F, examples, finish, finish_with, format_option, guarded, project_options

if TYPE_CHECKING:
    from ..enforce.call import Act

_ACTS = {
    "run": ("LINE", "Judge this command line."),
    "read": ("PATH", "Judge a read of this path, from the agent's folder."),
    "write": ("PATH", "Judge a write to this path."),
    "fetch": ("URL", "Judge a fetch of this URL."),
}


def _act_options(command: F) -> F:
    for name, (metavar, help) in reversed(_ACTS.items()):
        command = click.option(f"--{name}", metavar=metavar, multiple=True, help=help)(command)
    return command


def _take_act(options: dict[str, Any]) -> "Act | None":
    """Takes `--run` and its like out of the options."""
    from ..enforce.call import Act

    given = [Act(cast(Any, name), target) for name in _ACTS for target in options.pop(name)]
    if len(given) > 1 or not all(act.target for act in given):
        raise click.UsageError("give one of --run, --read, --write and --fetch, with a value")
    return given[0] if given else None


@click.command(
    epilog=examples(
        "explain coder --run 'git push'",
        "explain coder",
        "explain coder/reviewer host/write",
        "explain reviewer fs_read_file --with path=docs/index.md",
        "explain --rule denied-tool",
    )
)
@click.argument("agent", required=False)
@click.argument("tool", required=False)
@click.option(
    "--with",
    "arguments",
    multiple=True,
    metavar="NAME=VALUE",
    help="Judge a call of TOOL with this argument. Repeatable.",
)
@_act_options
@click.option("--rule", metavar="ID", help="Say what a finding means, and how to fix it.")
@project_options
@format_option("mermaid")
@guarded
def explain(
    agent: str | None,
    tool: str | None,
    rule: str | None,
    arguments: tuple[str, ...],
    form: str,
    **paths: Any,
) -> None:
    """Say what an agent has, and why.

    A helper is AGENT/HELPER. TOOL may be a name, a glob or CATALOG/SET. With no AGENT, lists everyone.
    """
    from ..operations.reviewing.explain import explain
    from ..operations.reviewing.explain_rule import describe_rule
    from ..render import explain as render
    from ..render.as_json import dumps

    act = _take_act(paths)
    if act and (agent is None or tool or rule or form == "mermaid"):
        raise click.UsageError(f"--{act.does} takes an AGENT, no TOOL, and text or json")
    if rule is not None:
        if agent is not None or form == "mermaid":
            raise click.UsageError("--rule explains an id: give it no AGENT, and text or json")
        description = describe_rule(rule)
        if form == "json":
            finish(dumps({"ok": True, "rule": rule, **description._asdict()}))
        finish(render.rule_text(rule, description))
    if form == "mermaid" and agent is None:
        raise click.UsageError("`--format mermaid` draws one agent: name it")
    if arguments and (tool is None or form == "mermaid"):
        raise click.UsageError("--with judges one call: give it AGENT and TOOL, and text or json")
    found = explain(agent, tool, arguments=_call_arguments(arguments), act=act, **paths)
    if form == "json":
        text = dumps(render.explanation_json(found))
    elif agent is None:
        text = render.overview_text(found)
    elif act:
        text = render.ruling_text(found, agent)
    elif form == "mermaid":
        text = render.mermaid(found, agent)
    elif tool is None:
        text = render.agent_text(found, agent)
    else:
        text = render.tools_text(found, agent)
    finish(text, int(not found.result.ok))


def _call_arguments(given: tuple[str, ...]) -> dict[str, Any] | None:
    """A value is JSON if it can be, and else text. `a.b` is inside `a`; a name given twice is a list."""
    values: dict[str, list[Any]] = {}
    for pair in given:
        name, equals, text = pair.partition("=")
        if not (name and equals):
            raise click.BadParameter(f"write NAME=VALUE, not {pair!r}", param_hint="--with")
        try:
            values.setdefault(name, []).append(json.loads(text))
        except (ValueError, RecursionError):
            values[name].append(text)
    arguments: dict[str, Any] = {}
    for name, items in values.items():
        *outer, last = name.split(".")
        holder = arguments
        for key in outer:
            holder = holder.setdefault(key, {})
            if not isinstance(holder, dict):
                raise click.BadParameter(f"{key!r} is given as a value too", param_hint="--with")
        holder[last] = items if len(items) > 1 else items[0]
    return arguments if given else None


@click.command("who-can", epilog=examples("who-can host/shell", "who-can --read .env"))
@click.argument("tool", required=False)
@_act_options
@project_options
@format_option()
@guarded
def who_can(tool: str | None, form: str, **paths: Any) -> None:
    """List the agents that can reach a tool, indirectly too.

    TOOL may be a name, a glob, CATALOG/SET, or `web` for every tool that fetches. With --run and
    its like in place of TOOL, lists the agents that are not refused.
    """
    from ..operations.reviewing.explain import who_can, who_can_do
    from ..render import explain as render
    from ..render.as_json import dumps

    act = _take_act(paths)
    if act and tool is None:
        found = who_can_do(act, **paths)
        text = render.who_can_do_text(found, act)
    elif tool is not None and not act:
        found = who_can(tool, **paths)
        text = render.who_can_text(found, tool)
    else:
        raise click.UsageError("give either TOOL, or one of --run, --read, --write and --fetch")
    if form == "json":
        text = dumps(render.explanation_json(found))
    finish(text, int(not found.result.ok))


@click.command(
    epilog=examples("diff main --format markdown", "diff main..HEAD --no-new-access --no-weakening")
)
@click.argument("revision", metavar="[REV | A..B]", default="HEAD")
@project_options
@click.option("--no-new-access", is_flag=True, help="Exit 1 if anyone gains anything.")
@click.option("--no-weakening", is_flag=True, help="Exit 1 if a safeguard is removed or loosened.")
@format_option("markdown")
@guarded
def diff(revision: str, no_new_access: bool, no_weakening: bool, form: str, **paths: Any) -> None:
    """Show gained tools and weakened safeguards since a revision.

    REV is HEAD by default, and is set against the working tree. A..B compares two commits.
    Also says who needs a new process, and whose prompt cache is lost.
    """
    from ..operations.reviewing.diff import diff
    from ..render import diff as render
    from ..render.as_json import dumps

    found = diff(revision, **paths)
    ok = not (no_new_access and found.new_access) and not (no_weakening and found.weakened)
    if form == "json":
        text = dumps(render.diff_json(found, ok))
    elif form == "markdown":
        text = render.diff_markdown(found)
    else:
        text = render.diff_text(found)
    finish(text, int(not ok))


@click.command(epilog=examples("report --output access.html"))
@click.option("--output", required=True, type=FILE, help="The page to write.")
@project_options
@guarded
def report(output: str, **paths: Any) -> None:
    """Write one offline HTML page for whoever signs off the policy.

    It shows the verdict of `check`, and every agent against every tool. It is written even if
    the proof fails.
    """
    from ..operations.reporting.report import report, save_page
    from ..render.html import page

    found = report(**paths)
    result = save_page(found, page(found), output)
    finish_with(result, "text", with_table=False)
