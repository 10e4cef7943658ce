"""Simulated heads. A photo and a thermal frame of one person share their shape, and nothing else."""
