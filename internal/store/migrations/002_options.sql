-- A task's job becomes its TaskOptions of inbox.yaml, with what h2c settles in columns of their own.
ALTER TABLE tasks RENAME COLUMN job TO options;
ALTER TABLE tasks ADD COLUMN worktree TEXT; -- a task.Worktree
ALTER TABLE tasks ADD COLUMN hub TEXT;      -- on a node, the id of the hub that sent the task

UPDATE tasks SET
    worktree = options -> 'worktree',
    hub = iif(options ->> '$.route.project' != '', (SELECT value ->> '$.credential.hub' FROM notes WHERE name = 'hub'), NULL),
    -- json_patch drops the nulls. Format 1 stored the owner's caps too, which may be above what a caller can ask for.
    options = json_patch('{}', json_object(
        'permission_mode', options ->> 'mode',
        'isolation',       options ->> 'isolation',
        'cwd',             options ->> 'cwd',
        'sessionId',       options ->> 'resume',
        'model',           options ->> 'model',
        'max_turns',       min(options ->> 'max_turns', 1000000),
        'max_budget_usd',  min(options ->> 'budget_usd', 1000000),
        'timeout_seconds', min(options ->> 'seconds', 31536000),
        'project',         options ->> '$.route.project',
        'label',           options ->> '$.route.label',
        'node',            options ->> '$.route.node'));

ALTER TABLE tasks ADD COLUMN source TEXT;      -- a task.Source
ALTER TABLE tasks ADD COLUMN worktree_id TEXT; -- the task that makes its worktree, after which format 1 named the branch
UPDATE tasks SET worktree_id = coalesce(
    substr(coalesce(record ->> 'branch', worktree ->> 'branch'), length('h2c/') + 1),
    (SELECT substr(first.record ->> 'branch', length('h2c/') + 1) FROM tasks first WHERE first.session = tasks.session ORDER BY first.seq LIMIT 1),
    id)
WHERE record ->> 'isolation' = 'worktree';
CREATE INDEX tasks_by_worktree ON tasks (worktree_id) WHERE worktree_id IS NOT NULL;

UPDATE tasks SET record = json_set(record, '$.worktree',
    json_object('path', coalesce(worktree ->> 'path', ''), 'branch', record ->> 'branch', 'state', 'open'))
WHERE record ->> 'branch' IS NOT NULL;

-- Only those whose state is not open.
CREATE TABLE worktrees (id TEXT PRIMARY KEY, state TEXT NOT NULL) STRICT, WITHOUT ROWID;
INSERT INTO worktrees
SELECT worktree_id, 'unchanged' FROM tasks WHERE record ->> 'branch' IS NOT NULL GROUP BY 1
HAVING min(EXISTS (SELECT 1 FROM texts WHERE task = tasks.seq AND part = 'patch' AND length(body) = 0));
CREATE TRIGGER worktree_unused AFTER DELETE ON tasks WHEN old.worktree_id IS NOT NULL BEGIN
    DELETE FROM worktrees WHERE id = old.worktree_id AND NOT EXISTS (SELECT 1 FROM tasks WHERE worktree_id = old.worktree_id);
END;

-- By local date.
CREATE TABLE spending (day TEXT PRIMARY KEY, usd REAL NOT NULL) STRICT, WITHOUT ROWID;
INSERT INTO spending
SELECT date(coalesce(record ->> 'ended', record ->> 'created') / 1000, 'unixepoch', 'localtime'), total(record ->> '$.usage.total_cost_usd')
FROM tasks GROUP BY 1;

-- For listings and the report. A query uses one only if it spells the expression in the same way.
CREATE INDEX tasks_by_creation ON tasks (record ->> 'created');
CREATE INDEX tasks_by_project ON tasks (record ->> 'project', seq, status) WHERE record ->> 'project' IS NOT NULL;
CREATE INDEX endings ON tasks (record ->> 'ended', record ->> 'failure', record ->> '$.usage.total_cost_usd', record ->> 'retried_by', worktree_id)
WHERE status IN ('done', 'failed');

-- The search index. The task with the seq s is the bit s & 63 in the block s >> 6.
CREATE TABLE words (
    block INTEGER NOT NULL,
    piece INTEGER NOT NULL, -- about where in a long text
    word  TEXT NOT NULL,
    tasks INTEGER NOT NULL, -- a bit for each that has the word there
    PRIMARY KEY (block, piece, word)
) STRICT, WITHOUT ROWID;

-- The texts that have yet to go into it, from a byte on. A title goes with its prompt.
CREATE TABLE unindexed (
    task  INTEGER NOT NULL,
    part  TEXT NOT NULL,
    start INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (task, part)
) STRICT, WITHOUT ROWID;
INSERT INTO unindexed (task, part)
SELECT seq, 'prompt' FROM tasks UNION
SELECT task, part FROM texts WHERE part IN ('result', 'late') AND task IN (SELECT seq FROM tasks);

CREATE TRIGGER prompt_stored AFTER INSERT ON tasks BEGIN
    INSERT INTO unindexed (task, part) VALUES (new.seq, 'prompt');
END;

CREATE TRIGGER answer_stored AFTER INSERT ON texts WHEN new.piece = 0 AND new.part IN ('result', 'late', 'output') BEGIN
    INSERT INTO unindexed (task, part) VALUES (new.task, new.part);
END;

-- The blocks that may have words of deleted tasks alone, after a piece and word. Delete negates a task's seq first.
CREATE TABLE unswept (block INTEGER PRIMARY KEY, piece INTEGER NOT NULL, word TEXT NOT NULL) STRICT;
CREATE TRIGGER words_unused AFTER DELETE ON tasks BEGIN
    DELETE FROM unindexed WHERE task = abs(old.seq);
    INSERT OR REPLACE INTO unswept VALUES (abs(old.seq) >> 6, 0, '');
END;
