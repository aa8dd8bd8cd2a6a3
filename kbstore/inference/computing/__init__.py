"""This package chains rules that have expressions. A base without any never runs it.

`chaining` runs a base's `program`, and leaves to `doubts` the strata that it cannot settle.
`contests` and `settled` say which values a conflict or a further fact puts in doubt.
"""
