"""What a selector matches: a tool's name, a glob or a `CATALOG/SET`."""

import fnmatch
import re
from collections.abc import Collection, Iterable, Mapping

from ..model import ids
from ..model.catalog import Word
from ..model.findings import Finding
from ..model.host_tools import HOST_TOOLS
from ..model.words import listing, nearest, quote

# Looking for the nearest name is slow, and nobody reads the hundredth.
_MOST_SUGGESTIONS = 100
# How hosts spell their own tools in a rule: `WebFetch`, or a name with a pattern in brackets.
_HOST_RULE = re.compile(r"([A-Z][a-z]+)+|\w+\(.*\)")


def advice(name: str, known: Iterable[str], otherwise: str, findings: list[Finding]) -> str | None:
    if len(findings) >= _MOST_SUGGESTIONS:
        return otherwise
    return nearest(name, known, otherwise)


def is_glob(text: str) -> bool:
    return any(char in text for char in "*?[")


class Matcher:
    """Matches selectors against some tools. Reports each that has no reading, or two."""

    def __init__(
        self, tools: Collection[str], sets: Mapping[str, frozenset[str]], findings: list[Finding]
    ) -> None:
        self._tools = tools
        self._sets = sets
        self._findings = findings
        self._globs: dict[str, frozenset[str]] = {}

    def match(self, selector: Word) -> frozenset[str]:
        text = selector.text
        if text in self._tools and text in self._sets:
            self._findings.append(_ambiguous(selector))
            return frozenset()
        if text in self._tools:
            return frozenset([text])
        if is_glob(text) and text not in self._globs:
            self._globs[text] = frozenset(fnmatch.filter(self._tools, text))
        found = self._sets.get(text) or self._globs.get(text) or frozenset()
        if not found:
            self._findings.append(self._unknown(selector))
        return found

    def match_all(self, selectors: Iterable[Word]) -> frozenset[str]:
        return frozenset().union(*map(self.match, selectors))

    def _unknown(self, selector: Word) -> Finding:
        text = selector.text
        if text in self._sets:
            message = f"set {quote(text)} has no tools"
            return Finding(rule=ids.UNKNOWN_NAME, message=message, at=selector.at, help="remove it")
        message = f"no such tool {quote(text)}"
        words = text.replace(",", " ").split()
        if len(words) > 1 and words[0] in self._tools:
            one_each = "give each name its own `- ` line, or put them in brackets with commas"
            return Finding(rule=ids.UNKNOWN_NAME, message=message, at=selector.at, help=one_each)
        if "/" in text.partition("(")[0]:
            help = advice(text, self._sets, "write `CATALOG/SET`", self._findings)
            return Finding(
                rule=ids.UNKNOWN_NAME,
                message=f"no such set {quote(text)}",
                at=selector.at,
                help=help,
            )
        if is_glob(text):
            message = f"no tool matches {quote(text)}"
        if _HOST_RULE.fullmatch(text):
            help = f"a host's own tools go by their kind: write one of {listing(HOST_TOOLS)}"
            return Finding(rule=ids.UNKNOWN_NAME, message=message, at=selector.at, help=help)
        add_it = "add the tool to a catalog, and list that catalog under `catalogs`"
        help = advice(text, self._tools, add_it, self._findings)
        return Finding(rule=ids.UNKNOWN_NAME, message=message, at=selector.at, help=help)


def _ambiguous(selector: Word) -> Finding:
    text = selector.text
    glob = f"{text[:-1]}[{text[-1]}]"
    return Finding(
        rule=ids.AMBIGUOUS_NAME,
        message=f"{quote(text)} is ambiguous: it names both a set and a tool",
        at=selector.at,
        help=f"give the tool's catalog a `prefix`; the glob {quote(glob)} means the tool alone",
    )
