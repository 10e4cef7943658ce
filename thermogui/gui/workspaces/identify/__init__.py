"""The Identify workspace, and its parts."""
