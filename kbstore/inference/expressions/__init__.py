"""`plan` says which rules use which expressions, and `computation` evaluates them for one case."""
