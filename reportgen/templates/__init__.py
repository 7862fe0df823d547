"""Jinja templates, styles, the one script and the locale files."""
