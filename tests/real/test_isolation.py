"""The harness gives a program only loopback, only the variables that it names, and no afterlife."""

import json
import os
import socket
import sys
from http.server import SimpleHTTPRequestHandler

import pytest

from real import inside, isolation
from support import write

SERVERS = {8401: SimpleHTTPRequestHandler}


def python(code, env=None):
    status, output = isolation.run_isolated([sys.executable, "-c", code], env or {}, ".", SERVERS)
    assert status == 0, output
    return output


def test_a_program_has_only_loopback_and_only_the_given_variables(monkeypatch):
    monkeypatch.setenv("A_KEY", "inherited")
    code = """import json, os, socket
print(json.dumps([socket.if_nameindex(), open("/proc/self/environ").read(), os.getuid()]))"""
    interfaces, variables, user = json.loads(python(code, {"GIVEN": "1"}))
    assert interfaces == [[1, "lo"]]
    assert variables == "GIVEN=1\0"
    assert user == os.getuid()


def test_it_reaches_the_servers_that_it_was_given_and_no_other_of_the_tests():
    write("page.txt", "hello")
    with socket.create_server(("127.0.0.1", 0)) as outside:
        output = python(f"""import socket, urllib.request
print(urllib.request.urlopen("http://127.0.0.1:8401/page.txt").read().decode())
print(socket.socket().connect_ex({outside.getsockname()}) == 0)""")
    assert output.split() == ["hello", "False"]


def test_what_it_leaves_running_ends_with_it():
    """A survivor would hold the output open until the timeout."""
    code = "import subprocess; subprocess.Popen(['/bin/sleep', '600'], start_new_session=True); print(1)"
    assert python(code) == "1\n"


def test_another_interface_is_refused(monkeypatch):
    monkeypatch.setattr(socket, "if_nameindex", lambda: [(1, "lo"), (2, "eth0")])
    with pytest.raises(SystemExit, match="only loopback"):
        inside.refuse_any_network_but_loopback()


def test_nothing_runs_where_the_namespace_cannot_be_made(monkeypatch):
    monkeypatch.setattr(isolation, "UNSHARE", ["false"])
    with pytest.raises(isolation.NotIsolated):
        python("open('ran', 'w')")
    assert not os.path.exists("ran")
