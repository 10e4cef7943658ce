"""Polarimeters: each a `Camera` made of a camera and its analysers."""
