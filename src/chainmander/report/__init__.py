"""The HTML pages and their wording, made from the files that the other stages write."""
