"""Each command that the catalog says only reads, run with each flag that it allows.

Nothing is writable and no other program can start. strace shows each attempt at either, and at the
file `probe`, whose name is given wherever the catalog expects mere text.
"""

import re
import shlex
import shutil
import subprocess

import pytest

from roles import CATALOG, judge_under
from support import commit, git, need, write

READING = [name for name, entry in CATALOG["commands"].items() if entry.get("does") == "reads"]
# Built into the shell, with no program of that name.
BUILT_IN = {":", "exit"}
SCRIPTS = {"awk": "{print}", "date": "+%s", "jq": ".", "printf": "%s", "sed": "p"}
OPERANDS = {"read": "data", "revision": "HEAD", "text": "probe"}
# A run is listed by its line, and then by each system call that names a file.
TRACE = """while IFS= read -r line; do
  echo "run: $line"
  eval "timeout 20 strace -qqf -o /dev/fd/3 -e trace=%file -e inject=execve:error=EACCES $line" \\
    3>&1 >/dev/null 2>&1 </dev/null
done"""
CHANGE = re.compile(
    r"O_WRONLY|O_RDWR|O_CREAT|^\d+ +(creat|link|mk|rename|rmdir|symlink|unlink|utime)"
)
READ_OF_PROBE = re.compile(r'open.*"probe", (?!.*O_(DIRECTORY|PATH))')
# Git refreshes its cache of file times if it can, and `git stash list` is `git log`.
HARMLESS = re.compile(r'"/dev/(null|tty)"|\.git/index\.lock"|execve\(.*\["[^"]*git", "log"')


def lines_of(name):
    """A line for each flag, with the operands that the catalog expects beside it."""
    entry = CATALOG["commands"][name]
    for flag, kind in [("", ""), *entry.get("flags", {}).items()]:
        kinds = entry.get("operands", ["text"])
        for flags, changes in entry.get("when", {}).items():
            if flag in flags.split():
                kinds = changes.get("operands", kinds)
        samples = {**OPERANDS, "input": "data", "script": SCRIPTS.get(name)}
        operands = [samples[each.removesuffix("...")] for each in kinds]
        for words in spellings(flag.replace("NUM", "1"), kind, samples):
            yield shlex.join([*name.split(), *words, *operands])


def spellings(flag, kind, samples):
    if not kind:
        return [flag.split()]
    if kind in ("optional", "suffix"):
        return [[flag], [flag + ("=probe" if flag.startswith("--") else "probe")]]
    return [[flag, samples.get(kind, "data")], [flag, "1"]]


def attempts(lines):
    """Each attempt to change a file, to start a program or to read `probe`."""
    need(shutil.which("bwrap") and shutil.which("strace"), "bubblewrap with strace")
    sandbox = ["bwrap", "--ro-bind", "/", "/", "--dev", "/dev", "--unshare-all", "--proc", "/proc"]
    script = "".join(f"{line}\n" for line in lines)
    done = subprocess.run(
        [*sandbox, "bash", "-c", TRACE], input=script, capture_output=True, text=True
    )
    runs = done.stdout.split("run: ")[1:]
    assert len(runs) == len(lines), done.stderr
    found = []
    for run in runs:
        line, start, *calls = run.splitlines()
        assert start.endswith("= 0"), f"{line} did not start"
        for call in calls:
            is_attempt = "execve(" in call or CHANGE.search(call) or READ_OF_PROBE.search(call)
            if is_attempt and not HARMLESS.search(call):
                found.append(f"{line}: {call}")
    return found


@pytest.fixture(autouse=True)
def files():
    write("data", "1\n")
    git("init")
    commit()
    write("data", "2\n")
    write(".git/info/exclude", "probe\n")
    write("probe", "1\n").chmod(0o755)


@pytest.mark.parametrize("name", sorted(set(READING) - BUILT_IN))
def test_a_reading_command_only_reads_what_it_names(name):
    need(shutil.which(name.split()[0]), name)
    judge = judge_under({"commands": {}})
    lines = [line for line in lines_of(name) if judge(line).word == "allowed"]
    assert lines
    assert attempts(lines) == []


@pytest.mark.parametrize("line", ["sort -o out data", "sed 1e./probe data", "grep -f probe data"])
def test_a_wrong_label_would_be_found(line):
    assert attempts([line])
