"""The stand-in adapter gives, on the real Pi, the surfaces that were recorded from the real one."""

from real.pi_team import HERE
from support import VECTORS, read_json, write


def test_the_stand_in_gives_the_recorded_surfaces(pi):
    # The stand-in has no native servers, and Pi's SDK takes no `+name` in an allowlist.
    cases = [
        case
        for case in read_json(VECTORS / "surface.json")
        if not any(name.startswith("mcp__") for name in case["given"]["host_tools"])
        and not any(name.startswith("+") for name in case["given"]["allowlist"] or ())
    ]
    package = pi.folder / "node_modules/@earendil-works/pi-coding-agent"
    pi.run(command=["node", HERE / "surfaces.js", package, write("cases.json", cases)])
    found = read_json("surfaces.json")
    assert len(found) > 150
    wrong = {
        (case["name"], way): set(tools) ^ set(case["observed"][way])
        for case in cases
        for way, tools in found[case["name"]].items()
        if set(tools) != set(case["observed"][way])
    }
    assert wrong == {}
