"""Typesets report.pdf, and seals its pages."""
