"""Matches a command against a rule: widely for `deny` and `ask`, narrowly for what grants."""

import os
import re

from .rules import END, CommandRule
from .usage import Usage, is_spelling


def leading_words(rule: CommandRule) -> list[str]:
    return [word for word in rule["words"] if word != END]


def matches_narrowly(rule: CommandRule, usage: Usage) -> bool:
    """The command starts with the rule's words, as they are written."""
    if rule["words"] == ["*"]:
        return True
    patterns = leading_words(rule)
    if len(usage.words) < len(patterns):
        return False
    if rule["words"][-1] == END and len(usage.words) > len(patterns):
        return False
    for pattern, word in zip(patterns, usage.words, strict=False):
        if word.text is None or not _fits(word.text, pattern):
            return False
        is_other_flag = word.text.startswith("-") and not pattern.startswith("-")
        if word.text != pattern and (is_other_flag or ".." in word.text.split("/")):
            return False
    return "/" in rule["words"][0] or "/" not in usage.program


def matches_widely(rule: CommandRule, usage: Usage) -> bool:
    """The program by any path or name, with the rule's other words and flags anywhere after it."""
    programs, *others = rule["names"]
    if not _any_fits([os.path.basename(usage.program), usage.name.split(" ")[0]], programs):
        return False
    if others and usage.subcommand and not _any_fits([usage.subcommand], others[0]):
        return False
    texts = [word.text for word in usage.all_words[1:] if word.text is not None]
    plain = [reading for text in texts for reading in _as_plain_word(text)]
    if not all(_any_fits(plain, spellings) for spellings in others):
        return False
    flags = list(usage.flags)
    for operand in usage.operands:
        flags += _as_flags(operand.text or "")
    return all(_has_flag(flags, spellings) for spellings in rule["flags"])


def _as_plain_word(text: str) -> list[str]:
    """The word, the path that it names, and a value that is attached to a flag."""
    if text.startswith("--"):
        return [text.partition("=")[2]]
    if text.startswith("-"):
        return [text[2:]]
    return [text, os.path.normpath(text)]


def _as_flags(operand: str) -> list[str]:
    """An operand can be a flag of some other command, or stand for one, as `+main` does in git."""
    flags = [operand.partition("=")[0]]
    if re.match(r"-[^-]", operand):
        flags += [f"-{letter}" for letter in operand[1:]]
    return flags


def _has_flag(flags: list[str], spellings: list[str]) -> bool:
    is_shortened = any(is_spelling(flag, each) for flag in flags for each in spellings)
    return is_shortened or _any_fits(flags, spellings)


def _any_fits(texts: list[str], patterns: list[str]) -> bool:
    return any(_fits(text, pattern) for text in texts for pattern in patterns)


def _fits(text: str, pattern: str) -> bool:
    if "*" not in pattern:
        return text == pattern
    from fnmatch import fnmatchcase

    return fnmatchcase(text, re.sub(r"[?\[]", r"[\g<0>]", pattern))
