"""There is a module for each subject. A command is a function, and its docstring is its help."""
