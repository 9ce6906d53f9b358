"""stdin and stdout for the SDK's stdio transport, on the event loop.

Left to itself the SDK hands each read, write and flush to a thread, which is a third of a call's time.
"""

import os
import stat
from collections.abc import AsyncIterator
from typing import Any

import anyio


def own_pipes() -> tuple[Any, Any]:
    """A terminal, a file or a Windows pipe cannot be waited on, and is left to the SDK."""
    modes = [os.fstat(descriptor).st_mode for descriptor in (0, 1)]
    if os.name != "posix" or not all(stat.S_ISFIFO(mode) or stat.S_ISSOCK(mode) for mode in modes):
        return None, None
    os.set_blocking(1, False)
    return _lines(), _Writer()


async def _lines() -> AsyncIterator[str]:
    pieces: list[bytes] = []
    while True:
        await anyio.wait_readable(0)
        *ends, rest = (chunk := os.read(0, 1 << 16)).split(b"\n")
        for end in ends:
            yield b"".join([*pieces, end]).decode(errors="replace")
            pieces = []
        pieces.append(rest)
        if not chunk:
            return


class _Writer:
    async def write(self, text: str) -> None:
        rest = memoryview(text.encode())
        while rest:
            try:
                rest = rest[os.write(1, rest) :]
            except BlockingIOError:
                await anyio.wait_writable(1)
            except BrokenPipeError:
                return  # The host has gone, and the end of stdin is about to say so.

    async def flush(self) -> None:
        """Nothing is held back."""
