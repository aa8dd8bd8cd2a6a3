"""This module reads pages of the ranking, with the verdicts that still stand."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import sqlalchemy as sa

from kbstore.findings import acceptances
from kbstore.findings.reasons import Severity
from kbstore.rules.labels import Label
from kbstore.storage.labels import bearing
from kbstore.storage.schema import assessments, findings, rule_versions, verdict_reasons, verdicts


@dataclass(frozen=True)
class Selection:
    """A selection filters the queue. A field that is None filters nothing."""

    status: str | None = None
    flagged: bool | None = None
    kind: str | None = None
    severity: Severity | None = None
    search: str | None = None
    key: str | None = None
    labels: tuple[Label, ...] = ()
    keys: tuple[str, ...] | None = None


class Entry(NamedTuple):
    key: str
    status: str
    verdict: int | None
    """This is the number of the rule's last verdict, even if it no longer stands."""


def _same_rule(table: sa.FromClause) -> sa.ColumnElement[bool]:
    return sa.and_(table.c.base_id == assessments.c.base_id, table.c.rule_key == assessments.c.rule_key)


def _last_verdict(*conditions: sa.ColumnElement[bool]) -> sa.ScalarSelect[int]:
    last = sa.select(sa.func.max(verdicts.c.number))
    standing = last.where(_same_rule(verdicts), verdicts.c.undone_at.is_(None), *conditions)
    return standing.correlate(assessments, rule_versions).scalar_subquery()


# A reason counts unless it is mere information, or the rule's note accepts its kind.
_noted = findings.alias("noted")
_IS_ACCEPTANCE = _noted.c.kind == acceptances.KIND, _noted.c.severity == Severity.INFO.value
_accepted = sa.exists().where(
    _noted.c.base_id == findings.c.base_id,
    _noted.c.rule_key == findings.c.rule_key,
    *_IS_ACCEPTANCE,
    _noted.c.message.startswith(findings.c.kind + acceptances.SOUND),
)
_counting = sa.exists().where(
    _same_rule(findings), findings.c.severity != Severity.INFO.value, ~_accepted.correlate(findings)
)
# A verdict stands while the rule is as it was judged, and has no kind of reason that the reviewer did not see.
_judged = verdicts.alias("judged")
_seen = sa.exists().where(
    verdict_reasons.c.base_id == _judged.c.base_id,
    verdict_reasons.c.verdict == _judged.c.number,
    verdict_reasons.c.kind == findings.c.kind,
)
_unseen = _counting.where(~_seen.correlate(_judged, findings))
_standing = sa.select(_judged.c.verdict).where(
    _judged.c.base_id == assessments.c.base_id,
    _judged.c.number == _last_verdict(verdicts.c.digest == rule_versions.c.digest),
    _judged.c.verdict != "retire",
    ~_unseen.correlate(assessments, _judged),
)
_STATUS = sa.func.coalesce(
    _standing.correlate(assessments, rule_versions).scalar_subquery(),
    sa.case((~assessments.c.flagged, "clear"), (_counting.correlate(assessments), "open"), else_="accept"),
)
_RANKED = assessments.join(rule_versions, sa.and_(_same_rule(rule_versions), rule_versions.c.until.is_(None)))
_ENTRIES = sa.select(assessments.c.rule_key, _STATUS, _last_verdict()).select_from(_RANKED)
_ORDER = assessments.c.score.desc(), assessments.c.tiebreak, assessments.c.rule_key


def page(
    connection: sa.Connection, base_id: int, chosen: Selection, limit: int | None, offset: int
) -> list[Entry]:
    query = _ENTRIES.where(*_filters(base_id, chosen)).order_by(*_ORDER).limit(limit).offset(offset)
    return [Entry(*row) for row in connection.execute(query)]


def count(connection: sa.Connection, base_id: int, chosen: Selection) -> int:
    query = sa.select(sa.func.count()).select_from(_RANKED).where(*_filters(base_id, chosen))
    return connection.execute(query).scalar_one()


def settled(connection: sa.Connection, base_id: int) -> dict[str, int]:
    """Count how many flagged rules each verdict holds. It reads only those with a verdict or an acceptance."""
    query = sa.select(_STATUS, assessments.c.flagged).select_from(_RANKED)
    found = connection.execute(query.where(assessments.c.base_id == base_id, _was_judged(base_id)))
    statuses = [status for status, flagged in found if flagged]
    return {status: statuses.count(status) for status in sorted(set(statuses) - {"open"})}


def kinds(connection: sa.Connection, base_id: int) -> dict[str, int]:
    """Count how many rules have each kind of reason."""
    rules = sa.func.count(findings.c.rule_key.distinct())
    query = sa.select(findings.c.kind, rules).where(findings.c.base_id == base_id).group_by(findings.c.kind)
    return dict(sorted((kind, number) for kind, number in connection.execute(query)))


def scores(connection: sa.Connection, base_id: int) -> list[float]:
    return list(connection.scalars(sa.select(assessments.c.score).where(assessments.c.base_id == base_id)))


def _was_judged(base_id: int) -> sa.ColumnElement[bool]:
    ever = verdicts.alias("ever")
    noted = sa.select(_noted.c.rule_key).where(_noted.c.base_id == base_id, *_IS_ACCEPTANCE)
    return assessments.c.rule_key.in_(
        sa.select(ever.c.rule_key).where(ever.c.base_id == base_id).union(noted)
    )


def _filters(base_id: int, chosen: Selection) -> list[Any]:
    filters: list[Any] = [assessments.c.base_id == base_id, *bearing(base_id, chosen.labels)]
    if chosen.flagged is not None:
        filters.append(assessments.c.flagged == chosen.flagged)
    if chosen.status:
        filters.append(_STATUS.in_(("accept", "explore") if chosen.status == "right" else (chosen.status,)))
    if chosen.status not in (None, "open", "clear"):
        filters.append(_was_judged(base_id))
    if chosen.key is not None:
        filters.append(assessments.c.rule_key == chosen.key)
    if chosen.keys is not None:
        filters.append(assessments.c.rule_key.in_(chosen.keys))
    if chosen.kind or chosen.severity:
        finding = sa.exists().where(_same_rule(findings))
        if chosen.kind:
            finding = finding.where(findings.c.kind == chosen.kind)
        if chosen.severity:
            grave = [severity.value for severity in Severity if severity.level >= chosen.severity.level]
            finding = finding.where(findings.c.severity.in_(grave))
        filters.append(finding)
    if chosen.search:
        line = rule_versions.c.rule_key + ": " + rule_versions.c.text
        filters += [line.regexp_match(_in_any_case(word)) for word in chosen.search.split()]
    return filters


def _in_any_case(word: str) -> str:
    """Return a pattern that both databases read alike. Their own `lower` may know only ASCII."""
    forms = (sorted(form for form in {c, c.lower(), c.upper()} if len(form) == 1) for c in word)
    return "".join("[" + "".join(f"\\U{ord(form):08x}" for form in same) + "]" for same in forms)
