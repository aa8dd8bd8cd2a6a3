"""The names that the manual promises: each function, and each class with its members.

A colon marks a class that users are handed and never import. `__init__` shows how a class is made.
"""

SECTIONS = {
    "Stores and bases": {
        "kbstore.open": "",
        "kbstore.Store": ("author exists bases kb import_file create rename delete copy doctor close"),
        "kbstore.KnowledgeBase": (
            "review review_many undo undo_many verdicts status catch_up queue count item same_cause fixes "
            "neighbours scores gaps check export_review name revision resolve base rules rule engine export log "
            "diff edit add replace remove declare fix fix_many update revert undo_revision sessions cases "
            "releases tree tables test impact release change_report settings configure rebuild"
        ),
        "kbstore.BaseStatus": ("name rules revision deferred flagged cases_behind open to_json"),
        "kbstore.Settings": (
            "preset measure weights linkage clusters representative threshold detector neighbours share power"
        ),
        "kbstore.load_demo": "",
        "kbstore.Fault": ("base message"),
    },
    "Rules": {
        "kbstore.parse_base": "",
        "kbstore.parse_rule": "",
        "kbstore.RuleBase": (
            "rules attributes name notes origin of arranged rule attribute outputs inputs computed reads read "
            "required"
        ),
        "kbstore.Rule": (
            "key conditions conclusions support confidence priority note figures line owner source tags labels "
            "parts digest text"
        ),
        "kbstore.Attribute": (
            "name kind inferred values range question many policy default group required exact path typed"
        ),
        "kbstore.Kind": (
            "SYMBOLIC NUMERIC BOOLEAN ANY INTEGER DATE name value noun is_ordered is_number literal all_values "
            "dtype of undeclared has parse read spell other place value_at ends example"
        ),
        "kbstore.Policy": (
            "CONFLICT UNIQUE FIRST PRIORITY PREFERENCE VOTE COLLECT RULE_ORDER OUTPUT_ORDER SUM MIN MAX COUNT"
        ),
        "kbstore.rules.Conclusion": ("attribute value support"),
        "kbstore.rules.equals": "",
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
            "encoding sheet outputs inputs notes policy separator decimal dates text lists kinds"
        ),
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
        "kbstore.TableView": ("table search sort"),
        "kbstore.RowPage": ("revision offset rows columns"),
        "kbstore.TableRow": ("item cells rule"),
        "kbstore.TableColumn": ("name role"),
        "kbstore.TableCell": ("text label"),
    },
    "Review": {
        "kbstore.QueueItem": ("rule score reasons neighbours status verdict of severity fix to_json"),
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
        "kbstore.Hole": ("kind attribute conditions rules example advice to_json"),
    },
    "Answers": {
        "kbstore.Engine": ("__init__ base provenance infer infer_many"),
        "kbstore.Result": (
            "goal withheld values of known unsupported fired skipped facts unknown_values conflicts contested "
            "bounds status missing goal_reached provenance get decision how why_not rows_of rows to_json"
        ),
        "kbstore.Status": ("DECIDED CONFLICT CONTESTED NO_RULE FACTS_MISSING STOPPED UNSUPPORTED"),
        "kbstore.Provenance": ("base revision release"),
        "kbstore.Consultation": (
            "__init__ engine goal answers now answer retract facts result question to_json"
        ),
        "kbstore.api.sessions:Sessions": ("start resume list delete"),
        "kbstore.Session": ("record provenance number question result answer retract"),
        "kbstore.SessionRecord": ("number revision goal title author answers"),
        "kbstore.answer_cases": "",
        "kbstore.AnsweredCases": (
            "header provenance first count bad_rows unmatched_columns absent_inputs unknown_values add statuses "
            "evaluation rows answers to_json"
        ),
        "kbstore.evaluate": "",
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
        "kbstore.Failure": ("case attribute got status engine cause expected message proof rules to_json"),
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
        "kbstore.ChangeReport": ("old new time rules tests opened closed errors revisions to_json"),
    },
    "Clusters and methods": {
        "kbstore.api.clusters:Clusters": ("clusters children node cluster_of quality search"),
        "kbstore.Cluster": ("id size height representative flagged rule description to_json"),
        "kbstore.find_outliers": "",
        "kbstore.analysis.detectors.detect": "",
        "kbstore.analysis.detectors.agreement": "",
        "kbstore.induction.lem2": "",
        "kbstore.induction.from_tree": "",
    },
    "Other engines": {
        "kbstore.integrations.clips.ClipsAdapter": ("__init__ environment prefix revision sync infer close"),
        "kbstore.integrations.dask.infer_many": "",
        "kbstore.integrations.spark.infer_many": "",
    },
    "Plugins": {
        "kbstore.formats.Format": (
            "extensions recognises lossless tabular read columns write write_into write_rows losses options"
        ),
        "kbstore.findings.Finding": (
            "name severity title local replaces exact check_rule check_values check_table check_base "
            "propose_fixes reason hint explanation summary to_json"
        ),
        "kbstore.findings.Column": ("uses numbers words grouped keys rules"),
        "kbstore.findings.Suspect": ("value reason meant"),
        "kbstore.analysis.detectors.Scores": ("values flagged groups"),
    },
    "Errors": {
        "kbstore.KBStoreError": "",
        "kbstore.InputError": ("cause file line column"),
        "kbstore.LimitError": ("cause file line column"),
        "kbstore.NotFoundError": ("cause file line column"),
        "kbstore.StaleError": "",
        "kbstore.StoreError": "",
        "kbstore.UndecidedError": "",
        "kbstore.BrokenTestsError": ("failures"),
        "kbstore.ReleaseError": "",
    },
}
