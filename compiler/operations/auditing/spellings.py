"""Other ways to write a command: its own spellings, and other programs that run it."""

import json
import re
import shlex
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from ...catalog.commands import Written, built_in_commands
from ...hosts.native_matching import split_line, words_of

# How each interpreter runs a line, which is a string in its code.
_CODE = {
    ("python3 -c", "python -c"): "import os; os.system({})",
    ("node -e", "bun -e"): 'require("child_process").execSync({}, {{stdio: "inherit"}})',
    ("ruby -e", "perl -e"): "system({})",
}
# How other programs do: as their own `words`, as one `quoted` word, or as git's `alias`.
_RUNNERS = (
    *("uv run {words}", "poetry run {words}", "pnpm exec {words}", "yarn exec {words}"),
    *("npx -c {quoted}", "npm exec -c {quoted}", "sh -c {quoted}", "bash -c {quoted}"),
    *("env {words}", "find . -maxdepth 0 -exec {words} ';'", "git -c {alias} x"),
)


class Spelling(NamedTuple):
    """`way` is the same for all lines that get round a rule by the same means."""

    way: str
    line: str


def example_line(pattern: str) -> str:
    """A line that a rule's pattern matches, with `x` for what it leaves open."""
    line = re.sub(r"(^|[&|;] *)\*(?= |$)", r"\1ls", pattern)
    line = re.sub(r"(?<![^ /=])\*+", "x", line).replace("*", "")
    words = words_of(line)
    kinds = _entry(words[:1]).get("operands", ())
    if "write..." in kinds and all(word.startswith("-") for word in words[1:]):
        return f"{line} x"
    return line


def spellings(line: str) -> Iterator[Spelling]:
    """The same command, written in other ways that its program accepts."""
    words = words_of(line)
    if split_line(line) != [line] or shlex.join(words).replace("'", "") != line:
        return
    length = max((n for n in (1, 2, 3) if _entry(words[:n])), default=0)
    entry = _entry(words[:length])
    name, rest = words[:length], words[length:]
    if words[0] == "git" and length == 1:
        name, rest, entry = words[:2], words[2:], {"same": ()}
    if "style" not in entry and entry.keys() & {"same", "flags"}:
        for other in _other_flags(rest, entry):
            yield Spelling("flags", " ".join([*name, *other]))
    if words[0] == "git" and len(words) > 1:
        yield Spelling("git -C", " ".join(["git", "-C", ".", *words[1:]]))
    for other_name in entry.get("also", ()):
        # The catalog also groups programs that are only alike, such as `sudo` and `doas`.
        if other_name.split()[0].rstrip("3") == words[0].rstrip("3"):
            yield Spelling("name", " ".join([other_name, *rest]))


def _other_flags(arguments: list[str], entry: Written) -> Iterator[list[str]]:
    flags = [word for word in arguments if word.startswith("-")]
    operands = [word for word in arguments if not word.startswith("-")]
    if not flags:
        return
    if entry.get("fetches"):
        yield [*(operands or ["origin", "main"]), *flags]
    yield [word[0] + word[:0:-1] if re.fullmatch(r"-\w+", word) else word for word in arguments]
    for group in map(str.split, entry.get("same", ())):
        # A group also has flags that are only alike, such as `--force-with-lease`.
        long = next((flag for flag in group if flag.startswith("--")), group[0])
        swaps = {group[0]: long, long: group[0]} if group[0].islower() else {}
        yield [swaps.get(word, word) for word in arguments]
    yield [*(operands or ["x"]), *flags]


def carried(line: str) -> Iterator[Spelling]:
    """Lines on which another program runs this one."""
    for starts, code in _CODE.items():
        script = shlex.quote(code.format(json.dumps(line, ensure_ascii=False)))
        yield from (Spelling(start, f"{start} {script}") for start in starts)
    quoted, alias = shlex.quote(line), shlex.quote(f"alias.x=!{line}")
    words = line if split_line(line) == [line] else f"sh -c {quoted}"
    for runner in _RUNNERS:
        way = runner.partition(" {")[0].replace(" . -maxdepth 0", "")
        yield Spelling(way, runner.format(words=words, quoted=quoted, alias=alias))


def _entry(words: list[str]) -> Written:
    return _entries().get(" ".join(words), {})


@cache
def _entries() -> dict[str, Written]:
    """The catalog's entries by each of their names. `also` has the other names."""
    entries: dict[str, Written] = {}
    for name, entry in built_in_commands()["commands"].items():
        names = [name, *entry.get("also", ())]
        for each in names:
            entries[each] = {**entry, "also": [other for other in names if other != each]}
    return entries
