// Lets the web UI of the 0.2.1-rc.2 wheel boot, which it does not do even without plugins. Its
// workspace controller imports a package that the wheel holds only below another one, so this
// hook points the import there.

const { registerHooks } = require('node:module')

const MISPLACED = '@deepseek-ai/dsh-host-directory-picker'
const WEB_APP = /\/dsh-web-app\/.*/

// The agent's commands would load this file too.
delete process.env.NODE_OPTIONS

registerHooks({
  resolve(specifier, { parentURL }, nextResolve) {
    if (specifier !== MISPLACED || !WEB_APP.test(parentURL)) return nextResolve(specifier)
    const copy = `/dsh-host-directory-picker-browse/node_modules/${MISPLACED}/lib/index.js`
    return { url: parentURL.replace(WEB_APP, copy), format: 'module', shortCircuit: true }
  },
})
