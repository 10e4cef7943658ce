"""Networks and their training. The files that need torch are imported on first use."""
