// What the plugin keeps out of its own files, and out of the host's.

import assert from 'node:assert/strict'
import { readFileSync } from 'node:fs'
import { dirname, join, relative } from 'node:path'
import { test } from 'node:test'
import { filesUnder } from '../rig/files.js'
import { bash, call, delegate, read, write } from '../rig/steps.js'
import { logged, openLab } from './project.js'

// Each is a short identifier, the one kind of text that the ledger may keep readable.
const PLACES = [
  ...['prompt', 'reply', 'argument', 'content', 'output', 'error', 'script', 'callid'],
  ...['sessionid', 'toolname', 'cwd', 'provider', 'model', 'subagent', 'failure', 'title'],
]
const canary = Object.fromEntries(PLACES.map((place) => [place, `canary_${place}`]))

function canaryProvider(lab) {
  const provider = {
    api: 'openai-completions',
    baseURL: lab.model.url,
    apiKeyEnv: 'DEEPSEEK_API_KEY',
    models: [{ id: canary.model, contextWindow: 200_000, maxTokens: 4096 }],
  }
  return [
    { id: 'llm-pi-ai', config: { providers: { [canary.provider]: provider } } },
    { id: 'agent-default-model', config: { provider: canary.provider, model: canary.model } },
  ]
}

async function plantCanaries(lab) {
  const web = await lab.web()
  const sessionId = await web.createSession({ sessionId: canary.sessionid })
  const steps = [
    { text: canary.reply, ...write(`${canary.argument}.mjs`, `// ${canary.content}\n`) },
    bash(`cat secret.txt; node --test ${canary.argument}.mjs`, {}, canary.callid),
    bash(`./test-${canary.script}.sh`),
    read(canary.error),
    call(canary.toolname, {}),
    delegate(lab, [bash(`node --test ${canary.subagent}.mjs`)]),
    // Requests to this provider name no session, which `delegateAndWait` needs.
    () => logged(lab, /"subagent-settled"/),
    { error: { status: 401, message: canary.failure } },
  ]
  await web.prompt(sessionId, steps, canary.prompt)
  await web.turnEnded(sessionId, 1)
  await web.call('session/rename', { sessionId, title: canary.title })
  await web.stop()
}

for (const evidence of [{}, { hashing: 'plain', segmentBytes: 65_536 }]) {
  test(`no canary reaches a file of the plugin, with ${JSON.stringify(evidence)}`, async (t) => {
    const lab = await openLab(t, { workspace: canary.cwd, files: { 'secret.txt': canary.output } })
    await lab.install('web')
    const anchorDir = join(lab.root, 'anchors')
    const config = { evidence: { ...evidence, anchorDir } }
    lab.patch([...canaryProvider(lab), { id: 'dsh-receipts', config }])
    await plantCanaries(lab)

    const stored = JSON.stringify(lab.sessions().map(({ header, rows }) => [header, rows]))
    const notPlanted = Object.values(canary).filter((text) => !stored.includes(text))
    assert.deepEqual(notPlanted, [])
    assert.equal(lab.receipts().length, 2)

    const keys = join(lab.home, 'evidence-keys')
    for (const folder of [dirname(lab.receiptsPath), dirname(lab.ledgerPath), keys, anchorDir]) {
      assert.notDeepEqual(filesUnder(folder), [], `nothing was written to ${folder}`)
      for (const path of filesUnder(folder)) {
        const nameAndBytes = path + readFileSync(path, 'latin1')
        assert.equal(nameAndBytes.match(/canary\w*/i)?.[0], undefined, path)
      }
    }
  })
}

/** One turn, and all that it left behind, with what differs between any two runs blanked. */
async function trace(t, { enabled }) {
  const lab = await openLab(t)
  await lab.install('headless')
  lab.patch([{ id: 'dsh-receipts', disabled: !enabled }])
  const steps = [
    write('new.mjs', ''),
    bash('node --check new.mjs'),
    bash('exit 1'),
    read('missing'),
  ]
  const ending = await lab.headless(steps).ended

  const [{ header, rows }] = lab.sessions()
  const blank = (text) => text.replaceAll(lab.root, 'LAB').replaceAll(header.id, 'SESSION')
  return {
    ending,
    requests: JSON.parse(blank(JSON.stringify(lab.model.requests))),
    // The title is made beside the turn.
    events: rows.map(({ type }) => type).filter((type) => !/title/.test(type)),
    folders: new Set(filesUnder(lab.root).map((path) => folderOf(lab, path))),
  }
}

function folderOf(lab, path) {
  return relative(lab.root, path).split('/').slice(0, 2).join('/')
}

test('the model, the session log and the terminal are the same with and without it', async (t) => {
  const off = await trace(t, { enabled: false })
  const on = await trace(t, { enabled: true })

  assert.equal(off.requests.length, 5)
  assert.deepEqual(on.requests, off.requests)
  assert.deepEqual(on.events, off.events)
  assert.deepEqual(on.ending, off.ending)
  assert.deepEqual(
    [...on.folders.difference(off.folders)].filter((folder) => !folder.startsWith('tmp/')).sort(),
    ['.dsh/evidence-audit', '.dsh/evidence-keys', '.dsh/verification-receipts'],
  )
})
