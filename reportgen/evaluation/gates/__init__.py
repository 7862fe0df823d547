"""Measures the evidence for each gate: its cases, its worst case and its pooled value."""
