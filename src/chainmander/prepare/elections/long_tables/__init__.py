"""Election returns with a row for each place and candidate, as MEDSL and OpenElections publish.

Rows are added only when the file shows that they are different votes in the same contest.
Otherwise the run stops, names the rows, and says which setting settles the doubt.
Start at `table`, which calls the other modules in turn.
"""
