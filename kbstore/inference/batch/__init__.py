"""This package answers many cases at once. A bit stands for a case, so one machine word tests 64 of them."""
