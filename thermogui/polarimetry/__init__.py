"""Stokes arithmetic. Arrays in, arrays out."""
