import assert from 'node:assert/strict'
import { test } from 'node:test'
import { canonicalJson, hashObservedValue } from '../index.js'
import { Values } from './support/random.js'
import { canonical, sha256 } from './support/reference.js'

test('agrees with plain JavaScript on 5,000 seeded values', () => {
  const values = new Values(8785)
  for (let count = 0; count < 5000; count++) {
    const value = values.value()
    const expected = canonical(value)
    assert.equal(canonicalJson(value), expected)
    assert.equal(hashObservedValue(value), sha256(expected))
  }
})

for (const [value, expected] of [
  [{ k: '\ud800' }, '{"k":"\\ud800"}'],
  [{ '\uffff': 1, '\u{1f600}': 2 }, '{"\u{1f600}":2,"\uffff":1}'],
  [[1e-7, 0.000001, 1e21, -0], '[1e-7,0.000001,1e+21,0]'],
  [JSON.parse('{"__proto__":{"a":1},"9":0,"10":0}'), '{"10":0,"9":0,"__proto__":{"a":1}}'],
  [['\u00e9', 'e\u0301'], '["\u00e9","e\u0301"]'],
  [Object.assign(Object.create(null), { a: 1 }), '{"a":1}'],
  [Array(2).fill({ shared: true }), '[{"shared":true},{"shared":true}]'],
]) {
  test(`writes ${expected}`, () => {
    assert.equal(canonicalJson(value), expected)
    assert.equal(hashObservedValue(value), sha256(expected))
  })
}

const never = () => assert.fail("the value's own code ran")
const cycle = { list: [] }
cycle.list.push(cycle)

for (const [what, value, path = ''] of [
  ['undefined', undefined],
  ['undefined', { 'odd key': undefined }, '["odd key"]'],
  ['a bigint', 1n],
  ['NaN', Number.NaN],
  ['-Infinity', -Infinity],
  ['a function', { toJSON: never }, '.toJSON'],
  ['a symbol', Symbol('s')],
  ['an array hole', Object.assign([1], { 2: 3 }), '[1]'],
  ['an array hole', Array(2 ** 31), '[0]'],
  ['an array with extra properties', Object.assign([1], { extra: 2 })],
  ['an accessor', Object.defineProperty({}, 'x', { get: never, enumerable: true }), '.x'],
  ['an accessor', Object.defineProperty([0], 0, { get: never }), '[0]'],
  ['a non-enumerable property', Object.defineProperty({}, 'x', { value: 1 }), '.x'],
  ['an object with a symbol key', { [Symbol('s')]: 1 }],
  ['a cycle', cycle, '.list[0]'],
  ['a proxy', new Proxy({}, new Proxy({}, { get: never }))],
  ['an array subclass', new (class extends Array {})()],
  ['a non-plain object', new Date()],
  ['a non-plain object', Object.create({})],
  ['a non-plain object', JSON.rawJSON('1')],
]) {
  test(`refuses ${what} at $.a[1]${path}`, () => {
    const message = `$.a[1]${path} is ${what}, which is not lossless JSON`
    for (const write of [canonicalJson, hashObservedValue]) {
      assert.throws(() => write({ a: [0, value] }), { name: 'TypeError', message })
    }
  })
}

test('lifts long strings out wherever they lie among other values', () => {
  const values = new Values(2048)
  const long = (unit) => `"\0${unit.repeat(3000)}\ud800`
  for (let count = 0; count < 300; count++) {
    const list = [long('\n'), values.value(), { text: long('语') }]
    const value = { before: values.value(), '\0': { list }, after: [values.value(), long('x')] }
    assert.equal(canonicalJson(value), canonical(value))
  }
})

test('writes no key that a library has put on every object', (t) => {
  t.after(() => delete Object.prototype.added)
  Object.prototype.added = 1
  assert.equal(canonicalJson({ own: {} }), '{"own":{}}')
})

test('runs no toJSON that a library has put on every array', (t) => {
  const values = new Values(7)
  const cases = Array.from({ length: 300 }, () => [values.value(), [], {}, Array(100).fill(0)])
  const expected = cases.map(canonical)
  t.after(() => delete Array.prototype.toJSON)
  Object.defineProperty(Array.prototype, 'toJSON', { value: never, configurable: true })
  assert.deepEqual(cases.map(canonicalJson), expected)
})

test('finds a cycle at any depth, and takes a deep object that is only shared', () => {
  for (let depth = 0; depth < 40; depth++) {
    const bury = (value) => Array.from({ length: depth }).reduce((inner) => [inner], value)
    const message = `$${'[0]'.repeat(depth)}.list[0] is a cycle, which is not lossless JSON`
    assert.throws(() => canonicalJson(bury(cycle)), { message })
    const shared = bury(Array(2).fill([{}]))
    assert.equal(canonicalJson(shared), JSON.stringify(shared))
  }
})

test('takes 100,000 levels of nesting, with keys to sort at each', () => {
  let value = 0
  for (let level = 0; level < 50_000; level++) value = { b: [value], a: 0 }
  const expected = `${'{"a":0,"b":['.repeat(50_000)}0${']}'.repeat(50_000)}`
  assert.equal(hashObservedValue(value), sha256(expected))
})

test('refuses a small value that unfolds past the limit', () => {
  let value = Array(1000).fill(0)
  for (let level = 0; level < 60; level++) value = [value, value]
  assert.throws(() => canonicalJson(value), { name: 'RangeError', message: /10000000 values/ })
})
