"""Finding what is damaged or was changed by hand."""
