"""The worst that a metric could be, where rows lack a label, an output or a slice."""
