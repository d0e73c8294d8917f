"""Only for its import path."""
