"""Sorts a command's arguments into subcommands, flags and operands, by its entry in the catalog."""

import os
import re
from collections import defaultdict, deque
from collections.abc import Sequence

from .rules import CommandCatalog, Entry
from .words import Word

# The kinds of value that count only if they are attached to their flag.
_ATTACHED = ("optional", "suffix")
# The kinds of which the value cannot matter.
_HARMLESS = ("text", "optional")


class Usage:
    """One command, whose first word is known.

    `name` is its key in the catalog, and `words` are its own without the harmless flags that stand
    before a subcommand. `values` has operands and flags' values by their kind, such as `read`.
    `doubts` say what could not be read with certainty.
    """

    def __init__(self, words: Sequence[Word], catalog: CommandCatalog) -> None:
        self.program = str(words[0].text)
        self.all_words = words
        name = os.path.basename(self.program)
        self.name = catalog["synonyms"].get(name, name)
        self.entry: Entry = catalog["commands"].get(self.name, {})
        self.flags: list[str] = []
        self.flag_words: list[str] = []
        self.operands: list[Word] = []
        self.values: dict[str, list[Word]] = defaultdict(list)
        self.doubts: list[str] = []
        self.words = [words[0]]
        # Its first subcommand, where nothing before that leaves a doubt.
        self.subcommand: str | None = None

        self._waiting = deque(words[1:])
        while self.entry.get("has_subcommands") and self._enter_subcommand(catalog):
            pass
        self.words += self._waiting
        self._read_arguments()
        for flags, changes in self.entry.get("when", {}).items():
            if not set(flags.split()).isdisjoint(self.flags):
                self.entry = self.entry | changes
        self._sort_operands()

    @property
    def does(self) -> str:
        return self.entry.get("does", "runs")

    def texts(self, kind: str) -> list[str]:
        return [word.text for word in self.values[kind] if word.text is not None]

    def _enter_subcommand(self, catalog: CommandCatalog) -> bool:
        is_certain = True
        while self._waiting and _is_flag(self._waiting[0]):
            if "flags" not in self.entry:
                # With no table, a flag's value cannot be told from the subcommand.
                self.words.append(self._waiting[0])
                is_certain = False
            self._read_flag()
        following = self._waiting[0].text if self._waiting else None
        if is_certain and not self.doubts and self.subcommand is None:
            self.subcommand = following
        name = f"{self.name} {following}"
        name = catalog["synonyms"].get(name, name)
        if name not in catalog["commands"]:
            return False
        self.name, self.entry = name, catalog["commands"][name]
        self.words.append(self._waiting.popleft())
        return True

    def _read_arguments(self) -> None:
        style = self.entry.get("style")
        while self._waiting and style != "text":
            if self._waiting[0].text == "--" and style != "words":
                self._waiting.popleft()
                break
            if _is_flag(self._waiting[0]):
                self._read_flag()
            elif style == "leading":
                break
            else:
                self.operands.append(self._waiting.popleft())
        self.operands += self._waiting

    def _read_flag(self) -> None:
        text = str(self._waiting.popleft().text)
        self.flag_words.append(text)
        if text.startswith("--") or self.entry.get("style") == "words":
            flag, equals, value = text.partition("=")
            self._take(flag, value if equals else None)
        elif re.fullmatch(r"-[0-9]+", text) and "-NUM" in self.entry.get("flags", {}):
            self.flags.append("-NUM")
        else:
            for position in range(1, len(text)):
                flag = "-" + text[position]
                if self._kind_of_value(flag):
                    self._take(flag, text[position + 1 :] or None)
                    break
                self._take(flag, None)

    def _kind_of_value(self, flag: str) -> str:
        return self.entry.get("flags", {}).get(flag) or self.entry.get("unsafe", {}).get(flag, "")

    def _take(self, flag: str, attached: str | None) -> None:
        self.flags.append(flag)
        if any(is_spelling(flag, unsafe) for unsafe in self.entry.get("unsafe", {})):
            self._doubt(f"`{flag}` can run or write something else")
        elif "flags" in self.entry and flag not in self.entry["flags"]:
            self._doubt(f"`{flag}` is not among its flags that are known to be safe")
        kind = self._kind_of_value(flag)
        if attached is not None:
            self._add(kind or "text", Word(attached))
        elif kind and kind not in _ATTACHED and self._waiting:
            value = self._waiting.popleft()
            self.flag_words.append(value.text or "")
            if value.loose:
                self._doubt(f"the value of `{flag}` may be several words")
            self._add(kind, value)

    def _sort_operands(self) -> None:
        """A kind that ends in `...` takes every operand that the others leave."""
        kinds = self.entry.get("operands", ["text..."])
        if self.entry.get("style") != "text" and any(each.text is None for each in self.operands):
            self._doubt("an argument is known only when the line runs")
        waiting = deque(self.operands)
        for position, kind in enumerate(kinds):
            if kind.endswith("..."):
                for _ in range(len(waiting) - len(kinds[position + 1 :])):
                    self._add(kind.removesuffix("..."), waiting.popleft())
            elif waiting:
                if waiting[0].loose and len(kinds) > 1:
                    self._doubt("a pattern stands where one word is wanted")
                self._add(kind, waiting.popleft())
        if waiting:
            self._doubt("it has more operands than are known to be safe")

    def _add(self, kind: str, word: Word) -> None:
        self.values[kind].append(word)
        if word.text is None and kind not in _HARMLESS:
            self._doubt("an argument is known only when the line runs")

    def _doubt(self, cause: str) -> None:
        self.doubts.append(f"`{self.name}` cannot be judged: {cause}")


def _is_flag(word: Word) -> bool:
    return word.text is not None and word.text.startswith("-") and word.text not in ("-", "--")


def is_spelling(flag: str, full: str) -> bool:
    """Most programs take any start of a long flag for the whole."""
    return flag == full or (flag.startswith("--") and len(flag) > 2 and full.startswith(flag))
