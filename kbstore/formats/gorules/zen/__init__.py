"""ZEN, the expression language of GoRules, and its translation to FEEL."""
