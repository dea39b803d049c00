"""Graphs over samples."""
