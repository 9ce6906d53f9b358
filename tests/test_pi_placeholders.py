"""The empty folders that stand in for missing read-only paths while a command runs on Pi."""

import os
import subprocess
import sys
from pathlib import Path

from amac.hosts.pi import placeholders


def start(paths, line, **options):
    words = [placeholders.__file__, "list", *map(os.path.abspath, paths), "--", "sh", "-c", line]
    return subprocess.Popen([sys.executable, "-I", "-S", *words], **options)


def test_they_go_with_the_last_command():
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with start(["a/b"], "echo; read x", **pipes) as first:
        first.stdout.readline()
        with start(["a/b"], "echo; read x", **pipes) as second:
            second.stdout.readline()
            first.communicate()
            assert Path("a/b").is_dir()
    assert not Path("a").exists()


def test_the_users_own_files_and_folders_stay():
    Path("empty").mkdir()
    Path("file").write_text("mine")
    paths = ["empty", "file", "file/below", "filled", "unused"]
    assert start(paths, "touch filled/a; exit 7").wait() == 7
    assert [Path(each).exists() for each in paths] == [True, True, False, True, False]


def test_the_next_command_removes_what_a_killed_one_left():
    start(["a"], "kill -9 $PPID").wait()
    assert Path("a").is_dir()
    start(["a"], "true").wait()
    assert not Path("a").exists()


def test_no_folder_that_exists_is_made_again(monkeypatch):
    """For one that exists, a system may give some other error than "it exists"."""
    tried = []
    monkeypatch.setattr(Path, "mkdir", lambda folder: tried.append(folder))
    with open("list", "w") as made:
        placeholders.make(Path.cwd() / "a/b", made)
    assert tried == [Path.cwd() / "a", Path.cwd() / "a/b"]
