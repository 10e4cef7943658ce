"""Faces, in thermal frames and in photos: finding, aligning and matching them."""
