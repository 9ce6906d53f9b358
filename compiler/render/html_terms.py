"""The words that the report uses, for a reader who has not met amac."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from ..hosts.registry import RUNTIMES


class Kind(NamedTuple):
    sign: str
    name: str
    meaning: str


KINDS = {
    "direct": Kind("D", "direct", "The model is shown the tool in every request, and can call it."),
    "on_demand": Kind("O", "on demand", "The model can look the tool up and call it."),
    "activatable": Kind("A", "activatable", "The agent can switch the tool on by itself."),
    "host": Kind("H", "the host's own", "The program that runs the agent has tools of this kind."),
    "indirect": Kind("i", "indirect", "Another tool, or an agent that it starts, does the work."),
    "dormant": Kind("-", "allowed but off", "It cannot be called today, but nothing keeps it out."),
    "missing": Kind("?", "granted but missing", "The policy grants it, and the artifact lacks it."),
    "denied": Kind(
        "\N{MULTIPLICATION SIGN}", "denied", "The role forbids it, and no path leads to it."
    ),
    "none": Kind("", "no access", "No path leads to the tool."),
}

_ALWAYS = {
    "policy": "The file in which people say what each agent may do.",
    "role": "A named list of tools that are granted or denied. Each agent has one.",
    "artifact": "The files that give one agent its tools. `amac compile` makes them from the policy.",
    "runtime": "The program that reads an artifact and runs the agent, or serves its tools.",
    "catalog": "A reviewed list of the tools of one server or program.",
    "reach": "An agent reaches a tool if a path leads to it: it has the tool, or something that does its work.",
    "privileged": "A tool that its catalog keeps for a leader or an admin. A role must name it to have it.",
    "unreviewed": "A tool that no catalog has given an access class. Nobody may reach one.",
}

# Explained only on a page that uses them.
_IF_USED = {
    "cap": "The most direct server tools that an agent may start with. Each costs tokens in every request.",
    "tokens": "An estimate of what the definitions of an agent's server tools add to each request. "
    "The upright mark on its bar is the same tools, all direct.",
    "helper": "A second agent that an agent can start, with tools of its own.",
    "skill": "Instructions that are installed for an agent, and that may call tools.",
    "gateway": "amac's own MCP server, which passes on only the calls that an artifact allows.",
    "sealed": "An operating system's sandbox holds it against every program that the agent starts.",
    "checked": "Each call is judged by what it shows. What a program then does is not seen.",
    "host": "The program in which an agent runs, such as a coding assistant.",
}


def terms_in(sentences: Iterable[str]) -> dict[str, str]:
    text = "\n".join(sentences)
    terms = dict(_ALWAYS)
    if_used = dict(_IF_USED)
    for runtime in RUNTIMES.values():
        if_used.update(runtime.facts.glossary)
    for term, meaning in if_used.items():
        if re.search(rf"\b{term}s?\b", text):
            terms[term] = meaning
    return terms
