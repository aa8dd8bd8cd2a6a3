"""This package brings expressions into inference. A base without any never runs it.

`plan` says which rules use which expressions, `computation` evaluates them for one case, and `chaining` runs the
strata with them. `contests` and `settled` say which of their values a conflict or a further fact puts in doubt.
"""
