"""The names that the manual promises: each function, and each class with its members.

A colon marks a class that users are handed and never import. `__init__` shows how a class is made.
"""

VARIABLES = {
    "kbstore.Store": "store",
    "kbstore.KnowledgeBase": "kb",
    "kbstore.Edit": "edit",
    "kbstore.Engine": "engine",
    "kbstore.Result": "result",
    "kbstore.Session": "session",
    "kbstore.api.tables.stored:Tables": "kb.tables",
    "kbstore.api.sessions:Sessions": "kb.sessions",
    "kbstore.api.cases.stored:Cases": "kb.cases",
    "kbstore.api.releases.stored:Releases": "kb.releases",
    "kbstore.api.clusters:Clusters": "kb.tree",
}
"""Methods are headed as users type them."""

TYPES = (
    "api.resolving.At",
    "api.cases.stored.Chosen",
    "formats.files.FilePath",
    "api.cases.stored.Listed",
    "progress.Progress",
    "api.cases.files.Source",
    "api.judging.Subject",
    "rules.values.Value",
    "inference.facts.Values",
    "api.comparing.Version",
)
"""Signatures use these aliases."""

SECTIONS = {
    "Stores and bases": {
        "kbstore.open": "",
        "kbstore.Store": ("author exists bases kb import_file create rename delete copy doctor close"),
        "kbstore.KnowledgeBase": (
            "name revision settings sessions cases releases tree tables status engine resolve base rules "
            "rule export edit add replace remove declare update log diff revert undo_revision queue count "
            "item same_cause neighbours review review_many undo undo_many verdicts fix fix_many fixes check "
            "gaps export_review test impact release change_report configure rebuild catch_up"
        ),
        "kbstore.BaseStatus": (
            "name rules revision deferred flagged cases_behind open to_json analysed lag reviewed"
        ),
        "kbstore.Settings": (
            "preset measure weights linkage clusters representative threshold detector neighbours share power"
        ),
        "kbstore.load_demo": "",
        "kbstore.Fault": ("base message"),
    },
    "Rules": {
        "kbstore.parse_base": "",
        "kbstore.parse_rule": "",
        "kbstore.RuleBase": "rules attributes name notes origin of rule attribute outputs inputs required",
        "kbstore.Rule": (
            "key conditions conclusions support confidence priority note figures line owner source tags text "
            "__init__"
        ),
        "kbstore.Attribute": (
            "name kind inferred values range question many policy default group required exact path"
        ),
        "kbstore.Kind": "SYMBOLIC NUMERIC INTEGER BOOLEAN DATE ANY",
        "kbstore.Policy": (
            "CONFLICT UNIQUE FIRST PRIORITY PREFERENCE VOTE COLLECT RULE_ORDER OUTPUT_ORDER SUM MIN MAX COUNT"
        ),
        "kbstore.rules.Conclusion": ("attribute value support"),
        "kbstore.rules.equals": "",
        "kbstore.rules.origin.parse_origin": "",
    },
    "Files": {
        "kbstore.read": "",
        "kbstore.write": "",
        "kbstore.import_rules": "",
        "kbstore.ImportReport": ("name rules inputs outputs notes status to_json"),
        "kbstore.preview_import": "",
        "kbstore.ImportPreview": ("columns base error"),
        "kbstore.FileColumn": ("table position name role attributes cells rows meanings kind"),
        "kbstore.read_table": "",
        "kbstore.write_table": "",
        "kbstore.formats.ReadOptions": (
            "encoding sheet outputs inputs notes policy header_row separator decimal dates text lists kinds header_row"
        ),
    },
    "Expressions": {
        "kbstore.feel.parse": "",
        "kbstore.feel.Expression": "evaluate check reads tree",
        "kbstore.feel.Reads": "names opaque",
        "kbstore.feel.parse_tests": "",
        "kbstore.feel.Tests": "matches",
        "kbstore.feel.function": "",
        "kbstore.feel.Months": "months",
        "kbstore.feel.guess_types": "",
    },
    "Edits and history": {
        "kbstore.Edit": (
            "message accept report add move replace remove declare fix result preview broken commit"
        ),
        "kbstore.EditReport": ("revision changes opened closed clusters broken to_json"),
        "kbstore.Revision": ("number author time message added changed removed accepted role"),
        "kbstore.Difference": ("added removed changed attributes to_json"),
        "kbstore.Impact": ("old new sessions cases unmatched_columns to_json"),
    },
    "Tables": {
        "kbstore.api.tables.stored:Tables": ("of page count index values choices rule list"),
        "kbstore.DecisionTable": ("name outputs policy"),
        "kbstore.TableView": "table search sort where open_only descending",
        "kbstore.RowPage": ("revision offset rows columns"),
        "kbstore.TableRow": ("item cells rule"),
        "kbstore.TableColumn": ("name role"),
        "kbstore.TableCell": ("text label"),
    },
    "Review": {
        "kbstore.QueueItem": "rule score reasons neighbours status verdict severity fix to_json",
        "kbstore.Reason": ("kind message severity strength attributes others example fix"),
        "kbstore.Severity": ("INFO RARE WARNING ERROR"),
        "kbstore.Fix": ("description replacement remove declaration"),
        "kbstore.Verdict": ("number key verdict reviewer time note undone_by undone_at reasons to_json"),
        "kbstore.VERDICTS": "",
        "kbstore.check": "",
        "kbstore.check_files": "",
        "kbstore.check_report": "",
        "kbstore.CheckReport": (
            "source rules severity findings accepted gaps base files skipped suppressed since old unchanged "
            "passed"
        ),
        "kbstore.CheckFinding": ("source line rule reason sheet to_json"),
        "kbstore.ci_report": "",
        "kbstore.find_gaps": "",
        "kbstore.Gaps": ("attribute undecided total regions holes message to_json"),
        "kbstore.Hole": ("kind attribute conditions rules example to_json"),
    },
    "Answers": {
        "kbstore.Engine": ("__init__ base provenance infer infer_many"),
        "kbstore.Result": (
            "values status fired conflicts contested unsupported facts unknown_values rows goal_reached "
            "skipped provenance get decision missing rows_of how why_not to_json"
        ),
        "kbstore.Status": ("DECIDED CONFLICT CONTESTED NO_RULE FACTS_MISSING STOPPED UNSUPPORTED"),
        "kbstore.Provenance": ("base revision release"),
        "kbstore.inference.Conflict": "attribute sides given policy to_json",
        "kbstore.inference.Explanation": "steps rules to_json",
        "kbstore.inference.Step": "kind text attribute values rule condition depth parent",
        "kbstore.Consultation": (
            "__init__ engine goal answers now answer retract facts result question to_json"
        ),
        "kbstore.api.sessions:Sessions": ("start resume list delete"),
        "kbstore.Session": ("record provenance number question result answer retract"),
        "kbstore.SessionRecord": ("number revision goal title author answers"),
        "kbstore.inference.Question": "attribute text kind choices many range required rules why to_json",
        "kbstore.answer_cases": "",
        "kbstore.AnsweredCases": (
            "header provenance count bad_rows unmatched_columns absent_inputs unknown_values statuses "
            "evaluation rows answers to_json"
        ),
        "kbstore.evaluate": "",
        "kbstore.inference.Evaluation": (
            "cases coverage accuracy confusion attributes rules unmatched_columns absent_inputs "
            "unknown_values to_json"
        ),
        "kbstore.inference.RuleScore": "hits errors",
    },
    "Cases and tests": {
        "kbstore.api.cases.stored:Cases": (
            "list get count version load run unreached export add add_session generate expect accept remove"
        ),
        "kbstore.Case": (
            "__init__ facts expected name now file line kind number author added changed_by changed place label "
            "to_json"
        ),
        "kbstore.NO_DECISION": "",
        "kbstore.run_tests": "",
        "kbstore.TestReport": ("cases failures unreached passed failed to_json"),
        "kbstore.Failure": "case attribute got status cause expected message proof rules to_json",
        "kbstore.suggest_repairs": "",
        "kbstore.Repair": ("rule replacement change mended broken description to_json"),
    },
    "Comparisons and releases": {
        "kbstore.compare": "",
        "kbstore.Comparison": ("changes unproved more attributes records same status to_json"),
        "kbstore.Change": (
            "attribute conditions example before after before_status after_status before_rules after_rules "
            "summary computed covers records region to_json"
        ),
        "kbstore.api.releases.stored:Releases": (
            "list log live approval create make_live approve require_approval"
        ),
        "kbstore.Release": ("label revision author role time message approvals live"),
        "kbstore.ReleaseEvent": ("number action revision label approval author role time message"),
        "kbstore.ChangeReport": (
            "old new time rules tests opened closed errors revisions to_json decisions tests_before events "
            "lacks_approval"
        ),
    },
    "Clusters and methods": {
        "kbstore.api.clusters:Clusters": ("clusters children node cluster_of quality search"),
        "kbstore.Cluster": ("id size height representative flagged rule description to_json"),
        "kbstore.clusters.representatives.description:Description": "shared apart concludes to_json",
        "kbstore.clusters.representatives.description:Trait": "text words rules share elsewhere",
        "kbstore.inference.TreeSearch": "infer",
        "kbstore.inference.Search": (
            "result strategy goal_achievable goal_reached rules_fireable rules_fired missed missed_values "
            "new_facts new_facts_share clusters_searched rules_touched share_touched clusters "
            "biggest_cluster singletons empty_representatives mean_representative_length "
            "biggest_representative_length to_json"
        ),
        "kbstore.find_outliers": "",
        "kbstore.analysis.detectors.detect": "",
        "kbstore.analysis.detectors.detect_records": "",
        "kbstore.analysis.detectors.agreement": "",
        "kbstore.analysis.detectors:Detection": "method parameters scores outliers groups notes to_json",
        "kbstore.analysis.detectors.detection:Outlier": "key score reason attributes",
        "kbstore.analysis.detectors:Agreement": "methods pairs consensus outliers to_json",
        "kbstore.analysis.indices.quality": "",
        "kbstore.analysis.study.study": "",
        "kbstore.analysis.study.inference_study": "",
        "kbstore.analysis.study.plot": "",
        "kbstore.induction.lem2": "",
        "kbstore.induction.from_tree": "",
        "kbstore.induction.from_forest": "",
    },
    "Other engines": {
        "kbstore.integrations.clips.ClipsAdapter": "__init__ revision sync infer close",
        "kbstore.integrations.dask.infer_many": "",
        "kbstore.integrations.spark.infer_many": "",
    },
    "Plugins": {
        "kbstore.formats.Format": (
            "extensions recognises lossless tabular read columns write write_into write_rows losses options"
        ),
        "kbstore.findings.Finding": (
            "name severity title local replaces check_rule check_values check_table check_base propose_fixes "
            "reason hint"
        ),
        "kbstore.findings.Column": "attribute uses numbers words grouped rules",
        "kbstore.findings.Table": "rules inputs outputs cells kept",
        "kbstore.findings.RuleContext": "rule base rivals near",
        "kbstore.findings.BaseContext": "base columns",
        "kbstore.findings.Suspect": ("value reason meant"),
        "kbstore.findings.UnlessUsual": "reason",
        "kbstore.analysis.detectors.Scores": "values flagged groups explain",
        "kbstore.analysis.detectors.sample:Sample": "keys rules distances settings noun",
    },
    "Errors": {
        "kbstore.KBStoreError": "",
        "kbstore.InputError": ("cause file line column"),
        "kbstore.LimitError": "",
        "kbstore.NotFoundError": "",
        "kbstore.StaleError": "",
        "kbstore.StoreError": "",
        "kbstore.UndecidedError": "",
        "kbstore.BrokenTestsError": ("failures"),
        "kbstore.ReleaseError": "",
    },
}
