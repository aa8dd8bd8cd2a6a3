"""Writing many rows costs the same whatever the store held before."""

import kbstore
from tests import workloads
from tests.storage.support import sql, wait_until


def test_postgres_does_not_scan_the_rules_for_each_condition_of_an_import(new_postgres):
    place = new_postgres()
    with kbstore.open(place) as store:
        store.create("small", workloads.base("flat", 30), deferred=True)
        sql(place, "ANALYZE")
        store.create("smaller", workloads.base("flat", 10), deferred=True)
        store.create("large", workloads.base("flat", 600), deferred=True)

    def counted(column):
        query = f"SELECT {column} FROM pg_stat_user_tables WHERE relid = 'rule_versions'::regclass"
        return sql(place, query)[0][0]

    wait_until(lambda: counted("n_tup_ins") == 640)
    assert counted("seq_tup_read") < 100_000
