"""How much each signal speaks for each statistical finding, as `make weights` writes it."""

Weights = dict[str, tuple[float, dict[str, float]]]
"""For each kind of reason: the log odds with no signal at all, and what each bit of a signal's surprise adds."""

CLEAN: Weights = {
    "dissent": (
        -5.22,
        {
            "dissent": 0.3,
            "exception": 0.49,
            "island": 0.15,
            "needless_split": 0.64,
            "nearest_rival": 0.18,
            "idle": 0.46,
            "fenced_from_allies": 0.15,
            "among_rivals": 0.2,
        },
    ),
    "general": (
        -8.15,
        {
            "crowding": 0.39,
            "outweighed": 0.66,
            "undersupported": 0.39,
            "thin": 0.19,
            "omission": 0.66,
            "disputed": 0.34,
            "reach": 0.6,
        },
    ),
    "rare": (
        -8.22,
        {
            "exception": 0.28,
            "idle": 0.85,
            "invaded": 0.39,
            "fenced_from_allies": 0.06,
            "omission": 0.16,
            "unshared": 1.11,
            "strangers": 0.67,
            "rare_attributes": 0.74,
            "disputed": 0.39,
            "rivals": 0.32,
            "allies": 0.82,
            "reach": 0.08,
            "among_rivals": 0.14,
        },
    ),
}
OVERLAPPING: Weights = {
    "dissent": (
        -5.9,
        {
            "dissent": 0.31,
            "exception": 0.41,
            "nearest_rival": 0.27,
            "idle": 0.1,
            "to_blame": 0.41,
            "fenced_from_allies": 0.27,
            "rivals": 0.24,
            "among_rivals": 0.3,
        },
    ),
    "general": (
        -6.29,
        {
            "crowding": 0.29,
            "outweighed": 0.2,
            "undersupported": 0.18,
            "thin": 0.72,
            "short": 0.15,
            "reach": 0.1,
            "covers_allies": 0.61,
            "covers_rivals": 0.56,
        },
    ),
    "rare": (
        -6.28,
        {
            "exception": 0.32,
            "idle": 0.34,
            "invaded": 0.26,
            "outlying": 0.42,
            "omission": 0.51,
            "unshared": 0.74,
            "strangers": 0.21,
            "rare_attributes": 0.32,
            "disputed": 0.64,
        },
    ),
}
