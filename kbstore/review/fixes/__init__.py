"""Analysis only proposes a fix. It is offered once it has been tried on the base."""

from kbstore.review.fixes.trials import Trials, may_have_fix

__all__ = ["Trials", "may_have_fix"]
