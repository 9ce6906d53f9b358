"""audit, init, apply and memory."""

from typing import Any

import click

from .common import (
    FILE,
    FOLDER,
    ForTeams,
    base_option,
    examples,
    finish,
    finish_with,
    format_option,
    guarded,
    policy_option,
    project_options,
    strict_option,
    team_option,
)


@click.command(epilog=examples("audit", "audit ../billing --format sarif"))
@click.argument("folder", required=False, type=FOLDER)
@project_options
@base_option
@click.option(
    "--agent", "agents", multiple=True, metavar="NAME", help="Audit only this agent. Repeatable."
)
@click.option(
    "--tools",
    cls=ForTeams,
    metavar="LIST",
    help="With FOLDER: Pi's --tools.  [default: its card's or start script's]",
)
@click.option(
    "--inventory",
    cls=ForTeams,
    type=FILE,
    help="With FOLDER: Cerebro's tools/list.  [default: its cache, else built in]",
)
@click.option(
    "--host-tools",
    cls=ForTeams,
    metavar="LIST",
    help="With FOLDER: every other tool that is installed, with commas.",
)
@strict_option
@format_option("sarif", "github")
@guarded
def audit(folder: str | None, form: str, policy: str | None, strict: bool, **options: Any) -> None:
    """Show what your agents can really do. Needs no policy.

    With a policy, it proves what is deployed. With none, or for FOLDER, it reads the agents' own
    settings, and shows a call that gets past each rule that does not hold. It starts no server and
    no hook, and writes nothing.
    """
    from ..operations.auditing.audit import audit
    from ..operations.auditing.folder import audit_folder

    of_policy = {key: options.pop(key) for key in ("team", "out", "base", "agents")}
    if folder is None and any(value is not None for value in options.values()):
        raise click.UsageError(
            "--tools, --inventory and --host-tools describe one folder: name it as FOLDER"
        )
    if folder is not None and any(of_policy.values()):
        raise click.UsageError("--team, --out, --base and --agent do not go with FOLDER")
    if folder is None:
        finish_with(audit(policy=policy, strict=strict, **of_policy), form)
    finish_with(audit_folder(folder, policy=policy, strict=strict, **options), form)


@click.command(epilog=examples("init", "init --from .mcp.json"))
@click.option(
    "--from",
    "configs",
    type=FILE,
    multiple=True,
    metavar="FILE...",
    help="Hosts' MCP configs to adopt.  [default: those in this folder]",
)
@click.argument("more_configs", nargs=-1, type=FILE, metavar="")
@click.option(
    "--timeout",
    "seconds",
    type=click.FloatRange(min=0, max=86400, min_open=True),
    default=60,
    metavar="SECONDS",
    help="How long each server has to list its tools.  [default: 60]",
)
@team_option
@policy_option
@base_option
@guarded
def init(configs: tuple[str, ...], more_configs: tuple[str, ...], **options: Any) -> None:
    """Write a policy that keeps what your agents have now.

    It takes over their rules, subagents and servers, and starts each server once, to list its
    tools. It never overwrites a policy.
    """
    from ..operations.adopting.init import init
    from ..render.deploy import init_text

    if more_configs and not configs:
        raise click.UsageError("put --from before the configs to adopt")
    finish(init_text(init(configs=configs + more_configs, progress=click.echo, **options)))


@click.command(epilog=examples("apply --dry-run", "apply demo-author", "apply --undo demo-author"))
@click.argument("agents", nargs=-1, metavar="[AGENT]...")
@project_options
@base_option
@click.option("--dry-run", is_flag=True, help="Show the change in surface, and write nothing.")
@click.option(
    "--force", is_flag=True, help="Overwrite edits made since the last apply, and own skills."
)
@click.option(
    "--undo", is_flag=True, help="Restore what the last apply replaced, or each AGENT's last."
)
@click.option(
    "--take-over",
    is_flag=True,
    help="Also remove the host's own entries of servers that are now behind the gateway.",
)
@click.option(
    "--traditional",
    cls=ForTeams,
    is_flag=True,
    help="On Pi: leave AMA mode, and keep the allowlists.",
)
@format_option()
@guarded
def apply(
    agents: tuple[str, ...],
    undo: bool,
    traditional: bool,
    take_over: bool,
    form: str,
    **options: Any,
) -> None:
    """Deploy the checked-in artifacts, once they are proved.

    It never recompiles, keeps a backup, and ends with who must restart.
    """
    from ..operations.deploying.apply import apply as deploy
    from ..operations.deploying.fallback import fall_back
    from ..operations.deploying.undo import undo as take_back
    from ..render.as_json import dumps
    from ..render.deploy import applied_json, applied_text

    if undo and traditional:
        raise click.UsageError("--undo and --traditional are two ways back: choose one")
    if take_over and (undo or traditional):
        raise click.UsageError("--take-over goes with a plain `apply`, not with a way back")
    if undo:
        result = take_back(agents, **options)
    elif traditional:
        del options["force"]
        result = fall_back(agents, **options)
    else:
        result = deploy(agents, take_over=take_over, **options)
    finish(dumps(applied_json(result)) if form == "json" else applied_text(result, traditional))


@click.group(epilog=examples("memory import demo", "memory import demo --from old.json"))
def memory() -> None:
    """Bring existing agentmemory entries to an agent."""


@memory.command("import", epilog=examples("memory import demo"))
@click.argument("agent")
@click.option(
    "--from",
    "source",
    type=FILE,
    help="The store to read.  [default: ~/.agentmemory/standalone.json]",
)
@project_options
@base_option
@format_option()
@guarded
def import_(form: str, **options: Any) -> None:
    """Copy a store's entries into AGENT's own store.

    Stop the agent first. The source is only read, and the agent keeps what it has.
    """
    from ..operations.deploying.memory import import_memory

    finish_with(import_memory(**options), form)
