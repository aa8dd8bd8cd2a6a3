"""This package turns syntax trees into Python functions.

`nodes` chooses what each node becomes. Operators and calls are written as Python expressions, which `source` compiles
without ever putting a user's text into them. Loops, filters and functions are closures around such code.
"""
