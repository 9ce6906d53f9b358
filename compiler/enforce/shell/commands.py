"""The answer for one command of a line."""

import os
import re
from collections.abc import Callable, Iterator, Sequence

from ..answer import Answer, Unclear
from ..web import fetching
from . import tools
from .matching import leading_words, matches_narrowly, matches_widely
from .paths import LinePaths
from .rules import CommandCatalog, CommandRule, CommandRules
from .usage import Usage
from .words import UNKNOWN_WORDS, Word

_SCRIPT_FILE = re.compile(r"[\w./][\w./-]*")
_ASSIGNMENT = re.compile(r"([^=]+)=")
# How far into a command's words another is looked for.
_MOST_WRAPPING_WORDS = 64


class Commands:
    """`inner_line` gives the answers for a line that a command runs, in some folder."""

    def __init__(
        self,
        rules: CommandRules,
        catalog: CommandCatalog,
        paths: LinePaths,
        web: list[list[str]],
        inner_line: Callable[[str, str], list[Answer]],
    ) -> None:
        self._rules = rules
        self._catalog = catalog
        self._paths = paths
        self._web = web
        self._inner_line = inner_line

    def unlisted(self, reason: str) -> Answer:
        """The answer for what no rule lets run."""
        if self._rules.get("otherwise") == "deny":
            return Answer("refused", reason, "commands.otherwise: deny")
        return Answer("asks", reason)

    def setting(self, name: str, exported: bool) -> Iterator[Answer]:
        """A lower-case variable that is not exported is the line's own. Others can steer a program."""
        is_own = not exported and re.fullmatch(r"[a-z][a-z0-9_]*", name) and name not in os.environ
        if not is_own and name not in self._catalog["variables"]:
            yield self.unlisted(f"setting `{name}` can change what a command runs or writes")

    def answers(self, words: Sequence[Word], folder: str) -> list[Answer]:
        if words[0].text is None or words[0].loose:
            return [self.unlisted("a command's name is known only when the line runs")]
        usage = Usage(words, self._catalog)
        found = list(self._objections(usage))
        found += self._of_usage(usage, folder)
        return [each._replace(command=each.command or usage.name) for each in found]

    def objections_to(self, words: Sequence[Word]) -> Iterator[Answer]:
        return self._objections(Usage(words, self._catalog))

    def _objections(self, usage: Usage) -> Iterator[Answer]:
        for rule in self._rules.get("deny", []):
            if matches_widely(rule, usage):
                yield Answer("refused", f"`{rule['text']}` is denied", _statement("deny", rule))
        for rule in self._rules.get("ask", []):
            if matches_widely(rule, usage):
                yield Answer("asks", f"`{rule['text']}` needs a person", _statement("ask", rule))

    def _of_usage(self, usage: Usage, folder: str) -> list[Answer]:
        found = [self.unlisted(doubt) for doubt in usage.doubts]
        is_plain = not usage.doubts and "/" not in usage.program
        if (
            is_plain
            and usage.does in ("wraps", "shell")
            and (inner := self._wrapped(usage, folder))
        ):
            return inner
        found += self._behind_it(usage, folder)
        found.append(self._permission(usage, folder))
        found += self._addresses(usage)
        try:
            for answer in self._paths.of_command(usage, folder):
                found.append(answer)
            if usage.does not in ("reads", "changes"):
                found += self._hidden_operands(usage, folder)
        except Unclear as doubt:
            found.append(self.unlisted(str(doubt)))
        return found

    def _wrapped(self, usage: Usage, folder: str) -> list[Answer]:
        """The answers for what a wrapper runs, which adds nothing of its own."""
        if usage.does == "shell":
            lines = usage.texts("line")
            return self._inner_line(lines[0], folder) if lines else []
        words = list(usage.values["command"])
        found: list[Answer] = []
        while usage.name == "env" and words and (name := _ASSIGNMENT.match(words[0].text or "")):
            found += self.setting(name[1], exported=True)
            del words[0]
        if not words:
            return []
        if usage.entry.get("appends"):
            words.append(UNKNOWN_WORDS)
        return found + self.answers(words, folder)

    def _behind_it(self, usage: Usage, folder: str) -> Iterator[Answer]:
        """What `deny` and `ask` say to any command that may start at one of its arguments."""
        is_known = usage.name in self._catalog["commands"]
        starts = set(usage.entry.get("starts", ())).intersection(usage.flags)
        if is_known and not starts and usage.does not in ("wraps", "shell", "starts", "evaluates"):
            return
        if not is_known and self._grant(usage, "allow", "trusted", by_name=True):
            return
        words = usage.all_words[: _MOST_WRAPPING_WORDS + 1]
        for position, word in enumerate(words):
            if word.text is None:
                continue
            inner = Usage(usage.all_words[position:], self._catalog)
            found = list(self._objections(inner)) if position else []
            if inner.entry.get("takes_lines"):
                found += self._in_lines(inner, folder)
            yield from found if is_known else map(self._perhaps, found)

    def _perhaps(self, objection: Answer) -> Answer:
        """Nothing says that an unknown program runs its arguments, so a denial among them only asks."""
        answer = self.unlisted(f"{objection.reason}, and may be run")
        return answer._replace(statement=answer.statement or objection.statement)

    def _in_lines(self, usage: Usage, folder: str) -> Iterator[Answer]:
        texts = [word.text for word in usage.all_words[1:] if word.text is not None]
        operands = " ".join(text for text in texts if not text.startswith("-"))
        for line in {operands, *(text for text in texts if " " in text)}:
            for answer in self._inner_line(line, folder):
                if answer.statement.startswith(("commands.deny", "commands.ask")):
                    yield answer

    def _permission(self, usage: Usage, folder: str) -> Answer:
        name = f"`{usage.name}`"
        in_body = os.path.realpath(folder) == self._paths.files.body
        if "/" in usage.program and not (os.path.isabs(usage.program) or in_body):
            return self.unlisted(f"`{usage.program}` is another file from that folder")
        if rule := self._grant(usage, "trusted"):
            return Answer("allowed", f"{name} is trusted", _statement("trusted", rule))
        if usage.does == "reads" and "/" not in usage.program and not _has_code(usage, None):
            return Answer("allowed", f"{name} only reads")
        rule = self._grant(usage, "allow")
        if rule is None:
            key = "trusted" if _has_code(usage, None) else "allow"
            command = usage.program if "/" in usage.program else usage.name
            answer = self.unlisted(f"{name} is not among the commands that the role allows")
            return answer._replace(would_allow=f"commands.{key}: {command}")
        if _has_code(usage, rule):
            answer = self.unlisted(f"{name} is allowed, but here it could run or show anything")
            return answer._replace(would_allow=_statement("trusted", rule))
        return Answer("allowed", f"{name} is allowed", _statement("allow", rule))

    def _grant(self, usage: Usage, *keys: str, by_name: bool = False) -> CommandRule | None:
        """The longest rule that matches."""
        lists = {"allow": self._rules.get("allow", []), "trusted": self._rules.get("trusted", [])}
        rules = [rule for key in keys for rule in lists[key] if matches_narrowly(rule, usage)]
        rules = [rule for rule in rules if not (by_name and rule["words"] == ["*"])]
        return max(rules, key=lambda rule: len(rule["words"]), default=None)

    def _addresses(self, usage: Usage) -> Iterator[Answer]:
        """Holds to `web` each URL that a command shows it will fetch."""
        if usage.entry.get("fetches"):
            urls = [word.text for word in usage.operands if "://" in (word.text or "")]
            yield from filter(None, (fetching(str(url), self._web) for url in urls))

    def _hidden_operands(self, usage: Usage, folder: str) -> Iterator[Answer]:
        """What a program does with an argument is not known, but a hidden file is no business of its."""
        for word in usage.operands:
            path = os.path.join(folder, word.text or "")
            if os.path.lexists(path) and not path.startswith(("/dev/", "/proc/")):
                answer = self._paths.files.reading(path)
                if answer and answer.statement.startswith("files.hidden"):
                    yield answer


def _statement(key: str, rule: CommandRule) -> str:
    return f"commands.{key}: {rule['text']}"


def _has_code(usage: Usage, rule: CommandRule | None) -> bool:
    """Whether the line, and no file or rule, says what the command will run."""
    scripts = usage.texts("script")
    if usage.name == "sed":
        extended = not {"-E", "-r", "--regexp-extended"}.isdisjoint(usage.flags)
        return not tools.is_plain_sed(scripts, extended)
    if "risky" in usage.entry:
        return any(re.search(usage.entry["risky"], script, re.DOTALL) for script in scripts)
    if usage.does in ("reads", "changes", "runs"):
        return False
    own_words = len(usage.name.split())
    named = leading_words(rule) if rule else []
    if len(named) > own_words and not named[-1].startswith("-"):
        return False
    if usage.does not in ("interprets", "shell") or len(usage.words) == own_words:
        return True
    script = usage.words[own_words].text or ""
    return not _SCRIPT_FILE.fullmatch(script) or not {"dev", "proc"}.isdisjoint(script.split("/"))
