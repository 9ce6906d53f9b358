"""Works out the arguments that bash makes of a word, as far as that is certain."""

import os
import re
from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import NamedTuple

from .tools import Node

# What bash fills in by itself, and what shows nothing of the environment.
_OWN_VARIABLES = ("?", "#", "$", "!")
_PLAIN_FIELDS = {"Type", "Pos", "End", "Dollar", "Short", "Param", "Rbrace"}
_ESCAPES = {"n": "\n", "t": "\t", "\\": "\\", "'": "'", '"': '"'}


class Word(NamedTuple):
    """One argument, whose `text` is None if only running the line would tell.

    It is `loose` if it comes from a glob or an unquoted substitution, which may give more or fewer.
    """

    text: str | None
    loose: bool = False


UNKNOWN_WORDS = Word(None, loose=True)


class State(NamedTuple):
    """The working folder, and the variables that the line has set."""

    folder: str
    variables: tuple[tuple[str, str | None], ...] = ()

    def setting(self, name: str, value: str | None) -> "State":
        variables = {**dict(self.variables), name: value}
        return self._replace(variables=tuple(sorted(variables.items())))


class _Piece(NamedTuple):
    text: str | None
    quoted: bool


class Expander(NamedTuple):
    """`nested` judges the commands inside a part. `unclear` is told what cannot be read.

    `globs` gains each pattern that was matched against today's files.
    """

    home: str
    nested: Callable[[Node, State], None]
    unclear: Callable[[str], None]
    globs: list[str]

    def arguments(self, word: Node, state: State) -> list[Word]:
        pieces = self._pieces(word, state)
        if any(piece.text is None for piece in pieces):
            may_split = any(piece.text is None and not piece.quoted for piece in pieces)
            return [Word(None, loose=may_split)]
        # With each quoted piece masked, only what bash acts on is left.
        active = "".join("\0" if piece.quoted else str(piece.text) for piece in pieces)
        text = "".join(str(piece.text) for piece in pieces)
        if re.search(r"\{.*(,|\.\.).*\}|\[.*\]|\*\*|^~|[=:]~", active, re.DOTALL):
            return [UNKNOWN_WORDS]
        if "*" in active or "?" in active:
            return self._matches(pieces, state.folder) or [Word(text, loose=True)]
        return [Word(text)]

    def value(self, word: Node, state: State) -> str | None:
        """The word as an assignment or a here-document takes it: neither split nor globbed."""
        pieces = self._pieces(word, state)
        if any(each.text is None or ("~" in each.text and not each.quoted) for each in pieces):
            return None
        return "".join(str(piece.text) for piece in pieces)

    def _pieces(self, word: Node, state: State) -> list[_Piece]:
        parts = word.get("Parts", [])
        first = parts[0]["Value"] if parts and parts[0]["Type"] == "Lit" else ""
        pieces = []
        if first.startswith("~/") or (first == "~" and len(parts) == 1):
            pieces.append(_Piece(self.home, quoted=True))
            parts = [{"Type": "Lit", "Value": first[1:]}, *parts[1:]]
        return [*pieces, *self._parts(parts, state, quoted=False)]

    def _parts(self, parts: list[Node], state: State, quoted: bool) -> Iterator[_Piece]:
        for part, following in pairwise(parts):
            if part.get("Short") and re.match(r"\[|:[A-Za-z&]", following.get("Value", "")):
                self.unclear("zsh reads what follows a variable as a part of it")
        for part in parts:
            yield from self._part(part, state, quoted)

    def _part(self, part: Node, state: State, quoted: bool) -> Iterator[_Piece]:
        kind = part["Type"]
        if kind == "Lit":
            yield from _literal(part.get("Value", ""), quoted)
        elif kind == "SglQuoted":
            text = part.get("Value", "")
            yield _Piece(_unescaped(text) if part.get("Dollar") else text, quoted=True)
        elif kind == "DblQuoted" and not part.get("Dollar"):
            yield from self._parts(part.get("Parts", []), state, quoted=True)
        elif kind == "ParamExp" and part.keys() <= _PLAIN_FIELDS:
            yield self._variable(part["Param"]["Value"], state, quoted)
        elif kind == "CmdSubst" and not (part.get("TempFile") or part.get("ReplyVar")):
            self.nested(part, state)
            yield _Piece(None, quoted)
        elif kind == "ProcSubst" and part["Op"] == "<(":
            self.nested(part, state)
            yield _Piece("/dev/stdin", quoted=True)
        else:
            self.unclear("the line has an expansion that can run code or change a variable")
            self.nested(part, state)
            yield _Piece(None, quoted=False)

    def _variable(self, name: str, state: State, quoted: bool) -> _Piece:
        variables = dict(state.variables)
        if name == "PWD":
            variables[name] = state.folder
        if name not in variables and name not in _OWN_VARIABLES:
            self.unclear(f"`${name}` comes from the environment")
        text = variables.get(name)
        if not quoted and (not text or re.search(r"[\s*?\[\\]", text)):
            return _Piece(None, quoted=False)
        return _Piece(text, quoted=True)

    def _matches(self, pieces: list[_Piece], folder: str) -> list[Word]:
        import glob

        pattern = ""
        for piece in pieces:
            text = str(piece.text)
            pattern += glob.escape(text) if piece.quoted else text.replace("[", "[[]")
        # Before bash 5.2, such a pattern matches `..` too.
        if re.search(r"(^|/)\.(\*+|\**[.?]\**)(/|$)", pattern.replace("..", "\0")):
            return [UNKNOWN_WORDS]
        self.globs.append(os.path.join(glob.escape(folder), pattern))
        return [Word(path, loose=True) for path in sorted(glob.glob(pattern, root_dir=folder))]


def _literal(text: str, quoted: bool) -> Iterator[_Piece]:
    """Takes the backslashes out. Between double quotes, one escapes only a few characters."""
    escape = r'\\([$`"\\\n])' if quoted else r"\\(.)"
    for position, piece in enumerate(re.split(escape, text, flags=re.DOTALL)):
        is_escaped = position % 2 == 1
        if piece and not (is_escaped and piece == "\n"):
            yield _Piece(piece, quoted=quoted or is_escaped)


def _unescaped(text: str) -> str | None:
    """The value of `$'...'`, if it has only the everyday escapes."""
    escapes = re.findall(r"\\(.?)", text, re.DOTALL)
    if not all(each in _ESCAPES for each in escapes):
        return None
    return re.sub(r"\\(.)", lambda found: _ESCAPES[found[1]], text)
