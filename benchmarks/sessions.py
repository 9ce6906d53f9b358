"""`measure` on 400 MB of generated sessions, beside a plain `json.loads` loop over the same lines."""

import json
import random
import sys
import tempfile
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from timing import ROOT, Job, interleaved, program, ratio

TOTAL_BYTES = 400_000_000
LOOP = """
import glob, json
for path in glob.glob("*.jsonl"):
    for line in open(path, encoding="utf-8"):
        json.loads(line)
"""
START = 1_780_000_000_000
# Source code and prose, with the quotes, line breaks and accents that JSON has to escape or carry.
TEXT = "\nrevisión añadida\n".join(
    path.read_text() for path in sorted((ROOT / "compiler").rglob("*.py"))
)


def session(chance: random.Random, number: int) -> Iterator[dict[str, Any]]:
    """Turns of a coding agent: a reply with thinking and a call, then a result of log-normal length."""

    def text(median: int) -> str:
        start = chance.randrange(len(TEXT) - 50_000)
        return TEXT[start : start + min(50_000, int(median * chance.lognormvariate(0, 1.1)))]

    def entry(message: dict[str, Any]) -> dict[str, Any]:
        ids = {"id": f"{chance.getrandbits(32):08x}", "parentId": f"{chance.getrandbits(32):08x}"}
        return {
            "type": "message",
            **ids,
            "timestamp": stamp,
            "message": message | {"timestamp": now},
        }

    now = START + number * 3_600_000
    stamp = datetime.fromtimestamp(now / 1000, UTC).isoformat()
    yield {
        "type": "session",
        "version": 3,
        "id": str(number),
        "timestamp": stamp,
        "cwd": "/srv/team/author",
    }
    yield entry(
        {
            "role": "system",
            "toolsAdded": [{"name": f"t{n}", "description": text(300)} for n in range(14)],
        }
    )
    for turn in range(chance.randint(20, 400)):
        now += chance.randint(1000, 8000)
        if turn % 10 == 0:
            yield entry({"role": "user", "content": [{"type": "text", "text": text(300)}]})
        amounts = {
            key: chance.randrange(most)
            for key, most in (
                ("input", 900),
                ("output", 900),
                ("cacheRead", 99_000),
                ("cacheWrite", 15_000),
            )
        }
        cost = {key: value * 1e-6 for key, value in amounts.items()}
        usage = {
            **amounts,
            "totalTokens": sum(amounts.values()),
            "cost": cost | {"total": sum(cost.values())},
        }
        call = {
            "type": "toolCall",
            "id": f"c{turn}",
            "name": "read",
            "arguments": {"path": text(40), "limit": 200},
        }
        content = [
            {"type": "thinking", "thinking": text(400)},
            {"type": "text", "text": text(150)},
            call,
        ]
        labels = {
            "api": "messages",
            "provider": "acme",
            "model": "m-large",
            "responseId": f"r{number}-{turn}",
        }
        yield entry(
            {
                "role": "assistant",
                "content": content,
                **labels,
                "usage": usage,
                "stopReason": "toolUse",
            }
        )
        result = [{"type": "text", "text": text(2000)}]
        yield entry(
            {
                "role": "toolResult",
                "toolCallId": f"c{turn}",
                "toolName": "read",
                "content": result,
                "isError": False,
            }
        )


def generate(folder: Path) -> None:
    chance, size, number = random.Random(1), 0, 0
    while size < TOTAL_BYTES:
        lines = (
            json.dumps(entry, ensure_ascii=False, separators=(",", ":")) + "\n"
            for entry in session(chance, number)
        )
        size += (folder / f"{number:04}.jsonl").write_bytes("".join(lines).encode())
        number += 1
    item = {
        "house": "h",
        "role": "office",
        "paths": ["*.jsonl"],
        "cutoff": START + number * 1_800_000,
    }
    (folder / "manifest.json").write_text(json.dumps({"sessions": [item]}))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        generate(folder)
        measure = [program("amac"), "measure", "manifest.json"]
        jobs = {
            "json.loads loop": Job([sys.executable, "-c", LOOP], folder),
            "measure, table": Job(measure, folder),
            "measure, JSON": Job([*measure, "--format", "json"], folder),
        }
        loop, table, as_json = interleaved(jobs, 7).values()
        ratio("loop / measure, table", loop.seconds / table.seconds, "over 1")
        ratio("loop / measure, JSON", loop.seconds / as_json.seconds, "over 1")
