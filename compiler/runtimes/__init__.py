"""One package a runtime, each with three parts.

`fit` narrows a role to what the runtime can enforce. `emit` turns an agent into bytes. `readback` turns any
bytes into a surface, and shares no code with `emit`, so that a fault in one cannot hide behind the other.
"""
