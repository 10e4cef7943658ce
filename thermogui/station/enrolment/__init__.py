"""Storing people's bursts and photos, and putting mistakes right."""
