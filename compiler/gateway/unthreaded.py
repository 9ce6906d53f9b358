"""stdin and stdout for the SDK's stdio server, without the threads that it would use.

Handing each read, write and flush to a thread nearly doubles the time of a call.
"""

import os
import stat
from collections.abc import AsyncIterator
from typing import Any

import anyio

from ..client.messages import Lines

_STDIN, _STDOUT = 0, 1


def standard_streams() -> tuple[Any, Any]:
    """Both are None, which leaves them to the SDK, unless they are pipes or sockets on POSIX."""
    modes = [os.fstat(descriptor).st_mode for descriptor in (_STDIN, _STDOUT)]
    if os.name != "posix" or not all(stat.S_ISFIFO(each) or stat.S_ISSOCK(each) for each in modes):
        return None, None
    os.set_blocking(_STDOUT, False)
    return _lines(), _Output()


async def _lines() -> AsyncIterator[str]:
    lines = Lines()
    while True:
        await anyio.wait_readable(_STDIN)
        if not (chunk := os.read(_STDIN, 1 << 16)):
            return
        for line in lines.add(chunk):
            yield line


class _Output:
    async def write(self, text: str) -> None:
        unwritten = memoryview(text.encode())
        while unwritten:
            try:
                unwritten = unwritten[os.write(_STDOUT, unwritten) :]
            except BlockingIOError:
                await anyio.wait_writable(_STDOUT)

    async def flush(self) -> None:
        """Does nothing, since `write` keeps nothing back."""
