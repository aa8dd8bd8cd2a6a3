"""How much each signal speaks for each statistical finding, as `make weights` writes it."""

Weights = dict[str, tuple[float, dict[str, float]]]
"""For each kind of reason: the log odds with no signal at all, and what each bit of a signal's surprise adds."""

CLEAN: Weights = {
    "dissent": (
        -5.44,
        {
            "analogy": 0.71,
            "dissent": 0.6,
            "fenced_from_allies": 0.48,
            "needless_split": 0.51,
            "rivals": 0.47,
            "to_blame": 0.14,
        },
    ),
    "general": (
        -7.87,
        {
            "covers": 0.52,
            "crowding": 0.23,
            "disputed": 0.55,
            "omission": 0.94,
            "rivals": 0.48,
            "to_blame": 0.49,
            "undersupported": 0.84,
        },
    ),
    "rare": (
        -7.43,
        {
            "crowding": 0.72,
            "disputed": 0.21,
            "dissent": 0.44,
            "distant": 0.83,
            "exception": 0.18,
            "invaded": 0.05,
            "outlying": 0.13,
            "rare_attributes": 0.42,
            "strangers": 0.18,
            "to_blame": 0.61,
            "unshared": 1.2,
        },
    ),
}
OVERLAPPING: Weights = {
    "dissent": (
        -5.85,
        {
            "against_trend": 0.39,
            "among_rivals": 0.13,
            "dissent": 0.4,
            "exception": 0.05,
            "fenced_from_allies": 0.28,
            "like_a_rival": 0.36,
            "rivals": 0.27,
            "to_blame": 0.14,
        },
    ),
    "general": (
        -6.5,
        {
            "covers": 0.45,
            "crowding": 0.48,
            "encroaching": 0.26,
            "omission": 0.23,
            "outweighed": 0.25,
            "short": 0.65,
        },
    ),
    "rare": (
        -6.89,
        {
            "among_rivals": 0.21,
            "covers": 0.1,
            "crowding": 0.26,
            "disputed": 0.34,
            "distant": 0.11,
            "exception": 0.29,
            "fenced_from_allies": 0.26,
            "invaded": 0.47,
            "omission": 0.54,
            "outlying": 0.32,
            "rare_attributes": 0.4,
            "rare_conditions": 0.22,
            "strangers": 0.17,
            "unshared": 0.54,
        },
    ),
}
