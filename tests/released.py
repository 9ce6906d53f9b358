"""What a program written against amac can see: replayed commands, flags, and the Python API."""

import inspect
import json
import subprocess
from pathlib import Path

import click
from click.testing import CliRunner

from amac.cli.main import main


def take_step(step):
    """Carries out one recorded step. A command's answer is its exit status and its JSON."""
    if "edit" in step:
        file, old, new = step["edit"]
        text = Path(file).read_text(encoding="utf-8")
        assert old in text
        Path(file).write_text(text.replace(old, new), encoding="utf-8")
        return {}
    if "git" in step:
        subprocess.run(["git", *step["git"].split()], check=True, capture_output=True)
        return {}
    result = CliRunner().invoke(main, step["amac"].split(), catch_exceptions=False)
    if "--format json" not in step["amac"]:
        return {"exit": result.exit_code}
    printed = result.stdout.replace(str(Path.cwd()), ".")
    return {"exit": result.exit_code, "json": json.loads(printed)}


def flags(command=main, name="amac"):
    """Each command's options and arguments, and the choices that they take."""
    found = {name: {}}
    for parameter in command.params:
        for spelling in parameter.opts:
            found[name][spelling] = list(getattr(parameter.type, "choices", ()))
    if isinstance(command, click.Group):
        context = click.Context(command)
        for inner in command.list_commands(context):
            found |= flags(command.get_command(context, inner), f"{name} {inner}")
    return found


def parameters(function):
    found = []
    for parameter in inspect.signature(function).parameters.values():
        required = parameter.default is parameter.empty
        found.append({"name": parameter.name, "kind": parameter.kind.name, "required": required})
    return found
