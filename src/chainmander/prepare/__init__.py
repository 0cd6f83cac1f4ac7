"""From the files of a study to its units, dual graph, votes and given plans."""
