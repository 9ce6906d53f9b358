"""Whether Gemini's rules will put a call to a person. Only a call that asks pays for this module."""

import json
import re
from pathlib import Path
from typing import Any

from ..mcp.disks import RealDisk
from ..mcp.reading import Reader
from .policy import RankedRule, ranked_rules
from .read import config_files, policy_files


def obstacle_to_asking(tool: str, arguments: dict[str, Any], marked: dict[str, Any]) -> str | None:
    """Why the call must be refused instead.

    The rule for the mark outranks the user's own denials, so those are applied here. Gemini still
    applies them to each part of a command line.
    """
    rules = _rules(tool)
    not_our_questions = [rule for rule in rules if not _is_our_question(rule)]
    unmarked = [rule for rule in not_our_questions if _matches(rule, arguments)]
    if unmarked and unmarked[0].decision == "deny":
        return "One of Gemini's own rules denies it"
    deciding = next((rule for rule in rules if _matches(rule, marked)), None)
    if deciding is None or deciding.decision == "allow":
        return "Gemini has no rule that would ask about it: run `amac apply`"
    return None


def rule_asks(tool: str) -> bool:
    """Whether the strongest rule for the tool holds back every call."""
    return any(rule.decision != "allow" and not rule.is_conditional for rule in _rules(tool)[:1])


def _rules(tool: str) -> list[RankedRule]:
    """The strongest first."""
    reader = Reader(RealDisk(), config_files(Path.cwd()))
    settings = reader.load("settings")
    policies = reader.load_from(policy_files(settings, Path.cwd()))
    ranked, _ = ranked_rules(reader.load("managed policies"), policies, settings)
    rules = [rule for rule in ranked if rule.binds_own(tool) and rule.helper is None]
    return sorted(rules, key=lambda rule: -rule.rank)


def _is_our_question(rule: RankedRule) -> bool:
    return rule.decision == "ask" and rule.config.file.name == "amac.toml"


def _matches(rule: RankedRule, arguments: dict[str, Any]) -> bool:
    """As Gemini does: a pattern is searched for in the arguments' JSON, with nulls round each pair."""
    pairs = [f"\0{_json(key)}:{_json(arguments[key])}\0" for key in sorted(arguments)]
    conditions = rule.conditions
    pattern = conditions.get("argsPattern", "")
    if prefixes := conditions.get("commandPrefix"):
        prefixes = [prefixes] if isinstance(prefixes, str) else prefixes
        starts = "|".join(re.escape(_json(prefix)[1:-1]) for prefix in prefixes)
        pattern = rf'\0"command":"(?:{starts})(?:[\s"]|\\")'
    elif regex := conditions.get("commandRegex"):
        pattern = rf'\0"command":"(?:{regex})'
    try:
        return bool(re.search(pattern, "{" + ",".join(pairs) + "}"))
    except re.error:
        return rule.decision == "deny"


def _json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"), sort_keys=True)
