"""What the window runs on: one open study, one camera, and the workers that serve them."""
