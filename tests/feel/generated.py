"""Random expressions whose operands have the types that their operators take."""

import re

# Left out, because feelin departs from the standard: `=` of lists that differ in length, `max` of dates, and
# `median` and `mode`, for which it sorts numbers as text.
FORMS = {
    "N": """
        0 ¦ 1 ¦ 2 ¦ 7 ¦ -3 ¦ 2.5 ¦ 0.25 ¦ 100 ¦ n ¦ net pay ¦ c.x
        ¦¦ ($N + $N) ¦ ($N - $N) ¦ $N * $N ¦ ($N + $N * $N - $N) ¦ ($N / 4) ¦ -($N) ¦ ($N) ** 2 ¦ abs($N)
        ¦ floor($N) ¦ ceiling($N) ¦ decimal($N, 1) ¦ modulo($N, 4) ¦ count($L) ¦ sum($F) ¦ min($F)
        ¦ max($N, $N) ¦ product($N, $N) ¦ string length($S) ¦ $F[1] ¦ $F[-1] ¦ (if $B then $N else $N)
        ¦ {a: $N, b: a + 1}.b ¦ (function(p, q) p - q)($N, $N) ¦ $D.year ¦ $D.month ¦ $D.weekday
        ¦ day of year($D) ¦ week of year($D) ¦ get value({k: $N}, "k") ¦ $T.hour
    """,
    "S": """
        "" ¦ "a" ¦ "ab" ¦ "Hello" ¦ "a,b" ¦ s
        ¦¦ ($S + $S) ¦ upper case($S) ¦ lower case($S) ¦ substring($S + "xy", 2)
        ¦ substring("xyz" + $S, -2, 1) ¦ substring before($S, "b") ¦ substring after($S, "a")
        ¦ replace($S, "(a)|l+", "[$1]") ¦ string($D) ¦ string($B) ¦ string join([$S, $S], "-")
        ¦ split($S, ",")[1] ¦ day of week($D) ¦ month of year($D) ¦ (if $B then $S else $S)
    """,
    "B": """
        true ¦ false ¦ b
        ¦¦ ($N < $N) ¦ ($N >= $N) ¦ ($N = $N) ¦ ($S != $S) ¦ ($S < $S) ¦ ($D <= $D) ¦ ($T < $T)
        ¦ ([$N] = [$N]) ¦ ($B and $B) ¦ ($B or $B and $B) ¦ not($B) ¦ ($N in [0..7]) ¦ ($N in (0..7))
        ¦ ($N in (1, 2, > 50)) ¦ ($N = null) ¦ ($N between 1 and 7) ¦ contains($S, $S) ¦ starts with($S, $S)
        ¦ ends with($S, $S) ¦ matches($S, "^[a-h]+$", "i") ¦ list contains($L, $N)
        ¦ (some v in $F satisfies v > $N) ¦ (every v in $F satisfies v > $N) ¦ all([$B, $B]) ¦ any([$B, $B])
        ¦ even(floor($N)) ¦ (($S) instance of string) ¦ before($N, [1..7]) ¦ includes((0..7], $N)
    """,
    "F": """
        [1] ¦ [3, 1, 2] ¦ [2, 2, 7.5] ¦ xs
        ¦¦ [$N, $N] ¦ append($L, $N) ¦ concatenate($L, $F) ¦ reverse($F) ¦ union($F, $L)
        ¦ distinct values($F) ¦ flatten([$L, [$F]]) ¦ (for v in $F return v * $N)
        ¦ (for v in 3..1, w in $F return v + w) ¦ sort($F, function(p, q) p < q) ¦ insert before($F, 1, $N)
        ¦ [{x: $N}, {x: $N}].x
    """,
    "L": "[] ¦ xs ¦¦ $F ¦ $F[item > $N] ¦ remove($F, 1) ¦ sublist($F, 1, 1) ¦ index of($F, $N)",
    "D": """
        date("2024-02-29") ¦ date("2027-01-31") ¦ date(2026, 12, 31)
        ¦¦ ($D + duration("P1M")) ¦ ($D - duration("P1Y")) ¦ ($D + duration("P45D")) ¦ date($T)
    """,
    "T": """
        date and time("2027-03-01T09:30:00Z") ¦ date and time("2027-03-01T23:00:00-05:00")
        ¦¦ ($T + duration("PT7H")) ¦ ($T - duration("P1M"))
    """,
}
FACTS = {"n": 12, "net pay": 1500.5, "s": "banana", "b": True, "c": {"x": 4}, "xs": [5, 1, 5]}


def expression(random, depth=3, kind=None):
    """Each kind has its leaves, then its other forms. F is a list that is not empty."""
    leaves, forms = FORMS[kind or random.choice("NSBFL")].split("¦¦")
    form = random.choice((forms if depth and random.random() < 0.85 else leaves).split("¦")).strip()
    return re.sub(r"\$([A-Z])", lambda found: expression(random, depth - 1, found[1]), form)
