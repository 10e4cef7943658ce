"""Thresholds, sensor clean-up and registration. Arrays in, arrays out."""
