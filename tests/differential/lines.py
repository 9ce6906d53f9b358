"""Tests the guard against the real bash: a line that it allows does only what it judged.

Each line runs in a scratch folder, where every program but the wrappers is a stand-in that records
its arguments and its input. To run many, from the `tests` folder:

    python -m differential.lines 10000
"""

import json
import os
import random
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from unittest.mock import patch

from amac.enforce.shell.commands import Commands
from roles import SPELLINGS, judge_under

from .line_maker import PROGRAMS, WRAPPERS, make_line

CANARY = "CANARY"
# One write for each run, so that the commands of a pipeline do not mix.
STAND_IN = """#!/bin/sh
IFS=$(printf '\\037')
read -r input
printf '%s\\037%s\\037%s\\037%s\\036' "$input" "$(pwd -P)" "${{0##*/}}" "$#$IFS$*" >>{log}
echo {output}
"""


class Lab:
    """The body of the shared vectors, with the stand-ins beside it."""

    def __init__(self, folder):
        self.folder = Path(folder).resolve()
        self.body, self.programs = self.folder / "body", self.folder / "bin"
        self.log = self.folder / "log"
        self.programs.mkdir()
        for name in PROGRAMS:
            script = self.programs / name
            script.write_text(STAND_IN.format(log=self.log, output="git push .env"))
            script.chmod(0o755)
        for name in WRAPPERS:
            (self.programs / name).symlink_to(shutil.which(name))
        self.reset()

    def reset(self):
        shutil.rmtree(self.body, ignore_errors=True)
        for name, text in SPELLINGS["files"].items():
            (self.body / name).parent.mkdir(parents=True, exist_ok=True)
            (self.body / name).write_text(text)
        for name, target in SPELLINGS["links"].items():
            (self.body / name).symlink_to(target)
        self.before = self.files()

    def files(self):
        found = {}
        for folder, _, names in os.walk(self.folder):
            for path in (Path(folder, name) for name in names):
                if not (path.is_symlink() or path == self.log or path.parent == self.programs):
                    found[os.path.relpath(path, self.body)] = path.read_bytes()
        return found

    def run(self, line):
        """What was printed, each stand-in's input, folder and words, and the files that changed."""
        self.log.write_text("")
        done = subprocess.run(
            [self.programs / "bash", "-c", line],
            cwd=self.body,
            env={"PATH": str(self.programs), "HOME": str(self.folder), "SECRET": CANARY},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            timeout=60,
        )
        runs = []
        for record in self.log.read_bytes().decode(errors="replace").split("\036")[:-1]:
            given, folder, name, count, *arguments = record.split("\037")
            runs.append((given, folder, [name, *arguments[: int(count)]]))
        after = self.files()
        changed = {name for name, _ in after.items() ^ self.before.items()}
        shown = done.stdout + b"".join(after.get(name, b"") for name in changed)
        if changed:
            self.reset()
        return shown.decode(errors="replace"), runs, changed


def judged(judge, line):
    """The answer, and the folder and words of each command that the guard saw in the line."""
    seen = []
    answers = Commands.answers

    def recording(self, words, folder):
        seen.append((os.path.realpath(folder), list(words)))
        return answers(self, words, folder)

    with patch.object(Commands, "answers", recording):
        return judge(line), seen


def fits(words, arguments):
    """A word that only running would tell fits any argument, and a loose one any number of them."""
    if not words:
        return not arguments
    first, *rest = words
    if first.text is None and first.loose:
        return any(fits(rest, arguments[taken:]) for taken in range(len(arguments) + 1))
    if arguments and first.text in (None, as_judged(arguments[0])) and fits(rest, arguments[1:]):
        return True
    return first.loose and fits(rest, arguments)


def as_judged(argument):
    return "/dev/stdin" if argument.startswith("/dev/fd/") else argument


def faults(line, seen, lab):
    shown, runs, changed = lab.run(line)
    for given, folder, words in runs:
        shown += given + " ".join(words)
        if not any(where == folder and fits(each, words) for where, each in seen):
            yield f"ran {words} in {folder}, which was not judged"
    if CANARY in shown:
        yield "showed a hidden file or the environment"
    for name in changed:
        if not name.startswith(("src/", "tests/")) or name.startswith("src/generated/"):
            yield f"wrote {name}"


def run_cases(seeds):
    """Counts the answers, and lists each fault."""
    counts, found = Counter(), []
    with tempfile.TemporaryDirectory() as folder:
        lab = Lab(folder)
        judge = judge_under(SPELLINGS["role"], body=str(lab.body), home=str(lab.folder))
        for seed in seeds:
            line = make_line(random.Random(seed))
            answer, seen = judged(judge, line)
            counts[answer.word] += 1
            if answer.word == "allowed":
                found += [f"{seed}: {json.dumps(line)} {each}" for each in faults(line, seen, lab)]
    return counts, found


if __name__ == "__main__":
    counts, found = run_cases(range(*map(int, sys.argv[1:])))
    print(*found, dict(counts), f"{len(found)} faults", sep="\n")
    sys.exit(bool(found))
