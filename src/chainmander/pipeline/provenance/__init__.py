"""What a results folder should hold, and whether it does."""
