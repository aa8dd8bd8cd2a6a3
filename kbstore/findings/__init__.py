"""Why a rule deserves a look: the kinds of finding, and the score that ranks rules by them."""
