"""A checkpoint repeats, as a few arrays, what a new process would otherwise read from a large base row by row.

It is only ever a quicker way to what the tables hold. One that is absent or damaged is passed over.
"""
