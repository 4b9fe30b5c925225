// Seeded values that are hard on a JSON writer.

import { seeded } from '../../bench/random.js'

const UNITS = [0, 8, 9, 10, 0x1f, 0x22, 0x2f, 0x5c, 0x41, 0x61, 0x7f, 0x80, 0xe9, 0x2028, 0x4e2d]
UNITS.push(0xd800, 0xd83d, 0xdbff, 0xdc00, 0xde00, 0xdfff, 0xe000, 0xfeff, 0xffff)
const KEYS = ['__proto__', 'toJSON', 'constructor', '', '0', '10', '9', '\uffff', '\u{1f600}']
const NUMBERS = [-0, 1e-7, 0.000001, 1e21, 1e20, 5e-324, Number.MAX_VALUE, 2 ** 53, 0.1 + 0.2]

export class Values {
  constructor(seed) {
    this.random = seeded(seed)
  }

  below(limit) {
    return Math.floor(this.random() * limit)
  }

  pick(list) {
    return list[this.below(list.length)]
  }

  /** Now and then long enough to cross to the addon unescaped, and in several pieces. */
  string() {
    const length = this.below(this.below(40) === 0 ? 6000 : 6)
    return Array.from({ length }, () => String.fromCharCode(this.pick(UNITS))).join('')
  }

  double() {
    const bytes = Uint8Array.from({ length: 8 }, () => this.below(256))
    const [number] = new Float64Array(bytes.buffer)
    return Number.isFinite(number) ? number : 0
  }

  value(depth = 4) {
    const several = (make) => Array.from({ length: this.below(6) }, make)
    const key = () => (this.below(3) ? this.string() : this.pick(KEYS))
    const scalars = [
      () => this.pick([null, true, false, ...NUMBERS]),
      () => this.double(),
      () => this.below(2 ** 40) - 2 ** 39,
      () => this.string(),
    ]
    const containers = [
      () => several(() => this.value(depth - 1)),
      () => Object.fromEntries(several(() => [key(), this.value(depth - 1)])),
    ]
    return this.pick(depth > 0 && this.below(3) ? containers : scalars)()
  }
}
