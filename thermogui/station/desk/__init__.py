"""Identifying and verifying people at the live desk."""
