"""The ranking behind `find_tools`, and the line that tells the model what to look for."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping
from math import log

from ..catalog.tool_list import Definition
from ..model.words import count
from .grants import Grant

_WORD = re.compile(r"[^\W_]+")
_WORD_OF_A_NAME = re.compile(r"[A-Z]?[a-z]{3,}")
_MOST_WORDS = 32
_NAME_WEIGHT = 3
# The overview is in every request.
_MOST_NAMES_SHOWN = 6
_MOST_WORDS_SHOWN = 24


def ranked(query: str, tools: Mapping[str, Definition]) -> list[str]:
    """The tools that match any word, best first. An empty query matches all.

    A rare word counts for more, and so does one in the name.
    """
    query = query.strip()
    if not query:
        return list(tools)
    if query in tools:
        return [query]
    descriptions = {name: str(each.get("description", "")).lower() for name, each in tools.items()}
    scores: defaultdict[str, float] = defaultdict(float)
    for word in sorted(set(_WORD.findall(query.lower())[:_MOST_WORDS])):
        stem = word
        if len(word) > 3:
            stem = word.removesuffix("s")
        hits = {}
        for name, description in descriptions.items():
            if weight := _NAME_WEIGHT * (stem in name.lower()) + (stem in description):
                hits[name] = weight
        for name, weight in hits.items():
            scores[name] += weight * log(1 + len(tools) / len(hits))
    return sorted(scores, key=lambda name: (-scores[name], name))


def overview(tools: Mapping[str, Grant]) -> str:
    """Each server with its tools' names, or if they are many the commonest words in those."""
    by_server = defaultdict(list)
    for name, grant in tools.items():
        by_server[grant.server].append(name)
    parts = []
    for server, names in sorted(by_server.items()):
        if len(names) <= _MOST_NAMES_SHOWN:
            parts.append(f"{server} ({', '.join(names)})")
            continue
        found = _WORD_OF_A_NAME.findall(" ".join(names))
        words = Counter(word.lower() for word in found).most_common(_MOST_WORDS_SHOWN)
        kinds = ", ".join(word for word, _ in words)
        parts.append(f"{server} ({count(len(names), 'tool')}: {kinds})")
    return "; ".join(parts)
