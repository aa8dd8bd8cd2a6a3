"""Writes a base's edits into the user's own DMN file, and leaves every other byte as it is.

`history` decides which rules the file is to have. `source` cuts the file up at the parser's offsets, `rows`,
`headings` and `links` change its `draft`, and `cells` chooses a `wording`. `into` reads the result back.
"""
