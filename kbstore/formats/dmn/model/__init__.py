"""A DMN model as its file has it: its elements, imports and types, and its boxed expressions as FEEL."""
