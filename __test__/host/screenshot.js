// Draws the pictures at the top of both READMEs from the demo. Chinese needs a font for it.
// Usage: node __test__/host/screenshot.js

import { join } from 'node:path'
import { launch } from '../report/browser.js'
import { CHECKOUT } from '../rig/tarball.js'
import { withDemo } from './ui.js'

const PICTURES = { 'en-US': 'line.png', 'zh-CN': 'line.zh-CN.png' }
const VIEWPORT = { width: 1100, height: 1500 }
const MARGIN = 12

const browser = await launch()
await withDemo(browser, async (open) => {
  for (const [locale, name] of Object.entries(PICTURES)) {
    const ui = await open({ locale, viewport: VIEWPORT, deviceScaleFactor: 2 })
    await Promise.all([ui.status.waitFor(), ui.rows(1)])
    await ui.line(1).locator('summary').blur()
    await ui.page.mouse.move(VIEWPORT.width, 0)
    const { y, height } = await ui.line(2).boundingBox()
    const clip = { x: 0, y: 0, width: VIEWPORT.width, height: y + height + MARGIN }
    await ui.page.screenshot({ path: join(CHECKOUT, 'docs', name), clip })
  }
})
await browser.close()
