BEGIN TRANSACTION;
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('0005');
CREATE TABLE analyses (
	base_id INTEGER NOT NULL, 
	revision INTEGER NOT NULL, 
	token TEXT NOT NULL, 
	recipe TEXT NOT NULL, 
	flagged INTEGER NOT NULL, 
	summary TEXT NOT NULL, 
	CONSTRAINT analyses_pk PRIMARY KEY (base_id), 
	CONSTRAINT analyses_base_id_revision_fk FOREIGN KEY(base_id, revision) REFERENCES revisions (base_id, number) ON DELETE CASCADE
)
 WITHOUT ROWID

;
INSERT INTO "analyses" VALUES(1,6,'b525fdf510474603aff1339425109e5c','{"clusters": null, "detector": null, "findings": {"acceptance": "", "conflict": "", "cycle": "", "date": "", "dependence": "", "dissent": "", "duplicate": "", "failing-cases": "", "general": "", "idle-test": "", "invalid": "", "letter-case": "", "lone-value": "", "many-values": "", "misspelt-name": "", "misspelt-word": "", "monotone": "", "no-value": "", "number": "", "odd-list": "", "odd-shape": "", "odd-type": "", "quoting": "", "rare": "", "repeated-hit": "", "repeated-member": "", "shadowed": "", "spelling": "", "spelt-otherwise": "", "stray-space": "", "subsumed": "", "unconfirmed": "", "undeclared": "", "undefined": "", "unproved": "", "unreachable": "", "unsatisfiable": ""}, "linkage": "complete", "measure": "gower", "neighbours": 10, "power": 3.0, "preset": "default", "representative": "typical", "share": 0.05, "threshold": 0.5, "version": 4, "weights": {}}',3,'{"accused": [], "all_pass": false, "queue": {"carriers": [], "levels": [["allies", 0, 5], ["allies", 2, 2], ["among_rivals", 0, 2], ["among_rivals", 8, 3], ["among_rivals", 14, 2], ["analogy", 0, 7], ["covers_allies", 0, 5], ["covers_allies", 2, 2], ["covers_rivals", 0, 7], ["crowding", 0, 5], ["crowding", 10, 2], ["disputed", 0, 5], ["disputed", 1, 2], ["dissent", 0, 3], ["dissent", 2, 2], ["dissent", 3, 2], ["distant", 13, 2], ["distant", 15, 1], ["distant", 16, 2], ["distant", 17, 1], ["distant", 20, 1], ["engine", 1, 1], ["exception", 0, 6], ["exception", 1, 1], ["fenced_from_allies", 0, 6], ["fenced_from_allies", 4, 1], ["idle", 0, 3], ["idle", 4, 1], ["idle", 8, 3], ["invaded", 0, 5], ["invaded", 5, 1], ["invaded", 6, 1], ["island", 0, 7], ["muted", 2, 2], ["nearest_rival", 0, 2], ["nearest_rival", 5, 1], ["nearest_rival", 8, 1], ["nearest_rival", 9, 1], ["nearest_rival", 12, 2], ["needless_split", 0, 7], ["omission", 0, 5], ["omission", 2, 2], ["outlying", 0, 7], ["outnumbered", 0, 3], ["outnumbered", 7, 4], ["outweighed", 0, 5], ["outweighed", 4, 1], ["outweighed", 5, 1], ["rare_attributes", 32, 1], ["rare_attributes", 35, 2], ["rare_attributes", 36, 2], ["rare_attributes", 38, 1], ["rare_attributes", 40, 1], ["reach", 0, 3], ["reach", 4, 4], ["rivals", 0, 6], ["rivals", 2, 1], ["short", 0, 6], ["short", 4, 1], ["strangers", 0, 3], ["strangers", 4, 4], ["thin", 0, 1], ["thin", 8, 3], ["thin", 10, 1], ["thin", 11, 1], ["thin", 13, 1], ["to_blame", 0, 5], ["to_blame", 6, 2], ["undersupported", 0, 5], ["undersupported", 6, 2], ["unshared", 0, 2], ["unshared", 1, 2], ["unshared", 2, 3]], "tried": ["r4"]}, "tree": {"clusters": 3, "drift": 0.0, "linkage": "complete", "next_id": 14}}');
INSERT INTO "analyses" VALUES(3,2,'d7da64d75307406f809a1d58b20c6d3d','{"cases": 2, "clusters": null, "detector": null, "findings": {"acceptance": "", "conflict": "", "cycle": "", "date": "", "dependence": "", "dissent": "", "duplicate": "", "failing-cases": "", "general": "", "idle-test": "", "invalid": "", "letter-case": "", "lone-value": "", "many-values": "", "misspelt-name": "", "misspelt-word": "", "monotone": "", "no-value": "", "number": "", "odd-list": "", "odd-shape": "", "odd-type": "", "quoting": "", "rare": "", "repeated-hit": "", "repeated-member": "", "shadowed": "", "spelling": "", "spelt-otherwise": "", "stray-space": "", "subsumed": "", "unconfirmed": "", "undeclared": "", "undefined": "", "unproved": "", "unreachable": "", "unsatisfiable": ""}, "linkage": "average", "measure": "gower", "neighbours": 10, "power": 3.0, "preset": "default", "representative": "typical", "share": 0.05, "threshold": 0.5, "version": 4, "weights": {}}',2,'{"accused": ["r4"], "all_pass": false, "queue": {"carriers": [], "levels": [["allies", 0, 6], ["among_rivals", 8, 4], ["among_rivals", 14, 2], ["analogy", 0, 6], ["covers_allies", 0, 6], ["covers_rivals", 0, 6], ["crowding", 0, 6], ["disputed", 0, 4], ["disputed", 1, 2], ["dissent", 0, 2], ["dissent", 2, 4], ["distant", 17, 2], ["distant", 18, 1], ["distant", 19, 1], ["distant", 20, 2], ["engine", 1, 2], ["exception", 0, 5], ["exception", 2, 1], ["fenced_from_allies", 0, 3], ["fenced_from_allies", 1, 1], ["fenced_from_allies", 4, 2], ["idle", 0, 1], ["idle", 2, 1], ["idle", 4, 1], ["idle", 5, 1], ["idle", 8, 2], ["invaded", 0, 5], ["invaded", 2, 1], ["island", 0, 6], ["nearest_rival", 5, 3], ["nearest_rival", 8, 1], ["nearest_rival", 10, 2], ["needless_split", 0, 6], ["omission", 0, 6], ["outlying", 0, 6], ["outnumbered", 0, 2], ["outnumbered", 5, 1], ["outnumbered", 6, 2], ["outnumbered", 7, 1], ["outweighed", 0, 4], ["outweighed", 1, 1], ["outweighed", 3, 1], ["rare_attributes", 24, 1], ["rare_attributes", 26, 1], ["rare_attributes", 31, 2], ["rare_attributes", 42, 2], ["reach", 0, 4], ["reach", 4, 2], ["rivals", 0, 6], ["short", 0, 4], ["short", 2, 1], ["short", 6, 1], ["strangers", 0, 1], ["strangers", 4, 3], ["strangers", 6, 2], ["thin", 3, 1], ["thin", 7, 1], ["thin", 8, 2], ["thin", 10, 1], ["thin", 14, 1], ["to_blame", 0, 4], ["to_blame", 3, 2], ["undersupported", 0, 6], ["unshared", 1, 1], ["unshared", 2, 4], ["unshared", 3, 1]], "tried": ["r1", "r3"]}, "tree": {"clusters": 4, "drift": 0.0, "linkage": "average", "next_id": 12}}');
CREATE TABLE assessments (
	base_id INTEGER NOT NULL, 
	rule_key TEXT NOT NULL, 
	flagged BOOLEAN NOT NULL, 
	score DOUBLE NOT NULL, 
	tiebreak TEXT NOT NULL, 
	evidence TEXT NOT NULL, 
	CONSTRAINT assessments_pk PRIMARY KEY (base_id, rule_key), 
	CONSTRAINT assessments_base_id_fk FOREIGN KEY(base_id) REFERENCES analyses (base_id) ON DELETE CASCADE
)
 WITHOUT ROWID

;
INSERT INTO "assessments" VALUES(1,'late',0,0.013693,'419f6a3c3d1f4ebf2d3b0e5a','{"levels":"+/(((4((.(,(.(58(,*)(H)((,6(("}');
INSERT INTO "assessments" VALUES(1,'r1',0,0.651521,'73512377dff4694401bb121b','{"levels":"*/(((1(((((((((8(((*,L((((0(("}');
INSERT INTO "assessments" VALUES(1,'r2',0,0.014165,'3a14c8dced1c2803cb05dca9','{"levels":"+/)((4((-(-(.(37(((),L)*(,6(("}');
INSERT INTO "assessments" VALUES(1,'r3',0,0.012025,'b093981bbc3cbe3437ad8d88','{"levels":"*/(((0,(((((((29((**,N((((0(("}');
INSERT INTO "assessments" VALUES(1,'r4',1,0.204955,'0797107cb6cc2663d97462e2','{"engine":1,"levels":"(((((-0((((((,0<(((*,P((((0(("}');
INSERT INTO "assessments" VALUES(1,'r5',1,0.474247,'c1e99d359f461e759441e326','{"levels":"((((((0((2(.((05(((((K((*,(*(","muted":2}');
INSERT INTO "assessments" VALUES(1,'r6',1,0.569838,'c1e99d359f461e759441e326','{"levels":"((((((0((2(.((05(((((K((*,(*(","muted":2}');
INSERT INTO "assessments" VALUES(3,'r1',0,0.12257,'ec3d32de52aa10235bfb6390','{"engine":1,"levels":"*/(((2*(*()(+)+9(((+.G)((,6(("}');
INSERT INTO "assessments" VALUES(3,'r2',0,0.004667,'5913ae0a29b9c877471d117f','{"levels":"*.*((0-(((((((/:(((*.G((((0(("}');
INSERT INTO "assessments" VALUES(3,'r3',1,0.900655,'670ffb25ae7769e84043211d','{"engine":1,"levels":"*.(((2,(((+(+(29(*(*,B)((,6(("}');
INSERT INTO "assessments" VALUES(3,'r4',1,0.990062,'3b2f682727b13b2ba5270e82','{"levels":"(((((-0((((((,0<(((*,R((((0((","score without cases":0.006194}');
INSERT INTO "assessments" VALUES(3,'r5',0,0.006194,'ed2e4536d49fb2c3d93a99f4','{"levels":"(((((-0((((((,0<(((*,R((((0(("}');
INSERT INTO "assessments" VALUES(3,'young',0,0.004495,'4a89cf16f3e417fbf71735b6','{"levels":"*-(((-((((((((6;(.()(@((((0(("}');
CREATE TABLE "attributes" (
	base_id INTEGER NOT NULL, 
	name TEXT NOT NULL, 
	since INTEGER NOT NULL, 
	until INTEGER, 
	position INTEGER NOT NULL, 
	kind TEXT NOT NULL, 
	holds_one BOOLEAN NOT NULL, 
	policy TEXT NOT NULL, 
	declaration TEXT NOT NULL, 
	CONSTRAINT attributes_pk PRIMARY KEY (base_id, name, since), 
	CONSTRAINT attributes_span CHECK (until > since), 
	CONSTRAINT attributes_base_id_since_fk FOREIGN KEY(base_id, since) REFERENCES revisions (base_id, number) ON DELETE CASCADE, 
	CONSTRAINT attributes_kind CHECK (kind IN ('symbolic', 'numeric', 'boolean', 'integer', 'date', 'any'))
)
 WITHOUT ROWID

;
INSERT INTO "attributes" VALUES(1,'adviser',1,3,9,'symbolic',0,'conflict','ATTRIBUTE adviser');
INSERT INTO "attributes" VALUES(1,'adviser',3,NULL,8,'symbolic',0,'conflict','ATTRIBUTE adviser');
INSERT INTO "attributes" VALUES(1,'age',1,NULL,1,'numeric',1,'conflict','ATTRIBUTE age NUMERIC RANGE [0..120] ASK "How old is the applicant?"');
INSERT INTO "attributes" VALUES(1,'code',1,3,8,'numeric',1,'conflict','ATTRIBUTE code');
INSERT INTO "attributes" VALUES(1,'income',1,NULL,7,'symbolic',1,'conflict','ATTRIBUTE income');
INSERT INTO "attributes" VALUES(1,'interview',1,3,10,'symbolic',0,'conflict','ATTRIBUTE interview');
INSERT INTO "attributes" VALUES(1,'interview',3,4,9,'symbolic',0,'conflict','ATTRIBUTE interview');
INSERT INTO "attributes" VALUES(1,'interview',4,NULL,9,'symbolic',0,'collect','ATTRIBUTE interview POLICY collect');
INSERT INTO "attributes" VALUES(1,'member',1,NULL,3,'boolean',1,'conflict','ATTRIBUTE member BOOLEAN');
INSERT INTO "attributes" VALUES(1,'offer',1,NULL,5,'symbolic',0,'priority','ATTRIBUTE offer POLICY priority DEFAULT none');
INSERT INTO "attributes" VALUES(1,'papers',1,NULL,4,'symbolic',0,'conflict','ATTRIBUTE papers MANY');
INSERT INTO "attributes" VALUES(1,'risk',1,NULL,2,'symbolic',1,'conflict','ATTRIBUTE risk VALUES (low, medium, high)');
INSERT INTO "attributes" VALUES(1,'région',1,NULL,6,'symbolic',1,'conflict','ATTRIBUTE région');
INSERT INTO "attributes" VALUES(2,'a',1,NULL,1,'symbolic',1,'conflict','ATTRIBUTE a');
INSERT INTO "attributes" VALUES(2,'b',1,NULL,2,'symbolic',0,'conflict','ATTRIBUTE b');
INSERT INTO "attributes" VALUES(3,'age',1,NULL,5,'numeric',1,'conflict','ATTRIBUTE age');
INSERT INTO "attributes" VALUES(3,'children',1,NULL,4,'integer',1,'conflict','ATTRIBUTE children INTEGER RANGE [0..20]');
INSERT INTO "attributes" VALUES(3,'fee',1,NULL,10,'numeric',0,'conflict','ATTRIBUTE fee');
INSERT INTO "attributes" VALUES(3,'member',1,NULL,7,'symbolic',1,'conflict','ATTRIBUTE member');
INSERT INTO "attributes" VALUES(3,'offer',1,NULL,2,'symbolic',0,'first','ATTRIBUTE offer POLICY first');
INSERT INTO "attributes" VALUES(3,'rate',1,NULL,1,'numeric',0,'first','ATTRIBUTE rate POLICY first');
INSERT INTO "attributes" VALUES(3,'risk',1,NULL,6,'symbolic',1,'conflict','ATTRIBUTE risk');
INSERT INTO "attributes" VALUES(3,'région',1,NULL,8,'symbolic',1,'conflict','ATTRIBUTE région');
INSERT INTO "attributes" VALUES(3,'signed',1,NULL,3,'date',1,'conflict','ATTRIBUTE signed DATE REQUIRED');
INSERT INTO "attributes" VALUES(3,'{age / 2}',1,NULL,9,'numeric',1,'conflict','ATTRIBUTE {age / 2}');
CREATE TABLE bases (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	name TEXT NOT NULL, 
	revision INTEGER NOT NULL, 
	rule_count INTEGER NOT NULL, 
	next_key BIGINT NOT NULL, 
	settings TEXT NOT NULL, 
	"deferred" BOOLEAN NOT NULL, 
	CONSTRAINT bases_name_unique UNIQUE (name)
);
INSERT INTO "bases" VALUES(1,'loans',6,7,8,'{"preset": "default", "measure": "gower", "weights": {}, "linkage": "complete", "clusters": null, "representative": "typical", "threshold": 0.5, "detector": null, "neighbours": 10, "share": 0.05, "power": 3.0}',0);
INSERT INTO "bases" VALUES(2,'waiting',1,1,2,'{"preset": "default", "measure": "gower", "weights": {}, "linkage": "average", "clusters": null, "representative": "typical", "threshold": 0.5, "detector": null, "neighbours": 10, "share": 0.05, "power": 3.0}',1);
INSERT INTO "bases" VALUES(3,'offers',2,6,6,'{"preset": "default", "measure": "gower", "weights": {}, "linkage": "average", "clusters": null, "representative": "typical", "threshold": 0.5, "detector": null, "neighbours": 10, "share": 0.05, "power": 3.0}',0);
CREATE TABLE broken_tests (
	base_id INTEGER NOT NULL, 
	revision INTEGER NOT NULL, 
	number INTEGER NOT NULL, 
	CONSTRAINT broken_tests_pk PRIMARY KEY (base_id, revision, number), 
	CONSTRAINT broken_tests_base_id_revision_fk FOREIGN KEY(base_id, revision) REFERENCES revisions (base_id, number) ON DELETE CASCADE
)
 WITHOUT ROWID

;
INSERT INTO "broken_tests" VALUES(3,2,1);
CREATE TABLE case_sets (
	base_id INTEGER NOT NULL, 
	kind TEXT NOT NULL, 
	version BIGINT NOT NULL, 
	size INTEGER NOT NULL, 
	last_number INTEGER NOT NULL, 
	CONSTRAINT case_sets_pk PRIMARY KEY (base_id, kind), 
	CONSTRAINT case_sets_base_id_fk FOREIGN KEY(base_id) REFERENCES bases (id) ON DELETE CASCADE, 
	CONSTRAINT case_sets_kind CHECK (kind IN ('test', 'record'))
)
 WITHOUT ROWID

;
INSERT INTO "case_sets" VALUES(3,'record',1,1,2);
INSERT INTO "case_sets" VALUES(3,'test',2,1,1);
CREATE TABLE cases (
	base_id INTEGER NOT NULL, 
	number INTEGER NOT NULL, 
	kind TEXT NOT NULL, 
	name TEXT NOT NULL, 
	facts TEXT NOT NULL, 
	expected TEXT NOT NULL, 
	clock TEXT NOT NULL, 
	file TEXT, 
	line INTEGER, 
	author TEXT NOT NULL, 
	added DATETIME NOT NULL, 
	changed_by TEXT, 
	changed DATETIME, 
	CONSTRAINT cases_pk PRIMARY KEY (base_id, number), 
	CONSTRAINT cases_base_id_kind_fk FOREIGN KEY(base_id, kind) REFERENCES case_sets (base_id, kind) ON DELETE CASCADE
)
 WITHOUT ROWID

;
INSERT INTO "cases" VALUES(3,1,'test','','{"age": 30, "risk": "low", "member": "true", "signed": {"date": "2027-03-01"}, "children": 3}','{"offer": ["premium"], "fee": [6]}','2027-01-01T00:53:54.196520+00:00',NULL,NULL,'fixture','2027-01-01 00:53:54.196520','fixture','2027-01-01 00:53:54.352271');
INSERT INTO "cases" VALUES(3,2,'record','','{"age": 12, "risk": "low", "member": "true", "signed": {"date": "2027-03-01"}, "children": 3}','{"offer": ["junior"]}','2027-01-01T00:53:54.200052+00:00',NULL,NULL,'fixture','2027-01-01 00:53:54.200052',NULL,NULL);
CREATE TABLE checkpoint_changes (
	base_id INTEGER NOT NULL, 
	token TEXT NOT NULL, 
	rule_keys TEXT NOT NULL, 
	nodes TEXT NOT NULL, 
	CONSTRAINT checkpoint_changes_pk PRIMARY KEY (base_id, token), 
	CONSTRAINT checkpoint_changes_base_id_fk FOREIGN KEY(base_id) REFERENCES analyses (base_id) ON DELETE CASCADE
)
 WITHOUT ROWID

;
CREATE TABLE checkpoints (
	base_id INTEGER NOT NULL, 
	part TEXT NOT NULL, 
	revision INTEGER NOT NULL, 
	arrays BLOB NOT NULL, 
	CONSTRAINT checkpoints_pk PRIMARY KEY (base_id, part), 
	CONSTRAINT checkpoints_base_id_fk FOREIGN KEY(base_id) REFERENCES analyses (base_id) ON DELETE CASCADE
);
CREATE TABLE cluster_nodes (
	base_id INTEGER NOT NULL, 
	node INTEGER NOT NULL, 
	parent INTEGER, 
	height DOUBLE NOT NULL, 
	size INTEGER NOT NULL, 
	rule_key TEXT, 
	is_cluster BOOLEAN NOT NULL, 
	CONSTRAINT cluster_nodes_pk PRIMARY KEY (base_id, node), 
	CONSTRAINT cluster_nodes_base_id_fk FOREIGN KEY(base_id) REFERENCES analyses (base_id) ON DELETE CASCADE
)
 WITHOUT ROWID

;
INSERT INTO "cluster_nodes" VALUES(1,1,5,0.9375,4,NULL,1);
INSERT INTO "cluster_nodes" VALUES(1,2,4,0.0,1,'r4',1);
INSERT INTO "cluster_nodes" VALUES(1,3,5,0.0,2,NULL,1);
INSERT INTO "cluster_nodes" VALUES(1,4,NULL,1.0,7,NULL,0);
INSERT INTO "cluster_nodes" VALUES(1,5,4,1.0,6,NULL,0);
INSERT INTO "cluster_nodes" VALUES(1,6,1,8.3333333333333337034e-01,2,NULL,0);
INSERT INTO "cluster_nodes" VALUES(1,7,1,6.43749952316284179687e-01,2,NULL,0);
INSERT INTO "cluster_nodes" VALUES(1,8,3,0.0,1,'r5',0);
INSERT INTO "cluster_nodes" VALUES(1,9,3,0.0,1,'r6',0);
INSERT INTO "cluster_nodes" VALUES(1,10,6,0.0,1,'r3',0);
INSERT INTO "cluster_nodes" VALUES(1,11,7,0.0,1,'r2',0);
INSERT INTO "cluster_nodes" VALUES(1,12,6,0.0,1,'r1',0);
INSERT INTO "cluster_nodes" VALUES(1,13,7,0.0,1,'late',0);
INSERT INTO "cluster_nodes" VALUES(3,1,7,8.54166666666666740681e-01,3,NULL,1);
INSERT INTO "cluster_nodes" VALUES(3,2,6,0.0,1,'r5',1);
INSERT INTO "cluster_nodes" VALUES(3,3,7,0.0,1,'young',1);
INSERT INTO "cluster_nodes" VALUES(3,4,6,0.0,1,'r4',1);
INSERT INTO "cluster_nodes" VALUES(3,5,NULL,1.0,6,NULL,0);
INSERT INTO "cluster_nodes" VALUES(3,6,5,1.0,2,NULL,0);
INSERT INTO "cluster_nodes" VALUES(3,7,5,9.94658099280463336988e-01,4,NULL,0);
INSERT INTO "cluster_nodes" VALUES(3,8,1,7.2222232818603515625e-01,2,NULL,0);
INSERT INTO "cluster_nodes" VALUES(3,9,8,0.0,1,'r1',0);
INSERT INTO "cluster_nodes" VALUES(3,10,8,0.0,1,'r3',0);
INSERT INTO "cluster_nodes" VALUES(3,11,1,0.0,1,'r2',0);
CREATE TABLE conclusions (
	base_id INTEGER NOT NULL, 
	rule_key TEXT NOT NULL, 
	since INTEGER NOT NULL, 
	ordinal INTEGER NOT NULL, 
	attribute TEXT NOT NULL, 
	value TEXT NOT NULL, 
	support DOUBLE, 
	CONSTRAINT conclusions_pk PRIMARY KEY (base_id, rule_key, since, ordinal), 
	CONSTRAINT conclusions_base_id_rule_key_since_fk FOREIGN KEY(base_id, rule_key, since) REFERENCES rule_versions (base_id, rule_key, since) ON DELETE CASCADE
)
 WITHOUT ROWID

;
INSERT INTO "conclusions" VALUES(1,'late',5,1,'offer','none',NULL);
INSERT INTO "conclusions" VALUES(1,'late',6,1,'offer','none',NULL);
INSERT INTO "conclusions" VALUES(1,'r1',1,1,'offer','premium',12.0);
INSERT INTO "conclusions" VALUES(1,'r2',1,1,'offer','standard',NULL);
INSERT INTO "conclusions" VALUES(1,'r2',2,1,'offer','standard',NULL);
INSERT INTO "conclusions" VALUES(1,'r2',6,1,'offer','standard',NULL);
INSERT INTO "conclusions" VALUES(1,'r3',1,1,'offer','junior',NULL);
INSERT INTO "conclusions" VALUES(1,'r3',6,1,'offer','junior',NULL);
INSERT INTO "conclusions" VALUES(1,'r4',1,1,'adviser','yes',3.0);
INSERT INTO "conclusions" VALUES(1,'r4',1,2,'adviser','no',1.0);
INSERT INTO "conclusions" VALUES(1,'r4',6,1,'adviser','yes',3.0);
INSERT INTO "conclusions" VALUES(1,'r4',6,2,'adviser','no',1.0);
INSERT INTO "conclusions" VALUES(1,'r5',1,1,'interview','yes',NULL);
INSERT INTO "conclusions" VALUES(1,'r5',6,1,'interview','yes',NULL);
INSERT INTO "conclusions" VALUES(1,'r6',1,1,'interview','yes',NULL);
INSERT INTO "conclusions" VALUES(1,'r6',6,1,'interview','yes',NULL);
INSERT INTO "conclusions" VALUES(1,'r7',1,1,'interview','no',NULL);
INSERT INTO "conclusions" VALUES(2,'r1',1,1,'b','y',NULL);
INSERT INTO "conclusions" VALUES(3,'r1',1,1,'offer','premium',NULL);
INSERT INTO "conclusions" VALUES(3,'r1',1,2,'rate','1.25',NULL);
INSERT INTO "conclusions" VALUES(3,'r2',1,1,'offer','=on request',NULL);
INSERT INTO "conclusions" VALUES(3,'r2',1,2,'rate','-2',NULL);
INSERT INTO "conclusions" VALUES(3,'r3',1,1,'offer','許可',NULL);
INSERT INTO "conclusions" VALUES(3,'r3',1,2,'rate','1000000',NULL);
INSERT INTO "conclusions" VALUES(3,'r4',1,1,'fee','{children * 1.1}',NULL);
INSERT INTO "conclusions" VALUES(3,'r4',2,1,'fee','{children * 2}',NULL);
INSERT INTO "conclusions" VALUES(3,'r5',1,1,'fee','0',NULL);
INSERT INTO "conclusions" VALUES(3,'young',1,1,'offer','junior',NULL);
INSERT INTO "conclusions" VALUES(3,'young',1,2,'rate','0.5',NULL);
CREATE TABLE conditions (
	base_id INTEGER NOT NULL, 
	rule_key TEXT NOT NULL, 
	since INTEGER NOT NULL, 
	ordinal INTEGER NOT NULL, 
	attribute TEXT NOT NULL, 
	text TEXT NOT NULL, 
	CONSTRAINT conditions_pk PRIMARY KEY (base_id, rule_key, since, ordinal), 
	CONSTRAINT conditions_base_id_rule_key_since_fk FOREIGN KEY(base_id, rule_key, since) REFERENCES rule_versions (base_id, rule_key, since) ON DELETE CASCADE
)
 WITHOUT ROWID

;
INSERT INTO "conditions" VALUES(1,'late',5,1,'age','age > 90');
INSERT INTO "conditions" VALUES(1,'late',6,1,'age','age > 90');
INSERT INTO "conditions" VALUES(1,'r1',1,1,'age','age >= 18 AND age < 65');
INSERT INTO "conditions" VALUES(1,'r1',1,2,'risk','risk = low');
INSERT INTO "conditions" VALUES(1,'r2',1,1,'age','age >= 18');
INSERT INTO "conditions" VALUES(1,'r2',1,2,'risk','risk IN (high, medium)');
INSERT INTO "conditions" VALUES(1,'r2',2,1,'age','age >= 21');
INSERT INTO "conditions" VALUES(1,'r2',2,2,'risk','risk IN (high, medium)');
INSERT INTO "conditions" VALUES(1,'r2',6,1,'age','age >= 21');
INSERT INTO "conditions" VALUES(1,'r2',6,2,'risk','risk IN (high, medium)');
INSERT INTO "conditions" VALUES(1,'r3',1,1,'age','age IN ([0..16), 17)');
INSERT INTO "conditions" VALUES(1,'r3',1,2,'région','région != "Île de France"');
INSERT INTO "conditions" VALUES(1,'r3',6,1,'age','age IN ([0..16), 17)');
INSERT INTO "conditions" VALUES(1,'r3',6,2,'région','région != "Île de France"');
INSERT INTO "conditions" VALUES(1,'r4',1,1,'offer','offer = premium');
INSERT INTO "conditions" VALUES(1,'r4',1,2,'member','member = true');
INSERT INTO "conditions" VALUES(1,'r4',6,1,'offer','offer = premium');
INSERT INTO "conditions" VALUES(1,'r4',6,2,'member','member = true');
INSERT INTO "conditions" VALUES(1,'r5',1,1,'papers','papers = passport');
INSERT INTO "conditions" VALUES(1,'r5',1,2,'papers','papers = 許可');
INSERT INTO "conditions" VALUES(1,'r5',1,3,'income','income IS MISSING');
INSERT INTO "conditions" VALUES(1,'r5',6,1,'papers','papers = passport');
INSERT INTO "conditions" VALUES(1,'r5',6,2,'papers','papers = 許可');
INSERT INTO "conditions" VALUES(1,'r5',6,3,'income','income IS MISSING');
INSERT INTO "conditions" VALUES(1,'r6',1,1,'papers','papers = passport');
INSERT INTO "conditions" VALUES(1,'r6',1,2,'papers','papers = 許可');
INSERT INTO "conditions" VALUES(1,'r6',1,3,'income','income IS MISSING');
INSERT INTO "conditions" VALUES(1,'r6',6,1,'papers','papers = passport');
INSERT INTO "conditions" VALUES(1,'r6',6,2,'papers','papers = 許可');
INSERT INTO "conditions" VALUES(1,'r6',6,3,'income','income IS MISSING');
INSERT INTO "conditions" VALUES(1,'r7',1,1,'code','code = 250.10');
INSERT INTO "conditions" VALUES(2,'r1',1,1,'a','a = x');
INSERT INTO "conditions" VALUES(3,'r1',1,1,'age','age >= 18 AND age < 65');
INSERT INTO "conditions" VALUES(3,'r1',1,2,'risk','risk IN (low, medium)');
INSERT INTO "conditions" VALUES(3,'r1',1,3,'member','member = true');
INSERT INTO "conditions" VALUES(3,'r2',1,1,'age','age >= 18');
INSERT INTO "conditions" VALUES(3,'r2',1,2,'région','région != "Île de France"');
INSERT INTO "conditions" VALUES(3,'r2',1,3,'risk','risk = high');
INSERT INTO "conditions" VALUES(3,'r3',1,1,'age','age IN ([18..30), 70)');
INSERT INTO "conditions" VALUES(3,'r3',1,2,'risk','risk NOT IN (high, low)');
INSERT INTO "conditions" VALUES(3,'r4',1,1,'signed','signed >= 2027-01-01');
INSERT INTO "conditions" VALUES(3,'r4',1,2,'{age / 2}','{age / 2} > 10');
INSERT INTO "conditions" VALUES(3,'r4',2,1,'signed','signed >= 2027-01-01');
INSERT INTO "conditions" VALUES(3,'r4',2,2,'{age / 2}','{age / 2} > 10');
INSERT INTO "conditions" VALUES(3,'r5',1,1,'signed','signed < 2027-01-01');
INSERT INTO "conditions" VALUES(3,'r5',1,2,'children','children > 1 OR MISSING');
INSERT INTO "conditions" VALUES(3,'young',1,1,'age','age < 18');
CREATE TABLE findings (
	base_id INTEGER NOT NULL, 
	rule_key TEXT NOT NULL, 
	ordinal INTEGER NOT NULL, 
	kind TEXT NOT NULL, 
	severity TEXT NOT NULL, 
	strength DOUBLE NOT NULL, 
	message TEXT NOT NULL, 
	details TEXT NOT NULL, 
	CONSTRAINT findings_pk PRIMARY KEY (base_id, rule_key, ordinal), 
	CONSTRAINT findings_base_id_fk FOREIGN KEY(base_id) REFERENCES analyses (base_id) ON DELETE CASCADE
)
 WITHOUT ROWID

;
INSERT INTO "findings" VALUES(1,'r1',1,'number','info',0.65,'65 is far above the rest: age mostly runs from 0 to 21.','{"attributes":["age"]}');
INSERT INTO "findings" VALUES(1,'r4',1,'conflict','error',0.2,'It concludes adviser = no and yes at once, so it conflicts with itself.','{"attributes":["adviser"],"example":{"age":18,"member":true,"risk":"low"}}');
INSERT INTO "findings" VALUES(1,'r5',1,'duplicate','warning',0.45,'It has the same conditions and conclusions as r6.','{"others":["r6"]}');
INSERT INTO "findings" VALUES(1,'r6',1,'duplicate','warning',0.55,'It has the same conditions and conclusions as r5.','{"fix":{"description":"Remove it, and keep r5","remove":true},"others":["r5"]}');
INSERT INTO "findings" VALUES(3,'r1',1,'number','info',0.1,'65 is far above the rest: age mostly runs from 18 to 30.','{"attributes":["age"]}');
INSERT INTO "findings" VALUES(3,'r3',1,'number','warning',0.9,'1000000 is far above the rest: rate mostly runs from -2 to 1.25.','{"attributes":["rate"]}');
INSERT INTO "findings" VALUES(3,'r4',1,'failing-cases','warning',0.99,'It takes part in 1 failing test, and leads to a right answer in none. In test 1, fee should be 3.3, but is 6, where age = 30, risk = low, member = true, signed = 2027-03-01, children = 3.','{"example":{"age":30,"children":3,"member":"true","risk":"low","signed":"2027-03-01"}}');
CREATE TABLE labels (
	base_id INTEGER NOT NULL, 
	rule_key TEXT NOT NULL, 
	since INTEGER NOT NULL, 
	ordinal INTEGER NOT NULL, 
	field TEXT NOT NULL, 
	text TEXT NOT NULL, 
	digest TEXT NOT NULL, 
	CONSTRAINT labels_pk PRIMARY KEY (base_id, rule_key, since, ordinal), 
	CONSTRAINT labels_base_id_rule_key_since_fk FOREIGN KEY(base_id, rule_key, since) REFERENCES rule_versions (base_id, rule_key, since) ON DELETE CASCADE
)
 WITHOUT ROWID

;
INSERT INTO "labels" VALUES(3,'r4',1,1,'owner','Risk','5798380e41880203f8dcbb10');
INSERT INTO "labels" VALUES(3,'r4',1,2,'tag','pricing','d755e79bb1be364e0da1ad38');
INSERT INTO "labels" VALUES(3,'r4',1,3,'tag','uk','6745c688639054dc42d4d56d');
INSERT INTO "labels" VALUES(3,'r4',2,1,'owner','Risk','5798380e41880203f8dcbb10');
INSERT INTO "labels" VALUES(3,'r4',2,2,'tag','pricing','d755e79bb1be364e0da1ad38');
INSERT INTO "labels" VALUES(3,'r4',2,3,'tag','uk','6745c688639054dc42d4d56d');
INSERT INTO "labels" VALUES(3,'r5',1,1,'source','Policy 4.2','16168e749b43a37371578c5f');
CREATE TABLE neighbours (
	base_id INTEGER NOT NULL, 
	rule_key TEXT NOT NULL, 
	lof DOUBLE NOT NULL, 
	nearest TEXT NOT NULL, 
	CONSTRAINT neighbours_pk PRIMARY KEY (base_id, rule_key), 
	CONSTRAINT neighbours_base_id_fk FOREIGN KEY(base_id) REFERENCES analyses (base_id) ON DELETE CASCADE
)
 WITHOUT ROWID

;
INSERT INTO "neighbours" VALUES(1,'late',1.0,'[["r2",0.6437499523162842],["r1",0.9000000953674316],["r3",0.9375],["r4",1.0],["r5",1.0]]');
INSERT INTO "neighbours" VALUES(1,'r1',1.0,'[["r2",0.7562501430511475],["r3",0.8333333333333334],["late",0.9000000953674316],["r4",1.0],["r5",1.0]]');
INSERT INTO "neighbours" VALUES(1,'r2',1.0,'[["late",0.6437499523162842],["r1",0.7562501430511475],["r3",0.8625000317891439],["r4",1.0],["r5",1.0]]');
INSERT INTO "neighbours" VALUES(1,'r3',1.0,'[["r1",0.8333333333333334],["r2",0.8625000317891439],["late",0.9375],["r4",1.0],["r5",1.0]]');
INSERT INTO "neighbours" VALUES(1,'r4',1.0,'[["r2",1.0],["late",1.0],["r1",1.0],["r3",1.0],["r5",1.0]]');
INSERT INTO "neighbours" VALUES(1,'r5',1.0,'[["r6",0.0],["r4",1.0],["r2",1.0],["late",1.0],["r1",1.0],["r3",1.0]]');
INSERT INTO "neighbours" VALUES(1,'r6',1.0,'[["r5",0.0],["r4",1.0],["r2",1.0],["late",1.0],["r1",1.0],["r3",1.0]]');
INSERT INTO "neighbours" VALUES(3,'r1',1.0,'[["r3",0.7222223281860352],["r2",0.875],["young",0.98397429784139],["r4",1.0],["r5",1.0]]');
INSERT INTO "neighbours" VALUES(3,'r2',1.0,'[["r3",0.8333333333333334],["r1",0.875],["r4",1.0],["young",1.0],["r5",1.0]]');
INSERT INTO "neighbours" VALUES(3,'r3',1.0,'[["r1",0.7222223281860352],["r2",0.8333333333333334],["r4",1.0],["young",1.0],["r5",1.0]]');
INSERT INTO "neighbours" VALUES(3,'r4',1.0,'[["young",1.0],["r2",1.0],["r3",1.0],["r1",1.0],["r5",1.0]]');
INSERT INTO "neighbours" VALUES(3,'r5',1.0,'[["r4",1.0],["young",1.0],["r2",1.0],["r3",1.0],["r1",1.0]]');
INSERT INTO "neighbours" VALUES(3,'young',1.0,'[["r1",0.98397429784139],["r4",1.0],["r2",1.0],["r3",1.0],["r5",1.0]]');
CREATE TABLE release_log (
	base_id INTEGER NOT NULL, 
	number INTEGER NOT NULL, 
	action TEXT NOT NULL, 
	revision INTEGER NOT NULL, 
	label TEXT, 
	approval TEXT, 
	author TEXT NOT NULL, 
	role TEXT, 
	time DATETIME NOT NULL, 
	message TEXT NOT NULL, 
	CONSTRAINT release_log_pk PRIMARY KEY (base_id, number), 
	CONSTRAINT release_log_base_id_revision_fk FOREIGN KEY(base_id, revision) REFERENCES revisions (base_id, number) ON DELETE CASCADE, 
	CONSTRAINT release_log_action CHECK (action IN ('release', 'live', 'approve', 'require'))
)
 WITHOUT ROWID

;
INSERT INTO "release_log" VALUES(3,1,'release',1,'2027-Q1',NULL,'fixture',NULL,'2027-01-01 00:53:54.229320','The first offers');
INSERT INTO "release_log" VALUES(3,2,'require',2,NULL,'name','fixture',NULL,'2027-01-01 00:53:54.354834','');
INSERT INTO "release_log" VALUES(3,3,'approve',2,NULL,NULL,'approver',NULL,'2027-01-01 00:53:54.364753','Agreed');
INSERT INTO "release_log" VALUES(3,4,'release',2,'2027-Q2',NULL,'fixture',NULL,'2027-01-01 00:53:54.385286','');
INSERT INTO "release_log" VALUES(3,5,'live',1,'2027-Q1',NULL,'fixture',NULL,'2027-01-01 00:53:54.387712','Too dear');
CREATE TABLE representatives (
	base_id INTEGER NOT NULL, 
	node INTEGER NOT NULL, 
	conditions TEXT NOT NULL, 
	CONSTRAINT representatives_pk PRIMARY KEY (base_id, node), 
	CONSTRAINT representatives_base_id_fk FOREIGN KEY(base_id) REFERENCES analyses (base_id) ON DELETE CASCADE
)
 WITHOUT ROWID

;
INSERT INTO "representatives" VALUES(1,1,'age IN ([0..16), 17, [18..inf))');
INSERT INTO "representatives" VALUES(1,2,'member = true AND offer = premium');
INSERT INTO "representatives" VALUES(1,3,'income IS MISSING AND papers = passport AND papers = 許可');
INSERT INTO "representatives" VALUES(1,4,'age IN ([0..16), 17, [18..inf))');
INSERT INTO "representatives" VALUES(1,5,'age IN ([0..16), 17, [18..inf))');
INSERT INTO "representatives" VALUES(1,6,'age IN ([0..16), 17, [18..65)) AND risk = low AND région != "Île de France"');
INSERT INTO "representatives" VALUES(1,7,'age >= 21 AND risk IN (high, medium)');
INSERT INTO "representatives" VALUES(3,1,'age >= 18');
INSERT INTO "representatives" VALUES(3,2,'children > 1 OR MISSING AND signed < 2027-01-01');
INSERT INTO "representatives" VALUES(3,3,'age < 18');
INSERT INTO "representatives" VALUES(3,4,'signed >= 2027-01-01 AND {age / 2} > 10');
INSERT INTO "representatives" VALUES(3,5,'age IS KNOWN');
INSERT INTO "representatives" VALUES(3,6,'children > 1 OR MISSING AND signed IS KNOWN AND {age / 2} > 10');
INSERT INTO "representatives" VALUES(3,7,'age IS KNOWN');
INSERT INTO "representatives" VALUES(3,8,'age IN ([18..65), 70) AND member = true');
CREATE TABLE revision_roles (
	base_id INTEGER NOT NULL, 
	revision INTEGER NOT NULL, 
	role TEXT NOT NULL, 
	CONSTRAINT revision_roles_pk PRIMARY KEY (base_id, revision), 
	CONSTRAINT revision_roles_base_id_revision_fk FOREIGN KEY(base_id, revision) REFERENCES revisions (base_id, number) ON DELETE CASCADE
)
 WITHOUT ROWID

;
CREATE TABLE revisions (
	base_id INTEGER NOT NULL, 
	number INTEGER NOT NULL, 
	author TEXT NOT NULL, 
	time DATETIME NOT NULL, 
	message TEXT NOT NULL, 
	added INTEGER NOT NULL, 
	changed INTEGER NOT NULL, 
	removed INTEGER NOT NULL, 
	reordered BOOLEAN NOT NULL, 
	CONSTRAINT revisions_pk PRIMARY KEY (base_id, number), 
	CONSTRAINT revisions_counts_from_one CHECK (number >= 1), 
	CONSTRAINT revisions_base_id_fk FOREIGN KEY(base_id) REFERENCES bases (id) ON DELETE CASCADE
)
 WITHOUT ROWID

;
INSERT INTO "revisions" VALUES(1,1,'fixture','2027-01-01 00:53:52.140779','First rules',7,0,0,0);
INSERT INTO "revisions" VALUES(1,2,'fixture','2027-01-01 00:53:52.281796','Raise the age',0,1,0,0);
INSERT INTO "revisions" VALUES(1,3,'fixture','2027-01-01 00:53:52.311573','Retire r7: No longer used',0,0,1,0);
INSERT INTO "revisions" VALUES(1,4,'fixture','2027-01-01 00:53:52.333396','Change declarations',0,0,0,0);
INSERT INTO "revisions" VALUES(1,5,'fixture','2027-01-01 00:53:52.351366','Add late',1,0,0,0);
INSERT INTO "revisions" VALUES(1,6,'fixture','2027-01-01 00:53:52.375477','Turn the order round',0,0,0,1);
INSERT INTO "revisions" VALUES(2,1,'fixture','2027-01-01 00:53:54.066946','Create the base',1,0,0,0);
INSERT INTO "revisions" VALUES(3,1,'fixture','2027-01-01 00:53:54.153641','Create the base',6,0,0,0);
INSERT INTO "revisions" VALUES(3,2,'fixture','2027-01-01 00:53:54.235719','Raise the fee',0,1,0,0);
CREATE TABLE rule_versions (
	base_id INTEGER NOT NULL, 
	rule_key TEXT NOT NULL, 
	since INTEGER NOT NULL, 
	until INTEGER, 
	position DOUBLE NOT NULL, 
	text TEXT NOT NULL, 
	digest TEXT NOT NULL, 
	CONSTRAINT rule_versions_pk PRIMARY KEY (base_id, rule_key, since), 
	CONSTRAINT rule_versions_span CHECK (until > since), 
	CONSTRAINT rule_versions_base_id_since_fk FOREIGN KEY(base_id, since) REFERENCES revisions (base_id, number) ON DELETE CASCADE
)
 WITHOUT ROWID

;
INSERT INTO "rule_versions" VALUES(1,'late',5,6,7.0,'IF age > 90 THEN offer = none WITH priority = 9','405ff3028bc57680');
INSERT INTO "rule_versions" VALUES(1,'late',6,NULL,-5.0,'IF age > 90 THEN offer = none WITH priority = 9','405ff3028bc57680');
INSERT INTO "rule_versions" VALUES(1,'r1',1,NULL,1.0,'IF age >= 18 AND age < 65 AND risk = low THEN offer = premium WITH support = 12, priority = 2, lift = inf','93e279223a0835c1');
INSERT INTO "rule_versions" VALUES(1,'r2',1,2,2.0,'IF age >= 18 AND risk IN (high, medium) THEN offer = standard WITH note = "It''s \"safe\"; 100%"','70526fc5791eac24');
INSERT INTO "rule_versions" VALUES(1,'r2',2,6,2.0,'IF age >= 21 AND risk IN (high, medium) THEN offer = standard WITH note = "It''s \"safe\"; 100%"','b85b8c68ff3e2ef6');
INSERT INTO "rule_versions" VALUES(1,'r2',6,NULL,0.0,'IF age >= 21 AND risk IN (high, medium) THEN offer = standard WITH note = "It''s \"safe\"; 100%"','b85b8c68ff3e2ef6');
INSERT INTO "rule_versions" VALUES(1,'r3',1,6,3.0,'IF age IN ([0..16), 17) AND région != "Île de France" THEN offer = junior','68faeede8eed31aa');
INSERT INTO "rule_versions" VALUES(1,'r3',6,NULL,-1.0,'IF age IN ([0..16), 17) AND région != "Île de France" THEN offer = junior','68faeede8eed31aa');
INSERT INTO "rule_versions" VALUES(1,'r4',1,6,4.0,'IF offer = premium AND member = true THEN adviser = yes [3] AND adviser = no [1]','7ead55810d5542e6');
INSERT INTO "rule_versions" VALUES(1,'r4',6,NULL,-2.0,'IF offer = premium AND member = true THEN adviser = yes [3] AND adviser = no [1]','7ead55810d5542e6');
INSERT INTO "rule_versions" VALUES(1,'r5',1,6,5.0,'IF papers = passport AND papers = 許可 AND income IS MISSING THEN interview = yes','42d193c6f9eb2abe');
INSERT INTO "rule_versions" VALUES(1,'r5',6,NULL,-3.0,'IF papers = passport AND papers = 許可 AND income IS MISSING THEN interview = yes','42d193c6f9eb2abe');
INSERT INTO "rule_versions" VALUES(1,'r6',1,6,6.0,'IF papers = passport AND papers = 許可 AND income IS MISSING THEN interview = yes','42d193c6f9eb2abe');
INSERT INTO "rule_versions" VALUES(1,'r6',6,NULL,-4.0,'IF papers = passport AND papers = 許可 AND income IS MISSING THEN interview = yes','42d193c6f9eb2abe');
INSERT INTO "rule_versions" VALUES(1,'r7',1,3,7.0,'IF code = 250.10 THEN interview = no','fb5c5042cd06b32c');
INSERT INTO "rule_versions" VALUES(2,'r1',1,NULL,1.0,'IF a = x THEN b = y','6d08d8cca1fcbd48');
INSERT INTO "rule_versions" VALUES(3,'r1',1,NULL,2.0,'IF age >= 18 AND age < 65 AND risk IN (low, medium) AND member = true THEN offer = premium AND rate = 1.25','7f52d22974cb0202');
INSERT INTO "rule_versions" VALUES(3,'r2',1,NULL,3.0,'IF age >= 18 AND région != "Île de France" AND risk = high THEN offer = "=on request" AND rate = -2','f57ff08668be86b5');
INSERT INTO "rule_versions" VALUES(3,'r3',1,NULL,4.0,'IF age IN ([18..30), 70) AND risk NOT IN (high, low) THEN offer = 許可 AND rate = 1000000','4a3d33e6419da025');
INSERT INTO "rule_versions" VALUES(3,'r4',1,2,5.0,'IF signed >= 2027-01-01 AND {age / 2} > 10 THEN fee = {children * 1.1} WITH owner = Risk, tags = (pricing, uk)','e99c0945cb6940fc');
INSERT INTO "rule_versions" VALUES(3,'r4',2,NULL,5.0,'IF signed >= 2027-01-01 AND {age / 2} > 10 THEN fee = {children * 2} WITH owner = Risk, tags = (pricing, uk)','f9185a9ed8f92a3c');
INSERT INTO "rule_versions" VALUES(3,'r5',1,NULL,6.0,'IF signed < 2027-01-01 AND children > 1 OR MISSING THEN fee = 0 WITH source = "Policy 4.2"','be317645f10a4fcc');
INSERT INTO "rule_versions" VALUES(3,'young',1,NULL,1.0,'IF age < 18 THEN offer = junior AND rate = 0.5 WITH note = "It''s \"safe\"; 100%"','7ff5070cc1a3aeb4');
CREATE TABLE session_answers (
	base_id INTEGER NOT NULL, 
	session INTEGER NOT NULL, 
	ordinal INTEGER NOT NULL, 
	attribute TEXT NOT NULL, 
	value TEXT NOT NULL, 
	CONSTRAINT session_answers_pk PRIMARY KEY (base_id, session, ordinal), 
	CONSTRAINT session_answers_base_id_session_fk FOREIGN KEY(base_id, session) REFERENCES sessions (base_id, number) ON DELETE CASCADE
)
 WITHOUT ROWID

;
INSERT INTO "session_answers" VALUES(1,1,1,'age','30.5');
INSERT INTO "session_answers" VALUES(1,1,2,'risk','"low"');
INSERT INTO "session_answers" VALUES(1,1,3,'member','true');
INSERT INTO "session_answers" VALUES(1,2,1,'papers','["passport", "\u8a31\u53ef"]');
INSERT INTO "session_answers" VALUES(1,2,2,'income','null');
INSERT INTO "session_answers" VALUES(3,1,1,'signed','"2026-01-01"');
CREATE TABLE session_clocks (
	base_id INTEGER NOT NULL, 
	session INTEGER NOT NULL, 
	moment TEXT NOT NULL, 
	CONSTRAINT session_clocks_pk PRIMARY KEY (base_id, session), 
	CONSTRAINT session_clocks_base_id_session_fk FOREIGN KEY(base_id, session) REFERENCES sessions (base_id, number) ON DELETE CASCADE
)
 WITHOUT ROWID

;
CREATE TABLE sessions (
	base_id INTEGER NOT NULL, 
	number INTEGER NOT NULL, 
	revision INTEGER NOT NULL, 
	goal TEXT, 
	title TEXT NOT NULL, 
	author TEXT NOT NULL, 
	started DATETIME NOT NULL, 
	updated DATETIME NOT NULL, 
	CONSTRAINT sessions_pk PRIMARY KEY (base_id, number), 
	CONSTRAINT sessions_base_id_revision_fk FOREIGN KEY(base_id, revision) REFERENCES revisions (base_id, number) ON DELETE CASCADE
)
 WITHOUT ROWID

;
INSERT INTO "sessions" VALUES(1,1,1,'offer','A first case','fixture','2027-01-01 00:53:52.252972','2027-01-01 00:53:52.253776');
INSERT INTO "sessions" VALUES(1,2,6,NULL,'','fixture','2027-01-01 00:53:52.395154','2027-01-01 00:53:52.395376');
INSERT INTO "sessions" VALUES(3,1,1,'fee','','fixture','2027-01-01 00:53:54.202139','2027-01-01 00:53:54.202346');
CREATE TABLE verdict_reasons (
	base_id INTEGER NOT NULL, 
	verdict INTEGER NOT NULL, 
	kind TEXT NOT NULL, 
	message TEXT NOT NULL, 
	CONSTRAINT verdict_reasons_pk PRIMARY KEY (base_id, verdict, kind), 
	CONSTRAINT verdict_reasons_base_id_verdict_fk FOREIGN KEY(base_id, verdict) REFERENCES verdicts (base_id, number) ON DELETE CASCADE
)
 WITHOUT ROWID

;
INSERT INTO "verdict_reasons" VALUES(1,1,'conflict','When code = 250.10, r7 fires too and concludes interview = no, not yes.');
INSERT INTO "verdict_reasons" VALUES(1,1,'duplicate','It has the same conditions and conclusions as r6.');
INSERT INTO "verdict_reasons" VALUES(1,2,'number','65 is far above the rest: age mostly runs from 0 to 18.');
INSERT INTO "verdict_reasons" VALUES(1,3,'conflict','When papers = passport, papers = 許可, r5 fires too and concludes interview = yes, not no. It also clashes with 1 other rule.');
CREATE TABLE verdicts (
	base_id INTEGER NOT NULL, 
	number INTEGER NOT NULL, 
	rule_key TEXT NOT NULL, 
	since INTEGER NOT NULL, 
	digest TEXT NOT NULL, 
	verdict TEXT NOT NULL, 
	reviewer TEXT NOT NULL, 
	time DATETIME NOT NULL, 
	note TEXT NOT NULL, 
	undone_by TEXT, 
	undone_at DATETIME, 
	CONSTRAINT verdicts_pk PRIMARY KEY (base_id, number), 
	CONSTRAINT verdicts_verdict CHECK (verdict IN ('accept', 'explore', 'defer', 'retire')), 
	CONSTRAINT verdicts_base_id_rule_key_since_fk FOREIGN KEY(base_id, rule_key, since) REFERENCES rule_versions (base_id, rule_key, since) ON DELETE CASCADE
)
 WITHOUT ROWID

;
INSERT INTO "verdicts" VALUES(1,1,'r5',1,'42d193c6f9eb2abe','accept','fixture','2027-01-01 00:53:52.266640','Rare but right',NULL,NULL);
INSERT INTO "verdicts" VALUES(1,2,'r1',1,'93e279223a0835c1','defer','fixture','2027-01-01 00:53:52.273471','','fixture','2027-01-01 00:53:52.277840');
INSERT INTO "verdicts" VALUES(1,3,'r7',1,'fb5c5042cd06b32c','retire','fixture','2027-01-01 00:53:52.309982','No longer used',NULL,NULL);
INSERT INTO "verdicts" VALUES(1,4,'r3',6,'68faeede8eed31aa','explore','fixture','2027-01-01 00:53:52.391511','',NULL,NULL);
CREATE INDEX rule_versions_by_position ON rule_versions (base_id, until, position);
CREATE UNIQUE INDEX rule_versions_one_current ON rule_versions (base_id, rule_key) WHERE until IS NULL;
CREATE INDEX assessments_queued ON assessments (base_id, flagged, score DESC, tiebreak, rule_key);
CREATE INDEX assessments_ranked ON assessments (base_id, score DESC, tiebreak, rule_key);
CREATE INDEX verdicts_by_rule ON verdicts (base_id, rule_key, since);
CREATE INDEX rule_versions_by_revision ON rule_versions (base_id, since, rule_key);
CREATE INDEX labels_by_digest ON labels (base_id, digest);
CREATE INDEX cases_by_kind ON cases (base_id, kind, number);
CREATE UNIQUE INDEX release_log_one_label ON release_log (base_id, label) WHERE action = 'release';
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('bases',3);
COMMIT;
