BEGIN TRANSACTION;
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('0001');
CREATE TABLE jobs (
	id VARCHAR(32) NOT NULL, 
	created_at DATETIME NOT NULL, 
	run_id VARCHAR(32) NOT NULL, 
	kind TEXT NOT NULL, 
	state TEXT NOT NULL, 
	step TEXT NOT NULL, 
	done BIGINT NOT NULL, 
	total BIGINT NOT NULL, 
	error TEXT, 
	started_at DATETIME, 
	finished_at DATETIME, 
	CONSTRAINT pk_jobs PRIMARY KEY (id), 
	CONSTRAINT fk_jobs_run_id FOREIGN KEY(run_id) REFERENCES runs (id) ON DELETE CASCADE
);
INSERT INTO "jobs" VALUES('af6847dbcb3129f2','2026-12-26 16:51:03.237987','f10dc2926523b052','fixes','done','',0,0,NULL,'2026-12-26 16:51:03.253924','2026-12-26 16:51:04.939610');
CREATE TABLE measures (
	id VARCHAR(32) NOT NULL, 
	run_id VARCHAR(32) NOT NULL, 
	split TEXT NOT NULL, 
	intent TEXT, 
	name TEXT NOT NULL, 
	count BIGINT NOT NULL, 
	total BIGINT NOT NULL, 
	CONSTRAINT pk_measures PRIMARY KEY (id), 
	CONSTRAINT fk_measures_run_id FOREIGN KEY(run_id) REFERENCES results (run_id) ON DELETE CASCADE
);
INSERT INTO "measures" VALUES('1e1f43f2c4ee37f1','f10dc2926523b052','all',NULL,'nodes_covered',2,3);
INSERT INTO "measures" VALUES('b39a4c660efd2d2f','f10dc2926523b052','all',NULL,'intents_covered',2,2);
INSERT INTO "measures" VALUES('131a2a041e126470','f10dc2926523b052','all',NULL,'transitions_covered',4,4);
INSERT INTO "measures" VALUES('a207911c063380fb','f10dc2926523b052','all',NULL,'passed',11,24);
INSERT INTO "measures" VALUES('a6a49fb5f21ca288','f10dc2926523b052','all',NULL,'completed',13,24);
INSERT INTO "measures" VALUES('4f9888d802a7b58e','f10dc2926523b052','all',NULL,'intent_errors',11,24);
INSERT INTO "measures" VALUES('776252a119b1c6cf','f10dc2926523b052','all',NULL,'entity_errors',2,24);
INSERT INTO "measures" VALUES('4add6767986505f6','f10dc2926523b052','all',NULL,'other_errors',0,24);
INSERT INTO "measures" VALUES('5d4bf462b96a3d69','f10dc2926523b052','all',NULL,'f1',10,14);
INSERT INTO "measures" VALUES('4b5143677dc10839','f10dc2926523b052','all','hours','passed',4,7);
INSERT INTO "measures" VALUES('19ecc5399a424456','f10dc2926523b052','all','hours','completed',4,7);
INSERT INTO "measures" VALUES('ec6d3eb227112f6a','f10dc2926523b052','all','hours','intent_errors',3,7);
INSERT INTO "measures" VALUES('ababbee57beeb713','f10dc2926523b052','all','hours','entity_errors',0,7);
INSERT INTO "measures" VALUES('e828de806feadf37','f10dc2926523b052','all','hours','other_errors',0,7);
INSERT INTO "measures" VALUES('6ecf7f0730ddf262','f10dc2926523b052','all','hours','f1',4,6);
INSERT INTO "measures" VALUES('949514429185fe8c','f10dc2926523b052','all','tea','passed',6,16);
INSERT INTO "measures" VALUES('1a7544ecb2c91b2f','f10dc2926523b052','all','tea','completed',8,16);
INSERT INTO "measures" VALUES('a94cd95154065372','f10dc2926523b052','all','tea','intent_errors',8,16);
INSERT INTO "measures" VALUES('a063fe87bbbcb212','f10dc2926523b052','all','tea','entity_errors',2,16);
INSERT INTO "measures" VALUES('f41f991b671a2811','f10dc2926523b052','all','tea','other_errors',0,16);
INSERT INTO "measures" VALUES('989b579cd9ff46bc','f10dc2926523b052','all','tea','f1',6,8);
INSERT INTO "measures" VALUES('ad02cf000c1d391f','f10dc2926523b052','dev',NULL,'passed',2,5);
INSERT INTO "measures" VALUES('87917d3fdab531de','f10dc2926523b052','dev',NULL,'completed',2,5);
INSERT INTO "measures" VALUES('6fbd498d388d87be','f10dc2926523b052','dev',NULL,'intent_errors',3,5);
INSERT INTO "measures" VALUES('4d057854c887a03c','f10dc2926523b052','dev',NULL,'entity_errors',0,5);
INSERT INTO "measures" VALUES('a6a0e18d800dc89e','f10dc2926523b052','dev',NULL,'other_errors',0,5);
INSERT INTO "measures" VALUES('0c3887f0acd7b937','f10dc2926523b052','dev',NULL,'f1',4,7);
INSERT INTO "measures" VALUES('d937ed6e23a38009','f10dc2926523b052','dev','hours','passed',0,2);
INSERT INTO "measures" VALUES('7d1329af98de4087','f10dc2926523b052','dev','hours','completed',0,2);
INSERT INTO "measures" VALUES('918661a530e7d0a1','f10dc2926523b052','dev','hours','intent_errors',2,2);
INSERT INTO "measures" VALUES('26519f6b0dc891ea','f10dc2926523b052','dev','hours','entity_errors',0,2);
INSERT INTO "measures" VALUES('b837925619c8bc1b','f10dc2926523b052','dev','hours','other_errors',0,2);
INSERT INTO "measures" VALUES('6e53b45a7f8ff69c','f10dc2926523b052','dev','hours','f1',0,2);
INSERT INTO "measures" VALUES('25c357a190b73bf6','f10dc2926523b052','dev','tea','passed',2,3);
INSERT INTO "measures" VALUES('e943ded40c7262d4','f10dc2926523b052','dev','tea','completed',2,3);
INSERT INTO "measures" VALUES('4e459b058b8c9b66','f10dc2926523b052','dev','tea','intent_errors',1,3);
INSERT INTO "measures" VALUES('097495ffd279af46','f10dc2926523b052','dev','tea','entity_errors',0,3);
INSERT INTO "measures" VALUES('0ca43ae6e165944d','f10dc2926523b052','dev','tea','other_errors',0,3);
INSERT INTO "measures" VALUES('427d893ca1a344c1','f10dc2926523b052','dev','tea','f1',4,5);
CREATE TABLE projects (
	id VARCHAR(32) NOT NULL, 
	created_at DATETIME NOT NULL, 
	name TEXT NOT NULL, 
	platform TEXT, 
	settings JSON NOT NULL, 
	last_number BIGINT NOT NULL, 
	CONSTRAINT pk_projects PRIMARY KEY (id)
);
INSERT INTO "projects" VALUES('5fc02733fd4ed8d9','2026-12-26 16:51:02.820564','Tea stall','design','{"run.seed": 3}',1);
CREATE TABLE results (
	run_id VARCHAR(32) NOT NULL, 
	bot TEXT NOT NULL, 
	platform TEXT NOT NULL, 
	client TEXT NOT NULL, 
	emulated BOOLEAN NOT NULL, 
	unfinished BOOLEAN NOT NULL, 
	reasons JSON NOT NULL, 
	exit_code BIGINT NOT NULL, 
	errors BIGINT NOT NULL, 
	warnings BIGINT NOT NULL, 
	accepted BIGINT NOT NULL, 
	episodes BIGINT NOT NULL, 
	passed BIGINT NOT NULL, 
	failed BIGINT NOT NULL, 
	warned BIGINT NOT NULL, 
	inconclusive BIGINT NOT NULL, 
	unreached BIGINT NOT NULL, 
	conclusive BIGINT NOT NULL, 
	left_out BIGINT NOT NULL, 
	turns BIGINT NOT NULL, 
	seconds DOUBLE NOT NULL, 
	CONSTRAINT pk_results PRIMARY KEY (run_id), 
	CONSTRAINT fk_results_run_id FOREIGN KEY(run_id) REFERENCES runs (id) ON DELETE CASCADE
);
INSERT INTO "results" VALUES('f10dc2926523b052','Tea stall','design','python',0,0,'["2 error findings."]',1,2,4,1,24,11,11,2,0,0,24,0,38,4.38228790001176093937e-02);
CREATE TABLE runs (
	id VARCHAR(32) NOT NULL, 
	created_at DATETIME NOT NULL, 
	project_id VARCHAR(32) NOT NULL, 
	number BIGINT, 
	origin TEXT NOT NULL, 
	export_id VARCHAR(32), 
	against_id VARCHAR(32), 
	utterances_id VARCHAR(32), 
	settings JSON NOT NULL, 
	stage TEXT, 
	CONSTRAINT pk_runs PRIMARY KEY (id), 
	CONSTRAINT uq_runs_project_id_number UNIQUE (project_id, number), 
	CONSTRAINT fk_runs_project_id FOREIGN KEY(project_id) REFERENCES projects (id) ON DELETE CASCADE, 
	CONSTRAINT fk_runs_export_id FOREIGN KEY(export_id) REFERENCES uploads (id), 
	CONSTRAINT fk_runs_against_id FOREIGN KEY(against_id) REFERENCES uploads (id), 
	CONSTRAINT fk_runs_utterances_id FOREIGN KEY(utterances_id) REFERENCES uploads (id)
);
INSERT INTO "runs" VALUES('f10dc2926523b052','2026-12-26 16:50:56.000000','5fc02733fd4ed8d9',1,'import',NULL,NULL,NULL,'{}','report');
CREATE TABLE uploads (
	id VARCHAR(32) NOT NULL, 
	created_at DATETIME NOT NULL, 
	project_id VARCHAR(32) NOT NULL, 
	kind TEXT NOT NULL, 
	name TEXT NOT NULL, 
	size BIGINT NOT NULL, 
	demo TEXT, 
	CONSTRAINT pk_uploads PRIMARY KEY (id), 
	CONSTRAINT fk_uploads_project_id FOREIGN KEY(project_id) REFERENCES projects (id) ON DELETE CASCADE
);
INSERT INTO "uploads" VALUES('fff859ae19ae42f2','2026-12-26 16:51:02.873680','5fc02733fd4ed8d9','export','design.json',1172,NULL);
CREATE INDEX ix_uploads_project_id ON uploads (project_id);
CREATE INDEX ix_runs_export_id ON runs (export_id);
CREATE INDEX ix_runs_utterances_id ON runs (utterances_id);
CREATE INDEX ix_runs_against_id ON runs (against_id);
CREATE INDEX ix_jobs_run_id ON jobs (run_id);
CREATE UNIQUE INDEX ix_jobs_one_active ON jobs (run_id) WHERE state IN ('queued', 'running');
CREATE INDEX ix_measures_run_id_name ON measures (run_id, name);
COMMIT;
