"""How the guard makes Codex ask about a command line. Only a call that asks pays for this module."""

import os
import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ..mcp.disks import RealDisk
from ..mcp.reading import Reader
from .read import config_files

# These words change nothing, and need no program of amac's inside the sandbox.
MARKER = ["env", "AMAC_ASKS=1"]


def asking_line(line: str) -> str:
    return shlex.join([*MARKER, "bash", "-c", line])


def obstacle_to_asking(line: str) -> str | None:
    """Why the line must be refused instead.

    Codex's rules see only the rewritten line, so the user's own denials are applied here.
    """
    reader = Reader(RealDisk(), config_files(Path.cwd()))
    rules = [rule for config in reader.load("rules") for rule in config.items("prefix_rule")]
    for config in reader.load("requirements"):
        rules += map(_from_requirement, config.items("rules", "prefix_rules"))
    for finding in reader.unreadable:
        return f"a rule in `{finding.at and finding.at.file}` may forbid it, and amac cannot read that file"
    if not any(_decides(rule, MARKER, "prompt") for rule in rules):
        return "it needs a person, and Codex lacks the rule by which amac asks: run `amac apply`"
    for words in _commands(line):
        if any(_decides(rule, words, "forbidden") for rule in rules):
            return f"one of Codex's own rules forbids `{words[0]}` with these arguments"
    return None


def _from_requirement(rule: dict[str, Any]) -> dict[str, Any]:
    pattern = [word.get("token", word.get("any_of")) for word in rule["pattern"]]
    return {**rule, "pattern": pattern}


def _decides(rule: dict[str, Any], words: list[str], decision: str) -> bool:
    """Each place in a pattern has a word, or a list to choose from."""
    choices = [each if isinstance(each, list) else [each] for each in rule["pattern"]]
    if rule.get("decision") != decision or len(words) < len(choices):
        return False
    programs, *others = choices
    is_program = words[0] in programs or os.path.basename(words[0]) in programs
    return is_program and all(word in each for word, each in zip(words[1:], others, strict=False))


def _commands(line: str) -> Iterator[list[str]]:
    """The words of each command. Codex's own rules match only in a line this plain."""
    lexer = shlex.shlex(line, posix=True, punctuation_chars=";&|\n")
    lexer.whitespace, lexer.whitespace_split, lexer.commenters = " \t\r", True, ""
    words: list[str] = []
    try:
        for word in lexer:
            if word and not word.strip(";&|\n"):
                yield words
                words = []
            else:
                words.append(word)
    except ValueError:
        pass
    yield words
