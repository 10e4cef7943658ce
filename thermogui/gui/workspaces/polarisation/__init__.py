"""The Polarisation workspace, and its parts."""
