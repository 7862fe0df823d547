"""Judges the gates: apply.py gathers the evidence, and rule.py decides."""
