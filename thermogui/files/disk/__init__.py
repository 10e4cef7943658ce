"""Writing safely, and where outputs and this computer's own files may go."""
