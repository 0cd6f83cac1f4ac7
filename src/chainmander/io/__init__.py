"""Reading and writing files: tables, polygons, text, archives and downloads.

- `formats` reads any table or polygon file. It calls `archive` (zip, tar and compression), `cells`
  (delimited text and spreadsheets), `r_data`, `placemarks` (KML) and `json_plan`.
- `text` detects encodings, and `columns` reads a table's columns as text or as numbers.
- `download` fetches published files, with `mirror` (local copies) and `pins` (checksums).
- `atomic` writes a file whole or not at all. `spreadsheet` writes CSV, and `geojson` polygons.
"""
