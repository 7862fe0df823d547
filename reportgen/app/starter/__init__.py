"""The first minute: `reportgen quick` and `reportgen init`."""
