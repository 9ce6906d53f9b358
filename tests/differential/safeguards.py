"""Safeguards as people write them, each with what its author means, worked out without amac."""

from collections.abc import Callable
from typing import NamedTuple

PATH_ARGUMENTS = ["path", "paths", "source", "destination"]
FOLDERS = ["docs", "docs/private", "secrets", "src"]


def _anything(tool, name):
    return True


class Safeguard(NamedTuple):
    """`role` and `included` are the keys of the agent's role and of its parent in `shared/`."""

    role: dict
    may_read: Callable = _anything
    may_change: Callable = _anything
    grants: list | None = None
    included: dict | None = None


def _inside(*folders):
    return lambda tool, name: (
        name.removeprefix("last line of ").startswith(tuple(f"{folder}/" for folder in folders))
        or name in folders
    )


def _outside(*folders):
    return lambda tool, name: not _inside(*folders)(tool, name)


def _limit(tools, **conditions):
    return {"limits": [{"tools": tools, "arguments": PATH_ARGUMENTS, **conditions}]}


def no_writing(random):
    def by_git(tool, name):
        return tool.startswith("git_")

    return Safeguard({"deny": ["files/write"]}, may_change=by_git, grants=["files/all"])


def no_writing_by_an_old_name(random):
    def by_another(tool, name):
        return tool != "fs_write_file"

    return Safeguard({"deny": ["fs_put_file"]}, may_change=by_another, grants=["files/all"])


def reading_under(random):
    folders = random.sample(FOLDERS, random.choice([1, 2]))
    limit = {"tools": "fs_read_text_file", "arguments": "path", "under": folders}
    return Safeguard({"limits": [limit]}, _inside(*folders), grants=["files/all", "git/read"])


def not_under(random):
    folder = random.choice(FOLDERS)
    role = _limit("files/all", not_under=folder) | {"deny": ["fs_list_allowed_directories"]}
    return Safeguard(role, _outside(folder), _outside(folder), ["files/all", "git/all"])


def not_under_a_pattern(random):
    role = _limit("files/all", not_under=random.choice(["secrets/**", "secrets/*", "sec*"]))
    role["deny"] = ["fs_list_allowed_directories"]
    return Safeguard(role, _outside("secrets"), _outside("secrets"), ["files/all"])


def not_under_a_folder_beside_the_include(random):
    included = _limit("files/all", not_under="vault") | {"deny": ["fs_list_allowed_directories"]}
    meant = _outside("shared/vault")
    return Safeguard({}, meant, meant, ["files/all"], included)


def writing_under(random):
    folders = random.sample(FOLDERS, random.choice([1, 2]))
    role = _limit("files/write", under=folders)
    return Safeguard(role, may_change=_inside(*folders), grants=["files/all", "git/all"])


def staging_not_under(random):
    folder = random.choice(FOLDERS[1:3])
    limit = {"tools": "git_add", "arguments": "files", "not_under": folder}
    role = {"limits": [limit, {"tools": "git_add", "arguments": "repo_path", "one_of": ["."]}]}
    return Safeguard(role, may_change=_outside(folder), grants=["git_add"])


def a_limit_on_a_tool_with_no_path(random):
    role = _limit(["files/read", "git_show"], not_under="secrets")
    role["deny"] = ["fs_list_allowed_directories"]
    role["limits"][0]["arguments"] = ["path", "paths"]
    return Safeguard(role, _outside("secrets"), grants=["files/read", "git_show"])


def only_the_first_line(random):
    def first_line(tool, name):
        return not name.startswith("last line")

    limit = {"tools": "fs_read_text_file", "arguments": "head", "at_most": 1}
    return Safeguard({"limits": [limit]}, first_line, grants=["fs_read_text_file"])


def hidden(random):
    folder = random.choice(FOLDERS)
    pattern = random.choice([f"{folder}/", f"/{folder}", f"{folder}/**"])
    return Safeguard({"files": {"hidden": [pattern]}}, _outside(folder), _outside(folder))


def read_only(random):
    folder = random.choice(FOLDERS)
    return Safeguard({"files": {"read_only": [f"{folder}/"]}}, may_change=_outside(folder))


def only_here(random):
    read, written = random.sample(FOLDERS, 2), random.choice(FOLDERS)
    files = {"read": [f"/{each}/" for each in read], "write": [f"/{written}/"]}
    return Safeguard({"files": files}, _inside(*read), _inside(written))


SAFEGUARDS = [
    no_writing,
    no_writing_by_an_old_name,
    reading_under,
    not_under,
    not_under_a_pattern,
    not_under_a_folder_beside_the_include,
    writing_under,
    staging_not_under,
    a_limit_on_a_tool_with_no_path,
    only_the_first_line,
    hidden,
    read_only,
    only_here,
]
