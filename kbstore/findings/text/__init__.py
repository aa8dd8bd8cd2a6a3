"""How values and expressions are written: their words, their shapes, and which are a slip apart."""
