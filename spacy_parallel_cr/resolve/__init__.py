"""Decide what needs the whole document, on plain data, with no Doc."""
