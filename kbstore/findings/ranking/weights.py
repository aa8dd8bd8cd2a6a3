"""How much each signal speaks for each statistical finding, as `make weights` writes it."""

Weights = dict[str, tuple[float, dict[str, float]]]
"""For each kind of reason: the log odds with no signal at all, and what each bit of a signal's surprise adds."""

CLEAN: Weights = {
    "dissent": (
        -5.29,
        {
            "outnumbered": 0.44,
            "exception": 0.31,
            "island": 0.28,
            "needless_split": 0.63,
            "nearest_rival": 0.17,
            "idle": 0.48,
            "fenced_from_allies": 0.17,
            "among_rivals": 0.19,
        },
    ),
    "general": (
        -8.21,
        {
            "crowding": 0.41,
            "outweighed": 0.66,
            "undersupported": 0.38,
            "thin": 0.2,
            "omission": 0.68,
            "disputed": 0.35,
            "reach": 0.61,
        },
    ),
    "rare": (
        -8.24,
        {
            "exception": 0.3,
            "idle": 0.82,
            "invaded": 0.38,
            "fenced_from_allies": 0.05,
            "omission": 0.17,
            "unshared": 1.12,
            "strangers": 0.66,
            "rare_attributes": 0.73,
            "disputed": 0.38,
            "rivals": 0.32,
            "allies": 0.81,
            "reach": 0.11,
            "among_rivals": 0.13,
        },
    ),
}
OVERLAPPING: Weights = {
    "dissent": (
        -5.95,
        {
            "dissent": 0.11,
            "outnumbered": 0.27,
            "exception": 0.37,
            "nearest_rival": 0.29,
            "idle": 0.14,
            "to_blame": 0.41,
            "fenced_from_allies": 0.29,
            "rivals": 0.23,
            "among_rivals": 0.29,
        },
    ),
    "general": (
        -6.29,
        {
            "crowding": 0.3,
            "outweighed": 0.19,
            "undersupported": 0.18,
            "thin": 0.72,
            "short": 0.15,
            "reach": 0.1,
            "covers_allies": 0.61,
            "covers_rivals": 0.55,
        },
    ),
    "rare": (
        -6.28,
        {
            "exception": 0.32,
            "idle": 0.33,
            "invaded": 0.26,
            "outlying": 0.42,
            "omission": 0.51,
            "unshared": 0.74,
            "strangers": 0.2,
            "rare_attributes": 0.32,
            "disputed": 0.64,
        },
    ),
}
