"""Looking at, measuring and comparing recordings."""
