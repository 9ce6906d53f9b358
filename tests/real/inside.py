"""The first process in a new network namespace: it opens some ports, and then runs a program.

`isolation.py` starts it, with a JSON description of the job as its one argument.
"""

import fcntl
import json
import os
import socket
import struct
import subprocess
import sys

SET_INTERFACE_FLAGS = 0x8914
UP = 0x1


def refuse_any_network_but_loopback():
    interfaces = [name for _, name in socket.if_nameindex()]
    if interfaces != ["lo"]:
        sys.exit(f"refused: a real program may have only loopback, and would have {interfaces}")


def bring_loopback_up():
    with socket.socket() as handle:
        fcntl.ioctl(handle, SET_INTERFACE_FLAGS, struct.pack("16sH22x", b"lo", UP))


def hand_over_ports(ports, channel):
    """Listens on each port, and sends the sockets to the test, which answers on them."""
    listeners = [socket.create_server(("127.0.0.1", port)) for port in ports]
    with socket.socket(fileno=channel) as to_test:
        socket.send_fds(to_test, [b"listening"], [each.fileno() for each in listeners])


def run_to_its_end(command, env):
    """Returns the program's exit status. As process 1, this also reaps the program's orphans."""
    program = subprocess.Popen(command, env=env)
    while True:
        pid, status = os.wait()
        if pid == program.pid:
            return os.waitstatus_to_exitcode(status)


if __name__ == "__main__":
    job = json.loads(sys.argv[1])
    refuse_any_network_but_loopback()
    bring_loopback_up()
    hand_over_ports(job["ports"], job["channel"])
    sys.exit(run_to_its_end(job["command"], job["env"]))
