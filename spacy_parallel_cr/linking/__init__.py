"""Decide the mentions of a text: candidates, features, scores, selection. Start at engine.py."""
