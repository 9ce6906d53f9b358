"""`apply` and `memory`."""
