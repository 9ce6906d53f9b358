"""Brings the records of earlier releases into today's layout, as they are read."""

import re
from pathlib import Path
from typing import Any

from .receipt import listed_settings
from .targets import STARTING_FIELDS

# The first release did not record which fields of an entry it wrote.
_FIRST_FIELDS = (*STARTING_FIELDS, "tools", "exposure", "toolExposure")
_SKILL_FILE = re.compile(r"(.*?)\.\w+/skills/")


def migrated_state(state: Any) -> Any:
    old = {name: share for name, share in state["files"].items() if "agent" in share}
    configs = {name: share["agent"] for name, share in old.items() if share["kind"] == "entries"}
    receipts = {Path(name).name: name for name in old}
    for name, share in old.items():
        new = _share(name, share)
        if share.get("settings"):
            new["receipt"] = receipts.get(f".amac-{share['agent']}.json", "")
        if skill := _SKILL_FILE.match(name):
            # Only one of the agents that share a skill was recorded. Any in that body may need it.
            others = [agent for file, agent in configs.items() if file.startswith(f"{skill[1]}.")]
            new["agents"] = sorted({share["agent"], *others})
        state["files"][name] = new
    return state


def migrated_backup(file: Path, backup: Any) -> Any:
    """The first release recorded no time, so the file's own stands in."""
    time = backup.get("time") or file.stat().st_mtime_ns // 1_000_000
    return backup | {"time": time, "state": migrated_state(backup["state"])}


def _share(name: str, old: dict[str, Any]) -> dict[str, Any]:
    share = {
        "agents": [old["agent"]],
        "kind": old["kind"],
        "applied": old["applied"],
        "source": old.get("source", ""),
        "is_new_file": old.get("made") == "file",
    }
    if old["kind"] != "entries":
        return share
    share |= listed_settings(name, old.get("settings", []))
    # Entries were recorded by their names and fields, without the values.
    fields = dict.fromkeys(old.get("fields") or _FIRST_FIELDS)
    for entry in old["names"]:
        key = [old["key"], entry]
        share["settings"].append({"file": name, "key": key, "value": fields, "kind": "entry"})
    made_keys = old.get("made_keys", [])
    if old.get("made") and old["names"]:
        made_keys.append([old["key"]])
    return share | {"kind": "settings", "made_keys": made_keys}
