"""This module gives the example's rules as they were released, before the draft."""

from kbstore.rules import RuleBase, parse_rule

_ADDED_SINCE = "surcharge-fuel", "pack-glassware-large", "price-spring-offer"
_SLIPS = {  # What the draft says, and what the release said.
    "price-europe-express-medium": ("= expres ", "= express "),
    "days-europe-standard": ("Europe", "europe"),
    "size-20kg-long": ("1200", "120"),
    "hazardous-neighbour-normal": ("express", "economy"),
    "cover-member-dear": ("> 500 AND value_eur <= 250", "> 250 AND value_eur <= 500"),
}


def released(draft: RuleBase) -> RuleBase:
    """Return the draft without its slips and its new rules."""
    sound = [parse_rule(str(draft.rule(key)).replace(*change)) for key, change in _SLIPS.items()]
    return draft.edited(sound, remove=_ADDED_SINCE)
