"""Frames, bursts, radiometry, rejections and the base error."""
