// The docs as text: their links lead somewhere, and they never install the other plugin of our name.

import assert from 'node:assert/strict'
import { existsSync, globSync, readFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { test } from 'node:test'
import { CHECKOUT } from './rig/tarball.js'

const FENCED = /^```.*?^```$/gms
const PAGES = globSync(['*.md', 'docs/**/*.md'], { cwd: CHECKOUT })
const read = (file) => readFileSync(join(CHECKOUT, file), 'utf8')

/** The anchors that GitHub gives to a page's headings. */
function anchors(page) {
  const headings =
    read(page)
      .replace(FENCED, '')
      .match(/(?<=^#+ ).*/gm) ?? []
  const plain = (heading) => heading.toLowerCase().replace(/[^\p{L}\p{N}_ -]/gu, '')
  return headings.map((heading) => plain(heading).replaceAll(' ', '-'))
}

/** The targets of a page's links within the repository, each as a path from its root. */
function links(page) {
  const prose = read(page)
    .replace(FENCED, '')
    .replace(/`[^`\n]*`/g, '')
  const targets = prose.match(/(?<=\]\()(?!https?:)[^)]+/g) ?? []
  return targets.map((target) => (target[0] === '#' ? page + target : join(dirname(page), target)))
}

function isAlive(target) {
  const [file, anchor] = target.split('#')
  return existsSync(join(CHECKOUT, file)) && (!anchor || anchors(file).includes(anchor))
}

test('no page has a dead link or anchor', () => {
  assert.ok(links('README.md').includes('docs/guide.md') && !isAlive('README.md#nowhere'))
  const dead = (page) => links(page).flatMap((to) => (isAlive(to) ? [] : `${page}: ${to}`))
  assert.deepEqual(PAGES.flatMap(dead), [])
})

test('each page that a comment or message names exists', () => {
  const sources = ['{src,tests,examples}/**/*.rs', '{bench,lib,scripts}/**/*.js', 'scripts/run']
  const ownTests = ['__test__/*.js', '__test__/{host,interop,support,witness}/*.js']
  // A name in quotes of its own is a file in some test's project.
  const named = (file) => read(file).match(/(?<=[ `])docs\/[\w-]+\.md(#[\w-]+)?(?=[ `.,;)])/g) ?? []
  const dead = (file) => named(file).flatMap((to) => (isAlive(to) ? [] : `${file}: ${to}`))
  assert.ok(named('src/lib.rs').length > 0)
  assert.deepEqual(globSync([...sources, ...ownTests], { cwd: CHECKOUT }).flatMap(dead), [])
})

test('both READMEs have the same commands and links, and lead to every page', () => {
  const [english, chinese] = ['README.md', 'README.zh-CN.md'].map((page) => ({
    commands: read(page).match(FENCED).join('\n').replace(/ +#.*/g, ''),
    links: links(page).map((target) => target.replace('.zh-CN', '')),
  }))
  assert.deepEqual(chinese, english)
  const isUnlisted = (page) => page.startsWith('docs') && !english.links.includes(page)
  assert.deepEqual(PAGES.filter(isUnlisted), [])
})

test('no page installs the package by its name, which on npm is another plugin', () => {
  const byName = /\b(add|install|npx|dlx)( -\S+)* dsh-receipts(?![\w./-])/
  assert.match('npm install --global dsh-receipts', byName)
  assert.deepEqual(
    PAGES.filter((page) => byName.test(read(page))),
    [],
  )
})
