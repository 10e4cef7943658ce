"""The Enrol workspace, and its parts."""
