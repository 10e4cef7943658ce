"""The Review workspace, and its parts."""
