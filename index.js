// The Cordis plugin, and the library beside it. `index.d.ts` documents each export.

export {
  analyzeCommand,
  canonicalJson,
  createReceipt,
  hashObservedValue,
  verifyLedger,
} from './lib/library.js'
export { apply } from './lib/plugin.js'

export const name = 'dsh-receipts'
