"""Deep clustering."""
