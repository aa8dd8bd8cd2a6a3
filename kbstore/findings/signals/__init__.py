"""The signals that statistical findings share. None is proof, so each has a level that the ranking weighs."""
