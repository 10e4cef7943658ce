"""Bringing folders of files into a study."""
