"""This package chains rules that have expressions. A base without any never runs it.

`chaining` runs the strata. `contests` and `settled` say which values a conflict or a further fact puts in doubt.
"""
