// Every kind of page, light and dark, wide and narrow.
import assert from "node:assert/strict";
import { test } from "node:test";
import { AWKWARD, agentprim, open, relay, screenshot } from "./support.js";

const OURS = "tests/pictures/scenarios";
const LOOP = "scenarios/review-loop.yaml";
const MANY = "scenarios/multi-domain.yaml";

// The command, and something that its page must draw.
const PAGES = {
  run: [`simulate ${OURS}/launch.yaml`, ".work rect"],
  "run-chinese": [`simulate ${OURS}/chinese.yaml`, ".work circle"],
  study: [`simulate ${LOOP} --runs 2000`, ".chart .cloud"],
  sweep: [`simulate ${MANY} --runs 20 --sweep search=true,false`, ".ranges circle"],
  load: [`simulate ${LOOP} --runs 200 --arrivals 2/s`, ".chart rect"],
  compare: [`compare ${LOOP} --orchestrator all`, ".turn.parting"],
  "compare-studies": [`compare ${LOOP} --orchestrator handoff,selector,static --runs 300`, ".ranges circle"],
  check: [`check ${OURS}/faulty.yaml`, ".route.r0 .order"],
  scan: [`scan ${OURS}/support.py`, ".node.agent"],
  import: ["import tests/data/traces/review_loop_40.jsonl", ".node.agent"],
  "import-no-usage": ["import tests/data/traces/langgraph_no_usage.jsonl", ".context p"],
  map: ["map", ".radar .area"],
};

function measure() {
  const luminance = (colour) => colour.match(/[\d.]+/g).slice(0, 3).reduce((sum, part) => sum + part / 765, 0);
  const overflowing = [...document.querySelectorAll(".node, .turn")].filter((group) => {
    const { width } = group.querySelector("rect").getBBox();
    return [...group.querySelectorAll("text")].some((text) => text.getBBox().width > width);
  });
  return {
    isDark: luminance(getComputedStyle(document.body).backgroundColor) < 0.5,
    scrollsSideways: document.documentElement.scrollWidth > innerWidth,
    overflowing: overflowing.map((group) => group.textContent),
  };
}

for (const [name, [command, drawn]] of Object.entries(PAGES)) {
  test(`${name}: draws, fits and fetches nothing`, async () => {
    const page = await open(agentprim(...command.split(" "), "--format", "html"));
    assert(await page.locator(drawn).first().isVisible());
    for (const [colorScheme, width] of [["light", 1180], ["dark", 1180], ["dark", 380]]) {
      await page.emulateMedia({ colorScheme });
      await page.setViewportSize({ width, height: 1100 });
      assert.deepEqual(await page.evaluate(measure), { isDark: colorScheme === "dark", scrollsSideways: false, overflowing: [] });
      await screenshot(page, `${name}-${colorScheme}-${width}`);
    }
    assert.deepEqual(page.problems, []);
    await page.close();
  });
}

test("the keyboard chooses which finding's path is drawn", async () => {
  const { findings } = JSON.parse(agentprim("check", `${OURS}/faulty.yaml`, "--format", "json"));
  const page = await open(agentprim("check", `${OURS}/faulty.yaml`, "--format", "html"));
  assert(findings.length > 1);
  await page.keyboard.press("Tab");
  for (const [number, { kind }] of findings.entries()) {
    assert((await page.textContent("label:has(:checked)")).includes(kind));
    assert.equal(await page.locator(".route:visible").count(), 1);
    assert(await page.isVisible(`.route.r${number}`));
    await screenshot(page, `check-finding-${number}`);
    await page.keyboard.press("ArrowDown");
  }
  await page.close();
});

test("markup stays text in graphs, charts and tracks", async () => {
  const file = relay(AWKWARD);
  for (const args of [["check", file], ["compare", file, "--orchestrator", "handoff,selector"], ["simulate", file, "--runs", "3"]]) {
    const page = await open(agentprim(...args, "--format", "html"));
    assert.equal(await page.locator("script, img").count(), 0);
    assert((await page.textContent("main")).includes("<img src=x onerror=alert(1)>"));
    assert.deepEqual((await page.evaluate(measure)).overflowing, []);
    await screenshot(page, `${args[0]}-awkward`);
    assert.deepEqual(page.problems, []);
    await page.close();
  }
});

test("a run can be read without its script", async () => {
  const page = await open(agentprim("simulate", `${OURS}/launch.yaml`, "--format", "html"), { javaScriptEnabled: false });
  assert(await page.isVisible(".work rect") && await page.isVisible(".axis text") && await page.isVisible(".pool li"));
  assert(!(await page.isVisible(".zoom")));
  await page.close();
});

test("the picture in the README shows a selected call", async () => {
  const page = await open(agentprim("simulate", `${OURS}/launch.yaml`, "--format", "html"), { viewport: { width: 960, height: 870 } });
  await page.click(".work > :nth-child(6)");
  await page.evaluate(() => document.activeElement.blur());
  assert.equal(await page.textContent(".sight"), "Saw 3 of 17 messages.");
  await screenshot(page, "readme");
  await page.close();
});
