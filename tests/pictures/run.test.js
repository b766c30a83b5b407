// Clicks and types through the run page. What a call saw is taken from the run's JSON.
import assert from "node:assert/strict";
import { test } from "node:test";
import { AWKWARD, agentprim, longRun, open, relay, scenario, screenshot } from "./support.js";

const LAUNCH = "tests/pictures/scenarios/launch.yaml";

async function openRun(...args) {
  const run = JSON.parse(agentprim("simulate", ...args, "--format", "json"));
  return [await open(agentprim("simulate", ...args, "--format", "html")), run];
}

function seenBy(run, number) {
  const ids = new Set();
  for (let call = run.calls[number]; call; call = run.calls[call.sees.extends]) {
    for (const [first, last] of call.sees.ranges) for (let id = first; id <= last; id++) ids.add(id);
  }
  return [...ids].sort((a, b) => a - b);
}

const title = (page) => page.textContent(".selection h3");
const highlighted = (page) => page.$$eval('.pool [data-mark^="seen"] i', (ids) => ids.map((id) => +id.textContent));

// Returns the number of the selected call, or nothing if a step is selected.
async function checkSelection(page, run) {
  const [, agent, digits] = (await title(page)).match(/^(.*) · call ([\d,]+)$/s) ?? [];
  const number = digits && digits.replaceAll(",", "") - 1;
  if (digits) assert.equal(agent, run.calls[number].agent);
  assert.deepEqual(await highlighted(page), digits ? seenBy(run, number) : []);
  return number;
}

async function clickOn(page, shape) {
  const { x, y, width, height } = await shape.boundingBox();
  await page.mouse.click(x + width / 2, y + height / 2);
}

for (const args of [[LAUNCH], ["tests/pictures/scenarios/chinese.yaml"], ["scenarios/review-loop.yaml", "--as", "autogen"]]) {
  test(`a click on each call highlights what it saw: ${args.join(" ")}`, async () => {
    const [page, run] = await openRun(...args);
    const visited = new Set();
    for (const shape of await page.$$(".work > *")) {
      await clickOn(page, shape);
      visited.add(await checkSelection(page, run));
    }
    assert(run.calls.every((_, number) => visited.has(number)));
    assert.deepEqual(page.problems, []);
    await page.close();
  });
}

test("the keyboard reaches every call, moves between lanes and clears the selection", async () => {
  const [page, run] = await openRun(LAUNCH);
  for (let tabs = 0; tabs < 4; tabs++) await page.keyboard.press("Tab");
  assert.equal(await page.getAttribute(":focus", "role"), "listbox");
  const visited = [];
  for (const _ of [...run.calls, ...run.steps]) {
    await page.keyboard.press("ArrowRight");
    visited.push(await checkSelection(page, run));
  }
  assert.deepEqual(visited.filter(Number.isInteger), [...run.calls.keys()]);
  await page.keyboard.press("Home");
  await page.keyboard.press("ArrowDown");
  assert.equal(await title(page), "market · call 2");
  assert.match(await page.textContent(".prompt"), /You study competitors/);
  await page.check(".selection input");
  assert.equal(await page.locator(".pool li:visible").count(), seenBy(run, 1).length + 1);
  await page.press("[role=listbox]", "Escape");
  assert.deepEqual(await highlighted(page), []);
  assert.equal(await page.locator(".pool li:visible").count(), run.pool.messages.length);
  await page.click(".pool li:last-child");
  assert.equal(await checkSelection(page, run), run.calls.length - 1);
  await page.close();
});

test("of 10,000 calls by 100 agents, any one can be reached, zoomed to and clicked", async () => {
  const [page, run] = await openRun(longRun(10_000, 100));
  assert.equal(await page.locator(".work > *").count(), 10_000);
  await page.press("[role=listbox]", "End");
  assert.equal(await checkSelection(page, run), 9_999);
  await page.keyboard.press("PageUp");
  await page.waitForFunction(() => {
    const [reply, pool] = ["[data-mark='its reply']", ".pool"].map((selector) => document.querySelector(selector).getBoundingClientRect());
    return reply.top >= pool.top && reply.bottom <= pool.bottom;
  });
  await screenshot(page, "run-long");
  for (let times = 0; times < 8; times++) await page.keyboard.press("+");
  assert.equal(await checkSelection(page, run), 9_499);
  await clickOn(page, await page.$("[id$='-9497']"));
  assert.equal(await checkSelection(page, run), 9_497);
  await screenshot(page, "run-long-zoomed");
  assert.deepEqual(page.problems, []);
  await page.close();
});

test("calls that take no time can still be told apart", async () => {
  const agents = { a: {}, b: {}, c: {} };
  const [page, run] = await openRun(scenario({ models: { default: { latency: "0s" } }, agents }));
  for (const [number, shape] of (await page.$$(".work > *")).entries()) {
    await clickOn(page, shape);
    assert.equal(await checkSelection(page, run), number);
  }
  assert.equal(await title(page), "c · call 3");
  await page.close();
});

test("markup in names, prompts and messages stays text", async () => {
  const [page] = await openRun(relay(AWKWARD));
  assert.deepEqual(await page.locator(".lanes .side div").allTextContents(), AWKWARD);
  for (const name of AWKWARD) {
    await page.press("[role=listbox]", "ArrowRight");
    assert((await title(page)).startsWith(`${name} · call`));
    assert.equal(await page.textContent(".prompt"), name);
    assert((await page.textContent("[data-mark='its reply'] p")).startsWith(name));
  }
  assert.equal(await page.locator("script, img").count(), 2);
  await screenshot(page, "run-awkward");
  assert.deepEqual(page.problems, []);
  await page.close();
});

test("the page's policy stops any other script", async () => {
  const html = agentprim("simulate", LAUNCH, "--format", "html");
  const page = await open(html.replace("<main>", "<main><script>document.title = 'ran'</script>"));
  assert.notEqual(await page.title(), "ran");
  assert.match(page.problems.join(), /Content Security Policy/);
  await page.close();
});
