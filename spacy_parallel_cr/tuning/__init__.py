"""Correct one set's mentions by what a few reviewed documents have shown."""
