"""The values that every other layer passes around. Nothing here reads or writes."""
