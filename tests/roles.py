"""Judges command lines under a role, with no policy and no artifact."""

import os

from amac.catalog.commands import CommandTable, built_in_commands
from amac.enforce.files import Files
from amac.enforce.shell.line import judge_line
from amac.policy.patterns import path_pattern
from support import VECTORS, read_json

SPELLINGS = read_json(VECTORS / "shell-spellings.json")
TABLE = CommandTable(**built_in_commands())
CATALOG = TABLE.for_guard()


def judge_under(role, body=None, home=None):
    body, home = body or os.getcwd(), home or os.path.expanduser("~")
    files = {key: list(map(path_pattern, texts)) for key, texts in role.get("files", {}).items()}
    files |= {key: [files[key]] for key in files.keys() & {"read", "write"}}
    rules = {
        key: texts if key == "otherwise" else list(map(TABLE.rule, texts))
        for key, texts in role["commands"].items()
    }
    web = [role["web"]] if "web" in role else []
    held = Files(files, body, home)
    return lambda line: judge_line(line, body, rules, CATALOG, held, web)
