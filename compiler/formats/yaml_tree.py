"""YAML text to a tree of located nodes, refusing what would hide a mistake or exhaust the machine.

The tree is built from the parser's events. Composing it in libyaml would recurse without limit,
and its loaders keep the last of two equal keys in silence.
"""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple, NoReturn

import yaml

from ..model import ids
from ..model.findings import BadInput, Finding, Location
from ..model.ids import RuleId
from ..model.words import quote
from .document import Step, repeated_key
from .text import MAX_DEPTH, too_deep
from .yaml_errors import QUOTE_GLOBS, syntax_finding

MAX_VALUES = 500_000
MAX_ALIASED_VALUES = 100_000

_Parser = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_LINE_BREAK = re.compile("\r\n|[\n\r\x85\u2028\u2029]")
_TEXT_TAG = "tag:yaml.org,2002:str"


class Node:
    """`value` is text, a list of nodes, or a dict of nodes whose own nodes are in `keys`."""

    __slots__ = ("event", "keys", "value")
    keys: "dict[str, Node]"

    def __init__(self, value: Any, event: Any) -> None:
        self.value = value
        self.event = event


class _Anchored(NamedTuple):
    """A node with an anchor, and how many values and levels each alias of it adds."""

    node: Node
    values: int
    levels: int


class Tree:
    def __init__(self, text: str, file: str, findings: list[Finding]) -> None:
        self._file = file
        self._findings = findings
        self._lines = _LINE_BREAK.split(text)
        # An anchor stands for None until its node has been read to the end.
        self._anchors: dict[str, _Anchored | None] = {}
        self._values = 0
        self._aliased_values = 0
        self._deepest = 0
        try:
            self._parser = _Parser(text)
            self.root = self._document()
        except yaml.YAMLError as error:
            raise BadInput(syntax_finding(error, text, self._lines, file)) from None

    def locate(self, path: Sequence[Step], key: bool) -> Location:
        node = self.root
        key_node = None
        for step in path:
            try:
                child = node.value[step]
            except (LookupError, TypeError):
                break
            if not isinstance(child, Node):
                break
            if isinstance(step, str):
                key_node = node.keys[step]
            else:
                key_node = None
            node = child
        has_text = isinstance(node.value, str) and node.value != ""
        if key_node and (key or not has_text):
            return self._location(key_node.event)
        return self._location(node.event)

    def _location(self, event: Any) -> Location:
        start, end = event.start_mark, event.end_mark
        source = ""
        if start.line < len(self._lines):
            source = self._lines[start.line]
        if end.line == start.line:
            width = end.column - start.column
        else:
            width = len(source) - start.column
        return Location(
            file=self._file,
            line=start.line + 1,
            column=start.column + 1,
            width=width or 1,
            source=source,
        )

    def _refuse(self, rule: RuleId, message: str, event: Any, help: str) -> NoReturn:
        raise BadInput(Finding(rule=rule, message=message, at=self._location(event), help=help))

    def _document(self) -> Node:
        next_event = self._parser.get_event
        next_event()  # The start of the stream.
        if isinstance(next_event(), yaml.StreamEndEvent):
            at = Location(file=self._file, line=1)
            help = "start it with `version: 1`"
            raise BadInput(Finding(rule=ids.SYNTAX, message="the file is empty", at=at, help=help))
        root = self._node(next_event(), 0)
        next_event()  # The end of the document.
        while not isinstance(extra := next_event(), yaml.StreamEndEvent):
            # A closing `---` opens a document with nothing in it, which loses nothing.
            if getattr(next_event(), "value", True):
                message = "the file holds a second YAML document"
                self._refuse(ids.SYNTAX, message, extra, "remove this `---`")
            next_event()
        return root

    def _node(self, event: Any, depth: int) -> Node:
        kind = type(event)
        if kind is yaml.AliasEvent:
            return self._alias(event, depth)
        if event.tag is not None and event.tag != _TEXT_TAG:
            message = f"YAML tag {quote(event.tag)} has no meaning here"
            help = (
                "there is no `!name` form: list tools to exclude under `deny`, and quote other text"
            )
            self._refuse(ids.SYNTAX, message, event, help)
        if self._values >= MAX_VALUES:
            message = f"the file has more than {MAX_VALUES:,} values"
            self._refuse(ids.LIMIT, message, event, "split it")
        self._values += 1
        if event.anchor is not None:
            return self._anchored(event, depth)
        if kind is yaml.ScalarEvent:
            return Node(event.value, event)
        return self._collection(event, depth + 1)

    def _anchored(self, event: Any, depth: int) -> Node:
        """Reads a node that has been counted already, and notes its size for its aliases."""
        values_before = self._values - 1
        deepest_before = self._deepest
        self._deepest = depth
        self._anchors[event.anchor] = None
        if type(event) is yaml.ScalarEvent:
            node = Node(event.value, event)
        else:
            node = self._collection(event, depth + 1)
        self._anchors[event.anchor] = _Anchored(
            node=node, values=self._values - values_before, levels=self._deepest - depth
        )
        self._deepest = max(deepest_before, self._deepest)
        return node

    def _descend(self, event: Any, depth: int) -> None:
        if depth > MAX_DEPTH:
            raise BadInput(too_deep(self._location(event)))
        self._deepest = max(self._deepest, depth)

    def _collection(self, event: Any, depth: int) -> Node:
        self._descend(event, depth)
        next_event = self._parser.get_event
        if type(event) is yaml.SequenceStartEvent:
            node = Node([], event)
            while type(item := next_event()) is not yaml.SequenceEndEvent:
                node.value.append(self._node(item, depth))
            return node

        node = Node({}, event)
        node.keys = {}
        while type(key_event := next_event()) is not yaml.MappingEndEvent:
            key = self._node(key_event, depth)
            value = self._node(next_event(), depth)
            name = key.value
            if type(name) is not str:
                help = "look for a stray bracket or brace"
                self._refuse(ids.SYNTAX, "a key must be a plain name", key_event, help)
            elif name == "<<":
                self._findings.append(_merge_key(self._location(key_event)))
            elif name in node.keys:
                first = self._location(node.keys[name].event)
                self._findings.append(repeated_key(name, first, self._location(key_event)))
            else:
                node.keys[name] = key
                node.value[name] = value
        return node

    def _alias(self, event: Any, depth: int) -> Node:
        name = quote("*" + event.anchor)
        if event.anchor not in self._anchors:
            message = f"{name} is read as a YAML alias, and has no anchor"
            self._refuse(ids.SYNTAX, message, event, QUOTE_GLOBS)
        anchored = self._anchors[event.anchor]
        if anchored is None:
            self._refuse(ids.LIMIT, f"alias {name} contains itself", event, "remove it")
        self._values += anchored.values
        self._aliased_values += anchored.values
        if self._aliased_values > MAX_ALIASED_VALUES:
            message = f"aliases expand to more than {MAX_ALIASED_VALUES:,} values"
            help = "share grants with `extends` or a catalog's `sets`"
            self._refuse(ids.LIMIT, message, event, help)
        self._descend(event, depth + anchored.levels)
        return anchored.node


def _merge_key(at: Location) -> Finding:
    help = "use `extends`: with `<<`, a role's own `deny` would replace the merged one"
    return Finding(rule=ids.SYNTAX, message="merge keys are not read", at=at, help=help)
