"""Bringing the columns of other files, such as votes by precinct, to a study's units.

A source table is one file's rows. A crosswalk says what share of each row goes to each unit. A
column source holds one of each, and the catalog finds a column among all the sources.

- `catalog` is the entry point, and rests on `column_source`, `source_table` and `crosswalk`.
- `overlay` makes a crosswalk from polygons, and `crosswalk_readers` from a file.
- `census` reads the Census Bureau's counts, `blocks` the blocks, and `regions` counties and towns.
- `ids` builds and matches IDs, `counts` reads numbers, and `spread` checks for double counting.
"""
