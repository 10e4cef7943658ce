"""Storing people's bursts and photos, and correcting mistakes."""
