"""What the gateway tells the user, on stderr."""

import sys
from contextlib import suppress


def tell_user(message: str) -> None:
    # A host may have closed stderr, and the gateway goes on without it.
    with suppress(OSError):
        print(f"amac: {message}", file=sys.stderr)
