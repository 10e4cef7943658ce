"""One for each of the window's tabs."""
