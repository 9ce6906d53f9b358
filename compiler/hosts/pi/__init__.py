"""Pi with the AMA adapter, started by a person with `--tools`."""
