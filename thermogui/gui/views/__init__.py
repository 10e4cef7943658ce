"""Pictures and charts that several workspaces show."""
