"""Choosing, finding and calibrating cameras."""
