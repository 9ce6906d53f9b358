"""The `amac` group: commands listed by job, and each imported only when it is wanted."""

from importlib import import_module

import click

# A module of this package for each job, with its heading and commands.
JOBS = {
    "build": ("Write and prove a policy", ["compile", "check", "validate", "schema"]),
    "review": ("Review who can do what", ["explain", "who-can", "diff", "report"]),
    "deploy": ("Meet your running agents", ["audit", "init", "apply", "memory"]),
    "servers": ("Work with MCP servers", ["catalog", "serve"]),
    "hook": ("Hold a host's own tools to the policy", ["guard"]),
    "sessions": ("Learn from real sessions", ["usage", "measure"]),
}
# `--help` lists these only where there is a team.
_FOR_TEAMS = ("memory", "measure")
_EXIT_STATUS = (
    "Exit status: 0 if all holds, 1 for findings, 2 for wrong usage or if amac could not run."
)


def _modules_by_command() -> dict[str, str]:
    modules = {}
    for module, (_, commands) in JOBS.items():
        for command in commands:
            modules[command] = module
    return modules


_MODULES = _modules_by_command()


class Jobs(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _MODULES:
            return None
        module = import_module(f".{_MODULES[cmd_name]}", __package__)
        command: click.Command = getattr(module, cmd_name.replace("-", "_"))
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        name = args[0]
        if name not in _MODULES and not ctx.resilient_parsing and not name.startswith("-"):
            from ..model.words import nearest, quote

            help = nearest(name, _MODULES, "see `amac --help`")
            ctx.fail(f"no such command {quote(name)}; {help}")
        return super().resolve_command(ctx, args)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        from .common import ForTeams

        is_team = ForTeams(["--team"]).get_help_record(ctx) is not None
        for heading, names in JOBS.values():
            with formatter.section(heading):
                for name in names:
                    if name in _FOR_TEAMS and not is_team:
                        continue
                    command = self.get_command(ctx, name)
                    assert command is not None and command.epilog is not None
                    # The epilog's first two lines are click's mark and a heading.
                    first_example = command.epilog.splitlines()[2].strip()
                    formatter.write(f"  {name:<9} {command.get_short_help_str(68)}\n")
                    formatter.write(f"  {'':<9}   {first_example}\n")


@click.group(
    cls=Jobs,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog=_EXIT_STATUS,
)
@click.version_option(package_name="amac-compiler", prog_name="amac")
def main() -> None:
    """Compile roles in YAML to AI agents' tool files, and prove what each agent can reach."""
