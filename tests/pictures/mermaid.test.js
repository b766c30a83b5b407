// Draws each diagram with the real Mermaid, at its default limits, and reads the words back.
import assert from "node:assert/strict";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { AWKWARD, agentprim, file, longRun, open, relay, screenshot } from "./support.js";

const squeezed = (text) => text.replace(/\s/g, "");

function codebase(names, targetsOf) {
  const agents = names.map((name, at) => `a${at} = Agent(name=${JSON.stringify(name)})`);
  const handoffs = names.map((_, at) => `a${at}.handoffs = [${targetsOf(at).filter((to) => to < names.length).map((to) => `a${to}`)}]`);
  return file(["from agents import Agent", ...agents, ...handoffs].join("\n"), "py");
}

// Sites that show Mermaid lag behind its releases, so an older one draws everything too.
for (const version of ["mermaid", "mermaid-11"]) {
  async function drawn(name, ...args) {
    const source = agentprim(...args, "--format", "mermaid");
    const page = await open("<!doctype html><meta charset=utf-8><body>");
    await page.addScriptTag({ path: fileURLToPath(new URL(`node_modules/${version}/dist/mermaid.min.js`, import.meta.url)) });
    await page.evaluate(async (source) => {
      await mermaid.parse(source);
      document.body.innerHTML = (await mermaid.render("diagram", source)).svg;
    }, source);
    const texts = (selector) => page.locator(selector).allTextContents().then((all) => all.map(squeezed));
    const words = (await texts("text, foreignObject")).join("");
    const nodes = await texts(".node");
    assert.equal(await page.locator("#diagram :is(script, img, a, i, em, strong, code, del, li, math)").count(), 0);
    assert.doesNotMatch(words, /Maximumtextsize|Syntaxerror/);
    await screenshot(page, `${version}-${name}`);
    assert.deepEqual(page.problems, []);
    await page.close();
    return { words, nodes };
  }

  test(`${version}: awkward text in a sequence diagram comes out as it went in`, async () => {
    const { words } = await drawn("sequence-awkward", "simulate", relay(AWKWARD));
    for (const name of AWKWARD.slice(0, -1).map(squeezed)) {
      assert(words.includes(`handoff:${name}`), `no arrow says ${name}`);
      assert(words.split(name).length > 4, `${name} is not on two boxes, a note and an arrow`);
    }
  });

  test(`${version}: awkward names in a flowchart come out as they went in`, async () => {
    const { nodes } = await drawn("flowchart-awkward", "scan", codebase(AWKWARD, (at) => [2 * at + 1, 2 * at + 2]));
    assert.deepEqual(nodes.filter((node) => node !== "start").sort(), AWKWARD.map(squeezed).sort());
  });

  test(`${version}: a declared graph, a comparison and imported handoffs are flowcharts`, async () => {
    assert((await drawn("check", "check", "tests/pictures/scenarios/faulty.yaml")).nodes.includes("archivist"));
    assert.match((await drawn("compare", "compare", "scenarios/review-loop.yaml", "--orchestrator", "static,handoff")).words, /b:handoff/);
    assert.match((await drawn("import", "import", "tests/data/traces/review_loop_40.jsonl")).words, /35.5%/);
  });

  test(`${version}: calls, answers and tools are in a sequence diagram`, async () => {
    const { words } = await drawn("sequence", "simulate", "tests/pictures/scenarios/launch.yaml");
    assert.match(words, /call:Whoaretherivals\?.*search:note-takingapps.*Fiverivals/);
  });

  test(`${version}: a long run of costly text is cut to fit`, async () => {
    const { words } = await drawn("sequence-long", "simulate", longRun(10_000, 5, { policy: [{ say: "<;>".repeat(99) }] }));
    assert.match(words, /stepsleftout/);
  });

  test(`${version}: a graph with too many edges is cut to fit`, async () => {
    const names = Array.from({ length: 510 }, (_, number) => `n${number}`);
    const { words } = await drawn("flowchart-long", "scan", codebase(names, (at) => [2 * at + 1, 2 * at + 2]));
    assert.match(words, /edgesleftout/);
  });
}
