"""What leaves a study, and what comes back: backups and exports."""
