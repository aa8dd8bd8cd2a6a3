"""Expressions in CLIPS. Its numbers are binary, so arithmetic goes through whole numbers to be decimal."""

from kbstore.formats.engines.expressions import ROUNDINGS

_ORDERS = ("<", "<=", ">", ">=")

PATTERNS = {
    "null": "nil",
    "=": "(kb-equal {0} {1})",
    "if": "(if {0} then {1} else {2})",
    "either": "(or {0} {1})",
    "and": "(kb-logic FALSE {0} {1})",
    "or": "(kb-logic TRUE {0} {1})",
    "not truth": "(not {0})",
    **{f"{sign} number number": f"({sign} {{0}} {{1}})" for sign in (*_ORDERS, "min", "max")},
    **{f"{sign} date date": f"({sign} (str-compare {{0}} {{1}}) 0)" for sign in _ORDERS},
    **{f"{name} number number": f"(kb-round {name.replace(' ', '-')} {{0}} {{1}})" for name in ROUNDINGS},
    "+ number number": "(kb-sum {0} {1})",
    "- number number": "(kb-sum {0} (- 0 {1}))",
    "* number number": "(kb-times {0} {1})",
    "/ number number": "(kb-divide {0} {1})",
    "- number": "(- 0 {0})",
    "abs number": "(abs {0})",
    "year date": "(string-to-field (sub-string 1 4 {0}))",
    "month date": "(string-to-field (sub-string 6 7 {0}))",
    "day date": "(string-to-field (sub-string 9 10 {0}))",
    "+ text text": "(str-cat {0} {1})",
    "starts with text text": "(kb-starts {0} {1})",
    "ends with text text": "(kb-ends {0} {1})",
    "contains text text": "(kb-contains {0} {1})",
}

FUNCTIONS = """\
(deffunction kb-value "The one value of an attribute, or nil." (?case ?attribute)
  (do-for-fact ((?result kb-result))
    (and (eq ?result:case ?case) (eq ?result:attribute ?attribute) ?result:conflict)
    (return nil))
  (do-for-fact ((?fact kb-fact)) (and (eq ?fact:case ?case) (eq ?fact:attribute ?attribute))
    (return ?fact:value))
  nil)

(deffunction kb-offer (?value)
  (if (eq ?value nil) then none else ?value))

(deffunction kb-equal (?a ?b)
  (if (and (numberp ?a) (numberp ?b)) then (= ?a ?b) else (eq ?a ?b)))

(deffunction kb-logic "And or or, where nil is unknown." (?decisive ?a ?b)
  (if (or (eq ?a ?decisive) (eq ?b ?decisive)) then (return ?decisive))
  (if (or (eq ?a nil) (eq ?b nil)) then nil else (not ?decisive)))

(deffunction kb-starts (?text ?part)
  (eq (sub-string 1 (str-length ?part) ?text) ?part))

(deffunction kb-ends (?text ?part)
  (eq (sub-string (+ (- (str-length ?text) (str-length ?part)) 1) (str-length ?text) ?text) ?part))

(deffunction kb-contains (?text ?part)
  (or (eq ?part "") (numberp (str-index ?part ?text))))

(deffunction kb-scale "The power of ten that makes a number whole, or 1 if it has too many digits." (?n)
  (bind ?scale 1.0)
  (while (< (abs (* ?n ?scale)) 1e15)
    (if (= ?n (/ (round (* ?n ?scale)) ?scale)) then (return ?scale))
    (bind ?scale (* ?scale 10)))
  1.0)

(deffunction kb-digits (?n)
  (bind ?scale (kb-scale ?n))
  (float (if (> ?scale 1) then (round (* ?n ?scale)) else ?n)))

(deffunction kb-times (?a ?b)
  (/ (* (kb-digits ?a) (kb-digits ?b)) (* (kb-scale ?a) (kb-scale ?b))))

(deffunction kb-divide (?a ?b)
  (/ (* (kb-digits ?a) (kb-scale ?b)) (* (kb-digits ?b) (kb-scale ?a))))

(deffunction kb-round (?way ?n ?places)
  (bind ?size (abs (kb-times ?n (** 10 ?places))))
  (if (>= ?size 1e15) then (return ?n))
  (bind ?whole (integer ?size))
  (bind ?rest (- ?size ?whole))
  (bind ?away (switch ?way
    (case floor then (< ?n 0))
    (case ceiling then (> ?n 0))
    (case round-up then TRUE)
    (case round-half-up then (>= ?rest 0.5))
    (case round-half-down then (> ?rest 0.5))
    (case decimal then (or (> ?rest 0.5) (and (= ?rest 0.5) (oddp ?whole))))
    (default FALSE)))
  (if (and ?away (> ?rest 0)) then (bind ?whole (+ ?whole 1)))
  (/ (if (< ?n 0) then (- 0 ?whole) else ?whole) (** 10 ?places)))"""
