"""What earlier releases stored must still open, whole. Never regenerate `frozen/`: add a folder beside it."""

import shutil
import tomllib
from pathlib import Path

import pytest

from amac.store.lock import read_lock
from support import ROOT, amac, amac_json, read_json


@pytest.fixture(params=sorted((ROOT / "tests" / "frozen").iterdir()), ids=lambda path: path.name)
def stored(request):
    shutil.copytree(request.param, ".", dirs_exist_ok=True)


def test_policy_and_catalogs_open(stored):
    amac("validate", "--strict", "amac.yaml", "equipo.json", *Path("catalogs").iterdir())


def test_artifacts_are_read_whole_and_proved(stored):
    report = amac_json("check", "--strict")
    assert {each["name"] for each in report["agents"]} == {path.name for path in Path("artifacts").iterdir()}
    for each in report["agents"]:
        folder = Path("artifacts", each["name"])
        if each["runtime"] == "mcp":
            listed = set(read_json(folder / "gateway.json")["tools"])
        else:
            listed = set((folder / "allowlist.txt").read_text().strip().split(",")) - {"mcp__none"}
        assert {*each["direct"], *each["on_demand"], *each["activatable"]} == listed


def test_the_lock_is_read_whole(stored):
    lock = read_lock(Path("artifacts"))
    written = tomllib.loads(Path("artifacts.lock").read_text())
    assert ({name: entry._asdict() for name, entry in lock.entries.items()}, lock.used_policy) == (
        written["agents"],
        True,
    )
