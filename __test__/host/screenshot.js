// Draws the pictures at the top of both READMEs from the demo. Chinese needs a font for it.
// Usage: node __test__/host/screenshot.js

import { join } from 'node:path'
import { launch } from '../report/browser.js'
import { CHECKOUT } from '../rig/tarball.js'
import { withDemo } from './ui.js'

const PICTURES = { 'en-US': 'line.png', 'zh-CN': 'line.zh-CN.png' }
const MARGIN = 24

const browser = await launch()
await withDemo(browser, async (open) => {
  for (const [locale, name] of Object.entries(PICTURES)) {
    const viewport = { width: 1100, height: 1500 }
    const ui = await open({ locale, viewport, deviceScaleFactor: 2 })
    await ui.rows(1)
    await ui.line(1).locator('summary').blur()
    const top = await ui.page.getByText('Fix the total in price.mjs.').last().boundingBox()
    const { x, y, width, height } = await ui.line(1).boundingBox()
    const clip = {
      x: x - MARGIN,
      y: top.y - MARGIN,
      width: width + 2 * MARGIN,
      height: y + height - top.y + MARGIN + 12,
    }
    await ui.page.screenshot({ path: join(CHECKOUT, 'docs', name), clip })
  }
})
await browser.close()
