"""The templates and functions that every exported base uses: kbstore's policies, in CLIPS.

To answer a case, assert a `kb-fact` with `case`, `attribute` and `value` for each of its values, and a `kb-case`
with that `id`, which is retracted once it is answered. Text is a string, and a boolean is `TRUE` or `FALSE`. Each
concluded attribute then has a `kb-result` with `case`, `attribute`, `values` and `conflict`. A `kb-hit` names a
`rule` that fired, and a `kb-withheld` an `attribute` that lacks a required fact.

The base's rules have a salience of -1000 or less, so yours run first and can supply facts. Several cases may be
open at once. Text with a backspace is refused, and so is an integer too long for a double.
"""

RUNTIME = """\
(deftemplate kb-case "Assert it after its facts. It is retracted when the case has been answered."
  (slot id))

(deftemplate kb-fact "One value of an attribute."
  (slot case)
  (slot attribute (type STRING))
  (slot value (type STRING NUMBER SYMBOL) (allowed-symbols TRUE FALSE))
  (slot concluded (default FALSE)))

(deftemplate kb-hit "A rule fired, and offers a row of outputs to a decision."
  (slot case) (slot decision) (slot rule) (multislot row) (multislot rank) (slot weight))

(deftemplate kb-result "What the rules or a default conclude for an attribute."
  (slot case) (slot attribute) (multislot values) (slot conflict))

(deftemplate kb-withheld "The attribute is not decided, for want of a required fact."
  (slot case) (slot attribute))

(deffunction kb-is-withheld (?case ?attribute)
  (any-factp ((?mark kb-withheld)) (and (eq ?mark:case ?case) (eq ?mark:attribute ?attribute))))

(deffunction kb-distinct ($?values)
  (bind ?seen (create$))
  (foreach ?value ?values
    (if (and (floatp ?value) (< (abs ?value) 1e15) (= ?value (integer ?value)))
      then (bind ?same (integer ?value))
      else (bind ?same ?value))
    (if (not (member$ ?same ?seen)) then (bind ?seen (create$ ?seen ?same))))
  ?seen)

(deffunction kb-sum "In decimal, so that 0.1 and 0.2 make 0.3." ($?numbers)
  (bind ?scale 1)
  (bind ?size 0.0)
  (foreach ?n ?numbers (bind ?size (+ ?size (abs ?n))))
  (foreach ?n ?numbers
    (while (and (< (* ?size ?scale) 1e15) (< ?scale 1e15) (<> ?n (/ (round (* ?n ?scale)) ?scale)))
      (bind ?scale (* ?scale 10))))
  (if (>= (max (* ?size ?scale) ?scale) 1e15) then (return (+ 0.0 0.0 (expand$ ?numbers))))
  (bind ?total 0)
  (foreach ?n ?numbers (bind ?total (+ ?total (round (* ?n ?scale)))))
  (/ ?total ?scale))

(deffunction kb-ranks-after (?first ?second)
  (foreach ?a (fact-slot-value ?first rank)
    (bind ?b (nth$ ?a-index (fact-slot-value ?second rank)))
    (if (<> ?a ?b) then (return (> ?a ?b))))
  FALSE)

(deffunction kb-most-voted (?hits)
  (bind ?most -1)
  (bind ?winners (create$))
  (bind ?left ?hits)
  (while (> (length$ ?left) 0)
    (bind ?row (fact-slot-value (nth$ 1 ?left) row))
    (bind ?alike (create$))
    (bind ?weights (create$))
    (foreach ?hit ?left
      (if (eq ?row (fact-slot-value ?hit row)) then
        (bind ?alike (create$ ?alike ?hit))
        (bind ?weights (create$ ?weights (fact-slot-value ?hit weight)))))
    (bind ?left (delete-member$ ?left (expand$ ?alike)))
    (bind ?votes (kb-sum ?weights))
    (if (> ?votes ?most) then (bind ?most ?votes) (bind ?winners (create$)))
    (if (= ?votes ?most) then (bind ?winners (create$ ?winners ?alike))))
  ?winners)

(deffunction kb-winners "The hits that count, in the policy's order." (?case ?decision ?policy)
  (bind ?hits (find-all-facts ((?hit kb-hit)) (and (eq ?hit:case ?case) (eq ?hit:decision ?decision))))
  (if (eq ?policy vote) then (return (kb-most-voted ?hits)))
  (bind ?hits (sort kb-ranks-after ?hits))
  (if (not (member$ ?policy (create$ first priority preference))) then (return ?hits))
  (bind ?best (create$))
  (foreach ?hit ?hits
    (if (not (kb-ranks-after ?hit (nth$ 1 ?hits))) then (bind ?best (create$ ?best ?hit))))
  ?best)

(deffunction kb-after "Dates are text that sorts as they do." (?first ?second)
  (if (stringp ?first) then (> (str-compare ?first ?second) 0) else (> ?first ?second)))

(deffunction kb-combined "The symbol none is the offer of an expression that gave null." (?policy ?given ?offered)
  (if (and (> (length$ ?given) 0) (member$ ?policy (create$ first priority preference vote sum min max count)))
    then (return ?given))
  (if (> (length$ ?given) 0) then (return (create$ ?given (delete-member$ ?offered none))))
  (if (and (member$ none ?offered) (member$ ?policy (create$ sum min max))) then (return none))
  (switch ?policy
    (case sum then (kb-sum ?offered))
    (case min then (nth$ 1 (sort kb-after ?offered)))
    (case max then (nth$ (length$ ?offered) (sort kb-after ?offered)))
    (case count then (length$ ?offered))
    (default ?offered)))

(deffunction kb-conclude (?case ?attribute ?policy ?winners ?column ?default)
  (bind ?given (create$))
  (do-for-all-facts ((?fact kb-fact))
    (and (eq ?fact:case ?case) (eq ?fact:attribute ?attribute) (not ?fact:concluded))
    (bind ?given (create$ ?given ?fact:value)))
  (bind ?offered (create$))
  (bind ?overlap FALSE)
  (foreach ?hit ?winners
    (bind ?offer (nth$ ?column (fact-slot-value ?hit row)))
    (if (neq ?offer nil) then (bind ?offered (create$ ?offered ?offer)))
    (if (neq (fact-slot-value ?hit rule) (fact-slot-value (nth$ 1 ?winners) rule))
      then (bind ?overlap (eq ?policy unique))))
  (bind ?values (create$))
  (bind ?conflict FALSE)
  (if (> (length$ ?offered) 0)
    then
      (bind ?values (kb-distinct (kb-combined ?policy ?given ?offered)))
      (bind ?collects (member$ ?policy (create$ collect rule-order output-order)))
      (bind ?conflict (or ?overlap (and (> (length$ ?values) 1) (not ?collects))))
      (bind ?values (delete-member$ ?values none))
    else (if (and (neq ?default nil) (= (length$ ?given) 0) (not (kb-is-withheld ?case ?attribute)))
      then (bind ?values (create$ ?default))))
  (foreach ?value ?values
    (assert (kb-fact (case ?case) (attribute ?attribute) (value ?value) (concluded TRUE))))
  (assert (kb-result (case ?case) (attribute ?attribute) (values ?values) (conflict ?conflict))))"""
