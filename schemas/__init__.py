"""JSON Schemas of the files that amac reads and writes."""
