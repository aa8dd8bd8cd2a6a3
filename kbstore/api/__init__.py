"""This package is the public API: every use case, typed, one transaction a change. `kbstore` exports its names."""
