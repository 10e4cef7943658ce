"""Small parts, and the theme."""
