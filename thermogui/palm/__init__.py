"""The thermal palm: finding it, judging it and matching it."""
