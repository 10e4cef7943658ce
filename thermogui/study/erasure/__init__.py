"""What an erasure removes from other records, and how it is remembered."""
