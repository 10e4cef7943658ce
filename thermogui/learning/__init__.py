"""Networks and their training. Importing anything here loads torch, so it is done on first use."""
