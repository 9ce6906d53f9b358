"""Reads and writes a `.rules` file: calls such as `prefix_rule(pattern=["git"])`, in Starlark.

As data, the file maps each function's name to a list with the arguments of each call.
"""

import ast
import json
from typing import Any

from ..model import ids
from ..model.findings import BadInput, Finding, Location


def parse_rules(text: str, file: str) -> dict[str, list[dict[str, Any]]]:
    """Starlark is a subset of Python. Nothing is run, so only plain values can be read."""
    try:
        statements = ast.parse(text).body
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        raise _not_plain(file, getattr(error, "lineno", None)) from None
    calls: dict[str, list[dict[str, Any]]] = {}
    for statement in statements:
        match statement:
            case ast.Expr(ast.Call(ast.Name(function), [], keywords)):
                try:
                    arguments = {str(each.arg): ast.literal_eval(each.value) for each in keywords}
                except (ValueError, TypeError):
                    raise _not_plain(file, statement.lineno) from None
                calls.setdefault(function, []).append(arguments)
            case ast.Expr(ast.Constant()):
                pass
            case _:
                raise _not_plain(file, statement.lineno)
    return calls


def rules_text(calls: dict[str, list[dict[str, Any]]]) -> str:
    """The values must be texts, or lists of them."""
    lines = []
    for function, every_call in calls.items():
        for arguments in every_call:
            written = [f"{name}={_value(value)}" for name, value in arguments.items()]
            lines.append(f"{function}({', '.join(written)})\n")
    return "".join(lines)


def _value(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)


def _not_plain(file: str, line: int | None) -> BadInput:
    message = "amac can read only calls with named, plain values in a rules file"
    help = 'write each rule like `prefix_rule(pattern=["git", "push"], decision="forbidden")`'
    return BadInput(Finding(rule=ids.SYNTAX, message=message, at=Location(file, line), help=help))
