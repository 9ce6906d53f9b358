"""`amac check --baseline` on thirty repositories, beside the same command on one."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from timing import ROOT, Job, interleaved, program, ratio

REPOSITORIES = 30
BASELINE = """\
version: 1
roles:
  baseline:
    files: {hidden: [.env, ~/.ssh/]}
    commands: {deny: [git push]}
"""


def make_repository(folder: Path) -> None:
    """The everyday example with a line of its own, compiled, applied and tracked."""
    folder.mkdir()
    policy = (ROOT / "examples/everyday/amac.yaml").read_text()
    (folder / "amac.yaml").write_text(policy.replace("secrets/", f"secrets/, {folder.name}.key"))
    amac = program("amac")
    for command in (["git", "init"], [amac, "compile"], [amac, "apply"], ["git", "add", "-A"]):
        subprocess.run(command, cwd=folder, check=True, capture_output=True)


def main(rounds: int) -> None:
    with tempfile.TemporaryDirectory() as temporary:
        top = Path(temporary)
        os.environ["XDG_STATE_HOME"] = str(top / "state")
        (top / "baseline.yaml").write_text(BASELINE)
        names = [f"repository-{number}" for number in range(REPOSITORIES)]
        for name in names:
            make_repository(top / name)
        check = [program("amac"), "check", "--baseline", "baseline.yaml"]
        jobs = {
            "1 repository": Job([*check, names[0]], top),
            "30 repositories": Job([*check, *names], top),
        }
        one, thirty = interleaved(jobs, rounds).values()
    ratio("thirty against one", thirty.seconds / one.seconds, "at most 5")


if __name__ == "__main__":
    main(rounds=int(sys.argv[1]) if sys.argv[1:] else 7)
