"""Signs of a slip. None is proof, so each says how strong it is, and the ranking weighs them."""
