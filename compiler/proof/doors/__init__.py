"""A door is another way to what a safeguard protects. An open one is the error `limit-bypass`.

`folders` works out where on disk a tool acts, `finder` which tools are doors, `of_terms` reports
those of a limit or an `ask`, and `of_flows` those of a `no_flow` rule.
"""
