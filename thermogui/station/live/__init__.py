"""Analysing the camera's frames as they come."""
