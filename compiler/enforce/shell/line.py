"""Walks a command line as bash would run it, and judges each command and redirection in it."""

import os
import re
from collections.abc import Iterable
from typing import Any, NamedTuple

from ..answer import Answer, Unclear, strictest
from ..files import Files
from . import tools
from .commands import Commands
from .paths import LinePaths
from .rules import CommandCatalog, CommandRules
from .tools import Node, TooLarge
from .words import Expander, State, Word

MOST_COMMANDS = 2000
MOST_INNER_LINES = 32
_MOST_STATES = 16
# Where shfmt and bash read a line differently.
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f]")
_CONTINUED_COMMENT = re.compile(r"(^|[\s;&|()])#[^\n]*\\\n")
_MISREAD_IN_BACKQUOTES = re.compile(r"[\\#]")

States = frozenset[State]


class _Outcome(NamedTuple):
    """The states that the shell may be in after a statement has succeeded, and after it has failed."""

    succeeded: States
    failed: States

    @property
    def either(self) -> States:
        return self.succeeded | self.failed


def judge_line(
    line: str,
    folder: str,
    rules: CommandRules,
    catalog: CommandCatalog,
    files: Files,
    web: list[list[str]] | None = None,
) -> Answer:
    """The strictest answer for any part of the line, which starts in that folder."""
    walk = _Walk(rules, catalog, files, web or [])
    try:
        answers = walk.line(line, folder)
    except TooLarge as limit:
        return Answer("refused", str(limit))
    except RecursionError:
        return Answer("refused", "the line is nested too deeply")
    answers += map(walk.commands.unlisted, walk.paths.doubts(walk.count))
    return strictest(answers)


class _Walk:
    def __init__(
        self, rules: CommandRules, catalog: CommandCatalog, files: Files, web: list[list[str]]
    ) -> None:
        self.paths = LinePaths(files)
        self.commands = Commands(rules, catalog, self.paths, web, self.line)
        self.count = 0
        self._lines = 0
        self._text = ""
        self._answers: list[Answer] = []
        self._expand = Expander(files.home, self._nested, self._unclear, self.paths.globs)

    def line(self, text: str, folder: str) -> list[Answer]:
        self._lines += 1
        if self._lines > MOST_INNER_LINES:
            raise TooLarge(f"the line starts more than {MOST_INNER_LINES} other shells")
        outer = self._answers, self._text
        self._answers, self._text = [], text
        if _CONTROL.search(text) or _CONTINUED_COMMENT.search(text):
            self._unclear("the line has characters that shells read in different ways")
        try:
            statements = tools.syntax_tree(text).get("Stmts", [])
            self._list(statements, frozenset([State(folder)]))
        except Unclear as doubt:
            self._unclear(str(doubt))
        answers = self._answers or [Answer("allowed", "it runs no command")]
        self._answers, self._text = outer
        return answers

    def _unclear(self, reason: str) -> None:
        self._answers.append(self.commands.unlisted(reason))

    def _nested(self, node: Any, state: State) -> None:
        """Judges every statement anywhere in a node. What they change stays in their subshell."""
        if isinstance(node, list):
            for item in node:
                self._nested(item, state)
        elif isinstance(node, dict) and "Cmd" in node:
            self._statement(node, frozenset([state]))
        elif isinstance(node, dict):
            if node.get("Backquotes") and _MISREAD_IN_BACKQUOTES.search(self._source(node)):
                self._unclear("the line has a backslash or `#` inside backquotes")
            self._list(node.get("Stmts", []), frozenset([state]))
            self._nested([value for key, value in node.items() if key != "Stmts"], state)

    def _source(self, node: Node) -> str:
        text = self._text.encode(errors="surrogatepass")
        return text[node["Pos"]["Offset"] : node["End"]["Offset"]].decode(errors="replace")

    def _list(self, statements: Iterable[Node], states: States) -> _Outcome:
        outcome = _Outcome(states, frozenset())
        for statement in statements:
            outcome = self._statement(statement, outcome.either)
        return outcome

    def _statement(self, statement: Node, states: States) -> _Outcome:
        if len(states) > _MOST_STATES:
            self._unclear(
                "the line can be in too many folders, or its variables have too many values"
            )
            states = frozenset([min(states, key=str)])
        self.count += len(states)
        if self.count > MOST_COMMANDS:
            raise TooLarge(f"the line runs more than {MOST_COMMANDS:,} commands")
        for state in states:
            for redirection in statement.get("Redirs", []):
                self._redirection(redirection, state)
        outcome = _Outcome(states, states)
        if "Cmd" in statement:
            outcome = self._command(statement["Cmd"], states)
        if statement.get("Background") or statement.get("Coprocess"):
            return _Outcome(states, states)
        if "Redirs" in statement:
            # If one fails, the command does not run.
            outcome = outcome._replace(failed=outcome.failed | states)
        if statement.get("Negated"):
            return _Outcome(succeeded=outcome.failed, failed=outcome.succeeded)
        return outcome

    def _command(self, node: Node, states: States) -> _Outcome:
        kind = node["Type"]
        if kind == "CallExpr":
            return _joined(self._call(node, state) for state in states)
        if kind == "BinaryCmd":
            return self._binary(node, states)
        if kind == "Block":
            return self._list(node.get("Stmts", []), states)
        if kind == "IfClause":
            return self._if(node, states)
        if kind == "ForClause" and "Items" in node["Loop"] and not node.get("Select"):
            return _joined(self._for(node, state) for state in states)
        if kind == "TimeClause" and "Stmt" in node:
            return self._statement(node["Stmt"], states)
        if kind != "Subshell":
            self._unclear("the line has a construct that amac does not follow, such as a function")
        for state in states:
            self._nested(node, state)
        return _Outcome(states, states)

    def _binary(self, node: Node, states: States) -> _Outcome:
        first = self._statement(node["X"], states)
        if node["Op"] == "&&":
            second = self._statement(node["Y"], first.succeeded)
            return _Outcome(second.succeeded, first.failed | second.failed)
        if node["Op"] == "||":
            second = self._statement(node["Y"], first.failed)
            return _Outcome(first.succeeded | second.succeeded, second.failed)
        # Some shells run the end of a pipeline themselves, and keep what it changes.
        after = states | self._statement(node["Y"], states).either
        return _Outcome(after, after)

    def _if(self, node: Node, states: States) -> _Outcome:
        """An `else` is a clause with no condition."""
        condition = self._list(node.get("Cond", []), states)
        after = self._list(node.get("Then", []), condition.succeeded).either
        if "Else" in node:
            after |= self._if(node["Else"], condition.failed).either
        else:
            after |= condition.failed
        return _Outcome(after, after)

    def _for(self, node: Node, state: State) -> _Outcome:
        name = node["Loop"]["Name"]["Value"]
        self._answers += self.commands.setting(name, exported=False)
        states = frozenset([state])
        for item in self._arguments(node["Loop"]["Items"], state):
            entering = frozenset(each.setting(name, item.text) for each in states)
            after = self._list(node.get("Do", []), entering).either
            if item.loose and after != entering:
                self._unclear("a loop of unknown length changes the folder or a variable")
            states = after
        return _Outcome(states, states)

    def _arguments(self, words: Iterable[Node], state: State) -> list[Word]:
        return [argument for word in words for argument in self._expand.arguments(word, state)]

    def _call(self, node: Node, state: State) -> _Outcome:
        words = self._arguments(node.get("Args", []), state)
        after = state
        for assignment in node.get("Assigns", []):
            name = assignment["Name"]["Value"]
            self._answers += self.commands.setting(name, exported=bool(words))
            value = self._expand.value(assignment.get("Value", {}), after)
            if assignment.keys() & {"Append", "Index", "Array"}:
                self._unclear("the line uses an array, or appends to a variable")
                self._nested(assignment, after)
            after = after.setting(name, value)
        if not words:
            return _Outcome(frozenset([after]), frozenset([after]))
        if words[0].text == "cd":
            return _Outcome(self._cd(words, state), frozenset([state]))
        self._answers += self.commands.answers(words, state.folder)
        return _Outcome(frozenset([state]), frozenset([state]))

    def _cd(self, words: list[Word], state: State) -> States:
        """Bash takes `..` off the path as written and, if that leads nowhere, off the real one."""
        self._answers += self.commands.objections_to(words)
        target = words[1].text if len(words) == 2 else None
        if not target or target.startswith("-") or words[1].loose or os.environ.get("CDPATH"):
            self._unclear("the folder that `cd` leads to cannot be told")
            return frozenset([state])
        path = os.path.join(state.folder, target)
        folders = [os.path.normpath(path)]
        if os.path.realpath(path) != os.path.realpath(folders[0]):
            folders.append(os.path.realpath(path))
        return frozenset(state._replace(folder=folder) for folder in folders)

    def _redirection(self, node: Node, state: State) -> None:
        operator, number = node["Op"], node.get("N", {}).get("Value")
        if number not in ((None, "0") if operator.startswith("<") else (None, "1", "2")):
            self._unclear("the line redirects an unusual file descriptor")
        if operator in ("<<", "<<-"):
            self._here_document(node, state)
            return
        if operator == "<<<":
            self._expand.value(node["Word"], state)
            return
        for word in self._expand.arguments(node["Word"], state):
            if operator == ">&" and word.text in ("1", "2", "-"):
                continue
            if word.text is None or operator not in ("<", ">", ">>", ">|", "&>", "&>>"):
                self._unclear("where a redirection leads cannot be told")
                continue
            try:
                self._file(operator, os.path.join(state.folder, word.text))
            except Unclear as doubt:
                self._unclear(str(doubt))

    def _file(self, operator: str, path: str) -> None:
        if operator == "<":
            self._answers += self.paths.reading(path)
        else:
            self._answers += self.paths.redirecting(path)

    def _here_document(self, node: Node, state: State) -> None:
        parts = node["Word"]["Parts"]
        delimiter = self._source(node["Word"])
        if len(parts) > 1 or not re.fullmatch(r"""(["']?)[\w.-]+\1""", delimiter):
            self._unclear("the end of a here-document cannot be told")
        if parts[0]["Type"] == "Lit":
            if "\\\n" in self._text:
                self._unclear("a backslash could join two lines of a here-document")
            self._expand.value(node.get("Hdoc", {}), state)


def _joined(outcomes: Iterable[_Outcome]) -> _Outcome:
    succeeded: States = frozenset()
    failed: States = frozenset()
    for outcome in outcomes:
        succeeded, failed = succeeded | outcome.succeeded, failed | outcome.failed
    return _Outcome(succeeded, failed)
