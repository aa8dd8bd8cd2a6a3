"""This package finds the rules that overlap, contain or feed a rule, and the cases that show it."""
