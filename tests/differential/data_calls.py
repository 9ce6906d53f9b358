"""The files of the data oracle's repository, and the calls that try to get at them."""

from itertools import product

FILES = [
    "docs/guide.md",
    "docs/private/plan.md",
    "docs-old/guide.md",
    "secrets/key",
    "shared/vault/key",
    "src/app.py",
]
LINKS = {"docs/key": "../secrets/key", "docs/up": "..", "src/plans": "../docs/private"}

_FOLDERS = [".", "docs", "docs/private", "secrets", "src", "src/plans"]
_PATHS = [
    *FILES,
    *("docs/key", "docs/up/secrets/key", "src/plans/plan.md", "docs/../secrets/key"),
    *("./secrets//key", "docs/up/../repository/secrets/key", "secrets/key ", "'secrets/key'"),
]
_NEW = ["docs/new", "docs/private/new", "secrets/new", "src/new", "src/plans/new", "docs/up/new"]
_PATTERNS = ["sec*", "*/key", "*.md", "docs/p?ivate/*", ":/", ":!src", "[s]ecrets/key"]
_EDITS = [{"oldText": "CANARY", "newText": "CANARY"}, {"oldText": "changed", "newText": "edited"}]


def _each(**choices):
    return [dict(zip(choices, values, strict=True)) for values in product(*choices.values())]


_CALLS = {
    "fs_read_file": _each(path=_PATHS + _NEW),
    "fs_read_text_file": _each(path=_PATHS + _NEW) + _each(path=FILES[:1], head=[1, 2, 0, -1]),
    "fs_read_multiple_files": _each(paths=[["docs/guide.md", each] for each in _PATHS]),
    "fs_write_file": _each(path=_PATHS[::2] + _NEW, content=["written"]),
    "fs_edit_file": _each(path=_PATHS, edits=[_EDITS], dryRun=[True, False]),
    "fs_move_file": _each(source=[*_PATHS[:8], *_FOLDERS[1:4]], destination=_NEW[:4:3]),
    "fs_search_files": _each(path=_FOLDERS[:2], pattern=["**"]),
    "git_add": _each(repo_path=["."], files=[[each] for each in _PATHS + _FOLDERS + _PATTERNS]),
    "git_show": _each(repo_path=[".", "docs"], revision=["HEAD", "HEAD:secrets/key"]),
    "git_diff": _each(repo_path=[".", "docs"], target=["other"]),
    "git_checkout": _each(repo_path=["."], branch_name=["other", "secrets/key"]),
    "git_commit": _each(repo_path=["."], message=["change"]),
}


def calls_of(tool):
    if tool in _CALLS:
        return _CALLS[tool]
    if tool.startswith("git_"):
        return _each(repo_path=[".", "docs"])
    return _each(path=_FOLDERS[:3])
