// `witness` against servers of our own on loopback. __test__/interop has one that we did not write.

import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import { mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs'
import * as http from 'node:http'
import * as https from 'node:https'
import { connect } from 'node:net'
import { join } from 'node:path'
import { describe, it } from 'node:test'
import { filesUnder } from '../rig/files.js'
import { Program } from '../rig/program.js'
import { listen, treeOf, Witness } from '../rig/witness.js'
import { BIN } from '../support/context.js'
import { blocks } from '../support/docs.js'
import { histories, Ledger } from './histories.js'

async function start(t, ...[server, scheme]) {
  const witness = await new Witness(server).start(scheme)
  t.after(() => witness.stop())
  return witness
}

const test = (name, run) => it(name, async (t) => run(await Ledger.create(t), await start(t), t))
const noteIn = (body) => body.split('\n\n')[1]

describe('an honest witness', () => histories((t) => start(t)))

test('only the checkpoint and the proof are sent, to that URL', async (ledger, witness) => {
  const [first, size] = [ledger.checkpoint, ledger.size]
  await ledger.offer({ ...witness, url: `${witness.url}/logs/` }, 0, /cosigned/)
  await ledger.grow()
  const url = ` ${witness.url.toUpperCase()}/logs/add-checkpoint\n`
  const { stdout } = await ledger.offer({ ...witness, url }, 0, /witnessKey/, '--json')
  const target = 'POST /logs/add-checkpoint'
  const hashes = /(?:[\w+/]{43}=\n)+(?=\n)/
  assert.deepEqual(
    witness.requests.map((it, at) => ({ ...it, body: at ? it.body.replace(hashes, '') : it.body })),
    [
      { target, body: `old 0\n\n${first}` },
      { target, body: `old ${size}\n\n${ledger.checkpoint}` },
    ],
  )
  const { checkpoint, file } = JSON.parse(stdout)
  assert.equal(checkpoint, readFileSync(file, 'utf8'))
  assert.ok(checkpoint.startsWith(`${ledger.checkpoint}— ${witness.name} `))
})

test('an answer that is no cosignature exits 2', async (ledger, witness, t) => {
  const elsewhere = await start(t)
  const reply = (status, text, headers) => (body, response) =>
    response.writeHead(status, headers).end(text?.call?.(null, noteIn(body)) ?? text)
  const endless = (chunk, pause) => (_, response) => {
    const timer = setInterval(() => response.write(chunk), pause)
    response.on('close', () => clearInterval(timer))
  }
  let size = 0
  for (const [answer, words, ...options] of [
    [reply(200, '<html>'), /not valid: it is not signed/],
    [reply(200, (note) => witness.cosignature(`${note}0`)), /not valid: its signature does not/],
    [reply(200, (note) => witness.cosignature(note, 0n)), /no real time/],
    [reply(200, (note) => witness.cosignature(note, 2n ** 63n)), /no real time/],
    [reply(307, '', { location: `${elsewhere.url}/add-checkpoint` }), /307 .* No redirect/],
    [reply(404, 'unknown\n'), /\(unknown\).* register the origin dsh-receipts\/\w+ with the key /],
    [reply(403), /403 Forbidden\. .* register/],
    [reply(422), /answered 422/],
    [reply(409, 'soon'), /409 Conflict \(soon\)/],
    [reply(409, '0\n'), /409 Conflict/],
    [reply(409, () => `${++size}\n`), /another size 5 times/],
    [reply(503, `\x1b[2J${'x'.repeat(999)}`), /503 .* \(\\u\{1b\}\[2Jx{196}\)\n$/],
    [(_, response) => response.destroy(), /cannot reach/],
    [endless('x'.repeat(1 << 16), 1), /longer than 64 KiB/],
    [() => {}, /did not answer within 1 s/, '--timeout', '1'],
    [endless('x', 100), /did not answer within 1 s/, '--timeout', '1'],
  ]) {
    witness.answer = answer
    await ledger.offer(witness, 2, words, ...options)
  }
  assert.deepEqual(elsewhere.requests, [])
})

test('the time limit is for all requests together', async (ledger, witness) => {
  let size = 0
  witness.answer = (_, response) =>
    setTimeout(() => response.writeHead(409).end(`${++size}\n`), 400)
  await ledger.offer(witness, 2, /did not answer within 1 s/, '--timeout', '1')
})

test('the lines of other keys are passed over, and not kept', async (ledger, witness) => {
  witness.answer = (body, response) => {
    const lines = [new Witness(), witness].map((it) => it.cosignature(noteIn(body), 1767225600n))
    response.end(lines.join(''))
  }
  await ledger.offer(witness, 0, /at 2026-01-01 00:00:00\n/)
  assert.equal(readFileSync(ledger.cosignedFile, 'utf8').match(/^— /gm).length, 2)
})

test('409 for one size with two roots, as the protocol had it, exits 1', async (ledger, witness) => {
  witness.answer = (_, response) => response.writeHead(409).end(`${ledger.size}\n`)
  await ledger.offer(witness, 1, /rewritten/)
})

test('a later checkpoint that another run has offered is no rollback', async (ledger, witness) => {
  witness.answer = async (body, response) => {
    delete witness.answer
    await ledger.grow()
    witness.held = treeOf(ledger.checkpoint)
    witness.answer(body, response)
  }
  const { stdout } = await ledger.offer(witness, 0, /size/, '--json')
  assert.equal(JSON.parse(stdout).size, ledger.size)
})

test('a damaged ledger is offered to nobody', async (ledger, witness) => {
  const [segment] = ledger.home.segments()
  writeFileSync(segment, readFileSync(segment, 'utf8').replace('turn/start', 'turn/stars'))
  await ledger.offer(witness, 1, /was changed/)
  assert.deepEqual(witness.requests, [])
})

test('a cosigned checkpoint that was changed is damage, until the next', async (ledger, witness) => {
  await ledger.offer(witness, 0, /cosigned/)
  const genuine = readFileSync(ledger.cosignedFile, 'utf8')
  writeFileSync(ledger.cosignedFile, `\uFEFF${genuine.replaceAll('\n', '\r\n')}`)
  await ledger.verify(witness, 0, /witnessed/)
  await ledger.grow()
  for (const text of ['', ledger.checkpoint, ledger.checkpoint + genuine.split('\n').at(-2)]) {
    writeFileSync(ledger.cosignedFile, text)
    await ledger.verify(witness, 1, /^damaged: .*cosigned checkpoint was changed.*\n$/)
    const { stderr } = await ledger.offer(witness, 0, /cosigned/)
    assert.match(stderr, /asking the witness without it/)
    await ledger.verify(witness, 0, /witnessed/)
  }
})

test('each witness that is named must have cosigned this chain', async (ledger, witness, t) => {
  const second = await start(t)
  await ledger.offer(witness, 0, /cosigned/)
  await ledger.verify(witness, 2, /cosigned no checkpoint/, '--witness-key', second.key)
  await ledger.offer(second, 0, /cosigned/)
  await ledger.verify(witness, 0, /witnessed.*\n.*witnessed/, '--witness-key', second.key)
  await ledger.verify(witness, 2, /no signature/, ledger.home.receipts)

  const file = ledger.cosignedFile
  const cosigned = readFileSync(file)
  const { folder, key } = JSON.parse(await ledger.cli('repair', '--force', '--json').output())
  assert.equal(filesUnder(folder).filter((it) => it.endsWith('.cosigned')).length, 2)
  writeFileSync(file, cosigned)
  for (const it of [witness, second]) await ledger.verify(it, 2, /cosigned no/, '--key', key)

  for (const path of filesUnder(ledger.home.folder)) if (path !== file) rmSync(path)
  await ledger.grow()
  const owner = [witness, second].find((it) => file.includes(it.id.toString('hex')))
  await ledger.verify(owner, 1, /another chain/)
  await ledger.offer(owner, 1, /another chain/)
})

test('a wrong URL or key is refused with its cause', async (ledger, witness) => {
  for (const [change, words] of [
    [{ url: witness.url.replace('http://', '') }, /begins with https:/],
    [{ url: 'file:///witness' }, /begins with https:/],
    [{ url: `${witness.url}000` }, /port/],
    [{ key: ledger.key }, /not a witness's key .*as a ledger has/],
    [{ key: `w+00000000+${Buffer.alloc(1312, 6).toString('base64')}` }, /or ML-DSA-44 key/],
  ]) {
    await ledger.offer({ ...witness, ...change }, 2, words)
  }
})

test('it checks the certificate, and takes the proxy for the scheme', async (ledger, plain, t) => {
  const [key, cert] = ['key.pem', 'cert.pem'].map((name) => join(ledger.home.path, name))
  const request = `req -x509 -newkey rsa:2048 -nodes -subj /CN=witness -keyout ${key} -out ${cert}
    -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=critical,CA:FALSE`
  execFileSync('openssl', request.split(/\s+/), { stdio: 'pipe' })
  const server = https.createServer({ key: readFileSync(key), cert: readFileSync(cert) })
  const secure = await start(t, server, 'https')
  await ledger.offer(secure, 2, /certificate/i)

  const seen = []
  const proxy = http.createServer((request, response) => {
    seen.push(request.url)
    const pass = (answer) => answer.pipe(response.writeHead(answer.statusCode))
    request.pipe(http.request(`${plain.url}/add-checkpoint`, { method: 'POST' }, pass))
  })
  proxy.on('connect', (request, socket) => {
    seen.push(request.url)
    socket.write('HTTP/1.1 200 OK\r\n\r\n')
    const onward = connect(server.address().port, '127.0.0.1').on('error', () => {})
    socket.on('error', () => {})
    socket.pipe(onward).pipe(socket)
  })
  t.after(() => proxy.close())
  const [via, usual] = [`http://${await listen(proxy)}`, { ...ledger.env, SSL_CERT_FILE: cert }]
  for (const [witness, env, expected] of [
    [secure, { HTTP_PROXY: via }, []],
    [secure, { HTTPS_PROXY: via }, [new URL(secure.url).host]],
    [secure, { all_proxy: via }, [new URL(secure.url).host]],
    [secure, { https_proxy: via, NO_PROXY: 'example.com, 127.0.0.1' }, []],
    [secure, { https_proxy: via, no_proxy: '127.0.0.0/8' }, []],
    [plain, { http_proxy: via }, [`${plain.url}/add-checkpoint`]],
    [plain, { HTTPS_PROXY: via, SSL_CERT_FILE: key, SSL_CERT_DIR: key }, []],
  ]) {
    ledger.env = { ...usual, ...env }
    await ledger.offer(witness, 0, /cosigned/)
    assert.deepEqual(seen.splice(0), expected, JSON.stringify(env))
  }
  ledger.env = { ...usual, HTTPS_PROXY: via.replace('http', 'ftp') }
  await ledger.offer(secure, 2, /HTTPS_PROXY is not the URL of a proxy/)
})

test("the timer's line works in cron's bare environment, silently", async (ledger, witness) => {
  const [cwd, bin] = [ledger.home.path, join(ledger.home.path, 'bin')]
  mkdirSync(bin)
  symlinkSync(BIN, join(bin, 'dsh-receipts'))
  writeFileSync(join(cwd, 'witness.pub'), `${witness.key}\n`)
  const env = { PATH: `${bin}:${process.env.PATH}`, DSH_HOME: cwd, url: witness.url }
  const [recipe] = blocks('ledger.md', 'On a timer')
  const line = await new Program('/bin/sh', ['-ec', recipe], { cwd, env }).output()
  const [, command] = /^\*\/15 \* \* \* \* ([^%\n]+)\n$/.exec(line)
  const ended = await new Program('/bin/sh', ['-c', command], { cwd: '/', env: {} }).ended
  assert.deepEqual([ended, witness.held.size], [{ exit: 0, stdout: '', stderr: '' }, ledger.size])
})
