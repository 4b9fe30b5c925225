-- How the sessions ended, and which runners fail most. `docs/teams.md` says how to gather the files.
-- A pass of a part of the suite counts as passed, and a subagent's check is counted once.

SELECT CASE
    WHEN 'failed' IN flags THEN 'failed'
    WHEN list_has_all(['stale', 'tests-changed'], flags) AND true IN [
      c.category = 'test' AND c.status = 'succeeded' AND NOT c.stale AND c.elsewhere IS NULL
      FOR c IN checks] THEN 'passed'
    WHEN edits + editedFiles = 0 AND len(flags) = 0 THEN 'no edits'
    ELSE 'untested' END AS ending,
  count(*) AS sessions, round(100 * count(*) / sum(count(*)) OVER (), 1) AS percent
FROM read_ndjson('receipts/*.sessions.jsonl', columns = {
  edits: 'BIGINT', editedFiles: 'BIGINT', flags: 'TEXT[]',
  checks: 'STRUCT(category TEXT, status TEXT, stale BOOL, elsewhere BOOL)[]'})
GROUP BY ending ORDER BY ending;

SELECT c.runner AS runner, count(*) FILTER (c.status = 'failed') AS failed, count(*) AS runs
FROM (SELECT unnest(checks) AS c FROM read_ndjson('receipts/*.turns.jsonl', columns = {
  checks: 'STRUCT(runner TEXT, status TEXT, origin TEXT)[]'}))
WHERE c.status IN ('succeeded', 'failed') AND c.origin != 'subagent'
GROUP BY runner ORDER BY failed DESC, runner;
