"""A study's templates and galleries, and the search through them."""
