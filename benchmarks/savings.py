"""The tokens of an agent's whole first request on the real Pi, in each mode, beside amac's estimate.

Tokens are the characters of the tools and the system prompt, over 4. The adapter and Cerebro are the
tests' stand-ins. Run `tests/real/install` first.
"""

import contextlib
import os
import sys
import tempfile
from pathlib import Path

from tabulate import tabulate

from timing import ROOT

sys.path.insert(0, str(ROOT / "tests"))

from real.pi_team import Team, before_the_conversation
from real.programs import Pi
from support import agent, amac_json

PROGRAMS = {"pi-oldest": "Pi 1.4", "pi-newest": "Pi 1.9 and later"}
CASES = {
    "subagente": ("a", {}),
    "lider": ("boss", {}),
    "all of Cerebro": ("a", {"allow": ["cerebro/all"]}),
}


def first_request(
    program: str, name: str, role: dict[str, list[str]], mode: str
) -> tuple[int, int, int]:
    """The request's tokens with and without Cerebro's direct tools, and amac's estimate."""
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        os.environ["HOME"] = scratch
        team = Team(Pi(program, Path(scratch)))
        team.deploy(role, name=name, mode=mode)
        run = team.run_leader() if name == "boss" else team.run_office()
        estimates = agent(amac_json("check"), name)["tokens"]["by_version"]
        request = run.requests[0]
        others = [each for each in request["tools"] if each["function"]["name"][:3] != "cb_"]
        whole, rest = map(before_the_conversation, (request, request | {"tools": others}))
        return len(whole) // 4, len(rest) // 4, estimates[PROGRAMS[program]]


if __name__ == "__main__":
    rows = []
    for program in PROGRAMS:
        for case, (name, role) in CASES.items():
            traditional, rest, _ = first_request(program, name, role, "traditional")
            row: list[object] = [program, case, traditional]
            for mode in ("ama", "lean"):
                tokens, _, estimate = first_request(program, name, role, mode)
                # The rest of a request is the same in every mode, and is not estimated.
                real = tokens - rest
                row += [tokens, f"{tokens / traditional - 1:+.1%}", f"{estimate / real - 1:+.1%}"]
            rows.append(row)
    columns = ["change", "estimate's error"]
    head = ["program", "role", "traditional", "default", *columns, "lean", *columns]
    print(tabulate(rows, head, intfmt=",", disable_numparse=[0, 1, 4, 5, 7, 8]))
