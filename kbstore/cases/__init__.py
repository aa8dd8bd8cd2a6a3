"""Known cases are facts with the answers that they should get. This package needs no store."""
