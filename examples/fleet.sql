-- How the sessions ended, and which runners fail most. `docs/teams.md` says how to gather the files.
-- A pass of a part of the suite counts as passed, and a subagent's check is counted once.
-- For files in a bucket, use s3() in place of file().

SELECT multiIf(
    has(flags, 'failed'), 'failed',
    hasAll(['stale', 'tests-changed'], flags) AND arrayExists(c ->
      c.category = 'test' AND c.status = 'succeeded' AND NOT c.stale AND NOT c.elsewhere,
      checks), 'passed',
    edits + editedFiles = 0 AND empty(flags), 'no edits',
    'untested') AS ending,
  count() AS sessions, round(100 * sessions / sum(sessions) OVER (), 1) AS percent
FROM file('receipts/*.sessions.jsonl', JSONEachRow, 'edits UInt64, editedFiles UInt64, flags Array(String),
  checks Array(Tuple(category String, status String, stale Bool, elsewhere Bool))')
GROUP BY ending ORDER BY ending;

SELECT c.runner AS runner, countIf(c.status = 'failed') AS failed, count() AS runs
FROM file('receipts/*.turns.jsonl', JSONEachRow,
  'checks Array(Tuple(runner String, status String, origin String))')
ARRAY JOIN checks AS c
WHERE c.status IN ('succeeded', 'failed') AND c.origin != 'subagent'
GROUP BY runner ORDER BY failed DESC, runner;
