"""The Evaluate workspace, and its parts."""
