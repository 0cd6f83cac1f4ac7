"""Files as users bring them: downloads, text and tables."""
