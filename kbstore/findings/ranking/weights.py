"""How much each signal speaks for each statistical finding, as `make weights` writes it."""

Weights = dict[str, tuple[float, dict[str, float]]]
"""For each kind of reason: the log odds with no signal at all, and what each bit of a signal's surprise adds."""

CLEAN: Weights = {
    "dissent": (
        -5.51,
        {
            "outnumbered": 0.23,
            "needless_split": 0.6,
            "nearest_rival": 0.15,
            "idle": 0.49,
            "analogy": 0.94,
            "to_blame": 0.06,
            "fenced_from_allies": 0.22,
            "among_rivals": 0.32,
        },
    ),
    "general": (
        -8.22,
        {
            "crowding": 0.42,
            "outweighed": 0.69,
            "undersupported": 0.36,
            "thin": 0.17,
            "omission": 0.73,
            "disputed": 0.39,
            "reach": 0.6,
        },
    ),
    "rare": (
        -8.33,
        {
            "exception": 0.38,
            "idle": 0.85,
            "invaded": 0.34,
            "fenced_from_allies": 0.07,
            "omission": 0.12,
            "unshared": 1.11,
            "strangers": 0.67,
            "rare_attributes": 0.73,
            "disputed": 0.38,
            "rivals": 0.35,
            "allies": 0.84,
            "reach": 0.1,
            "among_rivals": 0.18,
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
