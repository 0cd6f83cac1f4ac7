"""Election returns with a row for each place and candidate, as MEDSL and OpenElections publish.

Rows are added only when the file shows that they are different votes in the same contest. Otherwise
the run stops, names the rows, and says which setting settles the doubt.

A race is an office, such as Governor. A contest is one vote for it, as election officials use the
word: a special election, a runoff or a recount is another contest. A line is a race and a party,
such as "Governor DEM". A title is a line or a candidate, as the config's election names it. A mode
is a way of voting, such as absentee.

- `pivot` is the entry point, and calls the others in turn.
- `column_roles` tells what each column means, from the words in `keywords`. `rows` holds the rows.
- `mixed_contests` refuses to add different contests, and `parties` finds each party's rows.
- `double_counting` sets aside totals and copies. It uses `labelled_totals` for those that are
  called totals, and `subtotal_search` and `coincidence` for those that are not.
"""
