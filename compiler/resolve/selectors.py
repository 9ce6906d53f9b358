"""What a tool name, a glob or a `catalog/set` matches."""

import fnmatch
from collections.abc import Collection, Iterable, Mapping

from ..model.catalog import Selector
from ..model.findings import Finding
from ..model.words import nearest, quote

# Looking for the nearest name is slow, and nobody reads the hundredth.
_MOST_SUGGESTIONS = 100


def advice(name: str, known: Iterable[str], otherwise: str, findings: list[Finding]) -> str | None:
    return nearest(name, known, otherwise) if len(findings) < _MOST_SUGGESTIONS else otherwise


def is_glob(text: str) -> bool:
    return any(char in text for char in "*?[")


class Matcher:
    """Matches selectors against some tools, and reports each one that matches nothing."""

    def __init__(self, tools: Collection[str], sets: Mapping[str, frozenset[str]], findings: list[Finding]) -> None:
        self._tools, self._sets, self._findings = tools, sets, findings
        self._globs: dict[str, frozenset[str]] = {}

    def __call__(self, selector: Selector) -> frozenset[str]:
        text = selector.text
        if text in self._tools:
            return frozenset((text,))
        if is_glob(text) and text not in self._globs:
            self._globs[text] = frozenset(fnmatch.filter(self._tools, text))
        found = self._sets.get(text) or self._globs.get(text) or frozenset()
        if not found:
            self._findings.append(self._unknown(selector))
        return found

    def _unknown(self, selector: Selector) -> Finding:
        text = selector.text
        known: Collection[str] = self._tools
        fallback = "add the tool to a catalog, and list that catalog under `catalogs`"
        if text in self._sets:
            return Finding("unknown-name", f"set {quote(text)} has no tools", selector.at, "remove it")
        if len(words := text.replace(",", " ").split()) > 1 and words[0] in self._tools:
            help = "give each name its own `- ` line, or put them in brackets with commas"
            return Finding("unknown-name", f"no such tool {quote(text)}", selector.at, help)
        if "/" in text:
            message, known, fallback = f"no such set {quote(text)}", self._sets, "write `CATALOG/SET`"
        elif is_glob(text):
            message = f"no tool matches {quote(text)}"
        else:
            message = f"no such tool {quote(text)}"
        return Finding("unknown-name", message, selector.at, advice(text, known, fallback, self._findings))
