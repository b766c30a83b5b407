// The real binary, and a real browser that may fetch nothing.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join, resolve } from "node:path";
import { after } from "node:test";
import { fileURLToPath, pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const repository = fileURLToPath(new URL("../..", import.meta.url));
const binary = process.env.AGENTPRIM ?? resolve(repository, process.env.CARGO_TARGET_DIR ?? "target", "debug/agentprim");
const onPath = (name) => process.env.PATH.split(delimiter).map((folder) => join(folder, name)).find(existsSync);
const executablePath = process.env.CHROMIUM ?? onPath("chromium") ?? onPath("chromium-browser");
assert(executablePath, "Chromium is not on PATH; install it, or set CHROMIUM");

const browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
const scratch = mkdtempSync(join(tmpdir(), "agentprim-pictures-"));
let files = 0;
after(async () => {
  await browser.close();
  rmSync(scratch, { recursive: true });
});

export function file(contents, extension) {
  const path = join(scratch, `${files++}.${extension}`);
  writeFileSync(path, contents);
  return path;
}

// JSON is YAML.
export const scenario = (value) => file(JSON.stringify(value), "yaml");

export function agentprim(...args) {
  const { status, stdout, stderr } = spawnSync(binary, args, { cwd: repository, encoding: "utf8", maxBuffer: 2 ** 28 });
  assert(status === 0 || status === 1, `agentprim ${args.join(" ")}: ${stderr}`);
  return stdout;
}

// `page.problems` gathers errors, dialogs, broken security policy and requests.
export async function open(html, options = {}) {
  const page = await browser.newPage({ viewport: { width: 1180, height: 900 }, ...options });
  const address = pathToFileURL(file(html, "html")).href;
  page.problems = [];
  page.on("pageerror", (error) => page.problems.push(error.message));
  page.on("console", (message) => message.type() === "error" && page.problems.push(message.text()));
  page.on("dialog", (dialog) => page.problems.push("a dialog") && dialog.dismiss());
  page.on("request", (request) => request.url() !== address && page.problems.push(request.url()));
  await page.goto(address);
  return page;
}

export async function screenshot(page, name) {
  const folder = process.env.SCREENSHOTS;
  if (!folder) return;
  mkdirSync(folder, { recursive: true });
  await page.screenshot({ path: join(folder, `${name}.png`) });
}

export const AWKWARD = [
  "End", "end of it", "</script><script>alert(1)</script>", "<!--<script>", "<img src=x onerror=alert(1)>", "say \"hi\" 'there'",
  "a;b", "#35; #x", "%% comment", "%%{init: 1}%%", "`code` **bold** _it_", "line\nbreak", "🤖👩‍👩‍👧", "研究员", "a->>b: c",
  "A-->B", "x|y[z](w)", "participant", "direction LR", "wrap: no", "$$x^2$$", "1. item", "- item", "&amp; &lt;",
  "fa:fa-car", "style a:#f00;", "back\\n\\", "a<br/>b", "www.example.com", "me@example.com", "~~gone~~", "---", "click n0",
];

// Each agent hands off to the next, and says its own name.
export function relay(names) {
  const rule = (next) => ({ say: "{{ agent }}", ...(next && { handoff: { to: next, reason: "{{ agent }}" } }) });
  const agents = Object.fromEntries(names.map((name, at) => [name, { prompt: "{{ agent }}", policy: [rule(names[at + 1])] }]));
  return scenario({ name: names[1], orchestrator: "handoff", limits: { turns: 1000 }, agents });
}

export function longRun(calls, agentCount, agent = {}) {
  const agents = Object.fromEntries(Array.from({ length: agentCount }, (_, number) => [`agent-${number}`, agent]));
  const models = { default: { latency: { median: "1s", p95: "4s" } } };
  return scenario({ name: "long", orchestrator: "round-robin", limits: { turns: calls }, models, agents });
}
