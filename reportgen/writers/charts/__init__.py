"""Lays out charts for the page, and draws the pictures that stand alone."""
