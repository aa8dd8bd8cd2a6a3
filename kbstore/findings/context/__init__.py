"""What a check is given to look at: a rule among the others, the uses of an attribute, a table or the base."""
