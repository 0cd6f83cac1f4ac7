"""Charts and maps, as Matplotlib figures."""
