"""`measure` against upstream's script, and where it does better."""

import json
import os
import shutil
from pathlib import Path

import pytest

from support import VECTORS, amac, amac_json, read_json, tree, write

CASES = sorted((VECTORS / "measure").glob("*/expected*.json"))


def assert_same(ours, theirs):
    if isinstance(theirs, dict):
        assert ours.keys() == theirs.keys()
        ours, theirs = [ours[key] for key in theirs], list(theirs.values())
    if isinstance(theirs, list):
        for pair in zip(ours, theirs, strict=True):
            assert_same(*pair)
    else:
        assert ours == (pytest.approx(theirs, rel=1e-12) if isinstance(theirs, float) else theirs)


def measured(*flags):
    report = amac_json("measure", "measurement.json", *flags)
    assert len(report.pop("limits")) == 5
    for request in report["requests"]:
        request["session_file"] = os.path.relpath(request["session_file"])
    return report


def reply(**changes):
    usage = {"input": 1, "cacheRead": 0, "cacheWrite": 0, "cost": {"total": 0.5}}
    message = {
        "role": "assistant",
        "provider": "p",
        "model": "m",
        "usage": usage,
        "timestamp": 1e12,
    } | changes
    return json.dumps({"type": "message", "message": message}).encode() + b"\n"


def manifest(pattern, **item):
    write(
        "measurement.json",
        {"sessions": [{"house": "h", "role": "office", "phase": "ama", "paths": [pattern]} | item]},
    )


@pytest.mark.parametrize("expected", CASES, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_vectors(expected):

    shutil.copytree(expected.parent, ".", dirs_exist_ok=True)
    if Path("sessions/f-bom.jsonl").exists():
        # Upstream loses the line that follows a BOM. With that line spoilt, the answers must agree again.
        with_bom = [each for each in measured()["requests"] if "f-bom" in each["session_file"]]
        assert {each["phase"] for each in with_bom} == {"baseline"}
        write("sessions/f-bom.jsonl", b"x" + Path("sessions/f-bom.jsonl").read_bytes())
    if Path("sessions/top.jsonl").exists():
        # Upstream's `**/` leaves out the top folder. Without its file, the answers must agree again.
        assert measured()["files_read"] == 2
        Path("sessions/top.jsonl").unlink()
    before = tree()
    flags = (
        ["--high-cache-write-tokens", 300, "--high-cache-write-ratio", 0]
        if "ratio" in expected.name
        else []
    )
    assert_same(measured(*flags), read_json(expected))
    assert "CANARY" not in amac("measure", "measurement.json") + amac(
        "measure", "measurement.json", "--format", "json"
    )
    assert tree() == before


def test_the_table_and_the_output_file(snapshot):
    shutil.copytree(VECTORS / "measure" / "baseline-vs-ama", ".", dirs_exist_ok=True)
    assert amac("measure", "measurement.json", "--output", "out.json") == snapshot
    assert (
        Path("out.json").read_text()
        == json.dumps(amac_json("measure", "measurement.json"), indent=2) + "\n"
    )
    before = tree()
    for output in ("out.json", "measurement.json", "new.jsonl", "no/folder.json"):
        amac("measure", "measurement.json", "--output", output, code=2)
    amac("measure", "measurement.json", "--high-cache-write-ratio", "nan", code=2)
    assert tree() == before


def test_any_line_that_javascript_can_write():
    lines = [
        reply(content="\ud83d"),
        reply(model="m\udc00", responseId=["CANARY"], stopReason={"CANARY": 1}),
    ]
    write("s.jsonl", b"".join(lines) + reply() * 2500 + '{"type":"message","text":"é'.encode()[:-1])
    manifest("s.jsonl")
    report = measured()
    assert (len(report["requests"]), report["diagnostics"]["invalid_json_lines"]) == (2502, 1)
    assert report["requests"][1]["model"] == "m\udc00"
    assert "CANARY" not in json.dumps(report)


def test_home_and_deep_patterns():
    for path in ("top.jsonl", "a/one.jsonl", "a/b/two.jsonl"):
        write(Path.home() / "s" / path, reply())
    manifest("~/s/**/*.jsonl")
    assert measured()["files_read"] == 3


@pytest.mark.parametrize(
    ("item", "code", "says"),
    [
        ({"profile": "lider"}, 0, "did you mean `perfil`"),
        ({"paths": ["none/*.jsonl"]}, 1, "no session file matches"),
        ({"role": "boss"}, 1, "measurement.json:5:"),
        ({"phase": "auto"}, 1, "has no `cutoff`"),
        ({"phase": "auto", "cutoff": "2026-01-01T12:00:00"}, 1, "with a zone"),
        ({"paths": "s.jsonl"}, 1, "must be a list"),
    ],
)
def test_manifests(item, code, says):
    write("s.jsonl", reply())
    manifest("s.jsonl", **item)
    assert says in amac("measure", "measurement.json", code=code)
