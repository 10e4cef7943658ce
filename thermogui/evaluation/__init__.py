"""Error rates and reports. It is handed templates, never a study."""
