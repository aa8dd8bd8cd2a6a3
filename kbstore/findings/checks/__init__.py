"""What logic alone says about a rule. Each check is a module; the rest is what they search with."""
