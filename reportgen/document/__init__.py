"""Turns a Result into sections of typed blocks, with no calculation or judgement of its own."""
