"""What people do at the station. Owns the workers, and knows nothing of Qt."""
