-- A task's record is a fold of its events, kept here so that reads need not replay them.
CREATE TABLE tasks (
    seq             INTEGER PRIMARY KEY AUTOINCREMENT,
    id              TEXT NOT NULL UNIQUE,
    status          TEXT NOT NULL,
    session         TEXT,
    idempotency_key TEXT,
    fingerprint     TEXT NOT NULL,
    holder          TEXT,          -- the node that still owes its hub the task's end
    job             TEXT NOT NULL, -- store.Job
    record          TEXT NOT NULL  -- a Task of inbox.yaml, as listings show it
) STRICT;
CREATE INDEX tasks_by_status ON tasks (status);
CREATE INDEX tasks_by_session ON tasks (session) WHERE session IS NOT NULL;
CREATE INDEX held_tasks ON tasks (holder) WHERE holder IS NOT NULL;
CREATE UNIQUE INDEX tasks_by_key ON tasks (idempotency_key) WHERE idempotency_key IS NOT NULL;

CREATE TABLE events (
    position INTEGER PRIMARY KEY AUTOINCREMENT, -- among the events of all tasks
    task     INTEGER NOT NULL,
    seq      INTEGER NOT NULL,                  -- within the task, from 1
    kind     TEXT NOT NULL,                     -- chunk, request, approved, denied, final or other
    said     INTEGER,                           -- of a chunk: the bytes in it and the task's earlier ones
    data     TEXT NOT NULL,                     -- a chunk's text, or an Event of inbox.yaml
    UNIQUE (task, seq)
) STRICT;
CREATE INDEX chunks ON events (task, said) WHERE said IS NOT NULL;
CREATE INDEX decisions ON events (task, kind, seq) WHERE kind = 'approved' OR kind = 'denied';
CREATE INDEX milestones ON events (position) WHERE kind IN ('request', 'final');

CREATE TABLE requests (
    task     INTEGER NOT NULL,
    id       TEXT NOT NULL,
    event    INTEGER NOT NULL, -- the seq of the request
    decision INTEGER,          -- the seq of its decision
    PRIMARY KEY (task, id)
) STRICT, WITHOUT ROWID;
CREATE INDEX open_requests ON requests (task, event) WHERE decision IS NULL;

-- Long texts are cut into pieces, so that SQLite never holds one whole.
CREATE TABLE texts (
    task  INTEGER NOT NULL,
    part  TEXT NOT NULL,
    piece INTEGER NOT NULL,
    body  BLOB NOT NULL,
    UNIQUE (task, part, piece)
) STRICT;

CREATE TABLE notes (name TEXT PRIMARY KEY, value TEXT NOT NULL) STRICT, WITHOUT ROWID;

-- The status bar asks for these every second.
CREATE TABLE counts (status TEXT PRIMARY KEY, tasks INTEGER NOT NULL) STRICT, WITHOUT ROWID;
INSERT INTO counts VALUES ('queued', 0), ('running', 0), ('waiting', 0), ('done', 0), ('failed', 0);

CREATE TRIGGER task_created AFTER INSERT ON tasks BEGIN
    UPDATE counts SET tasks = tasks + 1 WHERE status = new.status;
END;

CREATE TRIGGER task_moved AFTER UPDATE OF status ON tasks WHEN old.status != new.status BEGIN
    UPDATE counts SET tasks = tasks - 1 WHERE status = old.status;
    UPDATE counts SET tasks = tasks + 1 WHERE status = new.status;
END;

CREATE TRIGGER task_deleted AFTER DELETE ON tasks BEGIN
    UPDATE counts SET tasks = tasks - 1 WHERE status = old.status;
    DELETE FROM events WHERE task = old.seq;
    DELETE FROM requests WHERE task = old.seq;
    DELETE FROM texts WHERE task = old.seq;
END;
