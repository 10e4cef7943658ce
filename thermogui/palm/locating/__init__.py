"""Finding the hand in one frame, and saying what is wrong with it."""
