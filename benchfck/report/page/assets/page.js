"use strict";
// Opens a cell. Text from a suite or a model only ever enters the page as a text node.
const BATCH = 50;
const dialog = document.querySelector("dialog");
const body = document.getElementById("cell-body");
const hasKeys = document.getElementById("examples").dataset.keys === "true";
const unpacked = {};

function unpack(id) {
  return (unpacked[id] ??= (async () => {
    const text = atob(document.getElementById(id).textContent);
    const bytes = new Uint8Array(text.length);
    for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
    return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
  })());
}

function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

const count = (number) => number.toLocaleString("en-US");
const spaced = (name) => name.replaceAll("_", " ");
const badge = (outcome, text = spaced(outcome)) => element("span", { className: `badge ${outcome}` }, text);

function holds(cell, example) {
  const sameKind = "twin" in cell.where === "twin" in example.where;
  return sameKind && Object.entries(cell.where).every(([factor, value]) => example.where[factor] === value);
}

function verdictLine(parser, verdict) {
  const line = element("p", {}, `${parser} `, badge(verdict.outcome));
  if (verdict.answer) line.append(" read as ", element("code", {}, element("bdi", {}, verdict.answer)));
  if (verdict.wrong_fields) line.append(`; wrong in ${verdict.wrong_fields.join(", ")}`);
  if (verdict.counterexample) {
    const { input, got, expected } = verdict.counterexample;
    line.append(`; on input ${input.join(", ")} it gives ${got ?? "no value"}, not ${expected}`);
  }
  return line;
}

function exampleView(example, prompts, parser) {
  const summary = element("summary", {}, element("code", {}, example.task_id));
  if (example.repeat) summary.append(` repeat ${example.repeat}`);
  if (hasKeys) summary.append(" ", badge(example.verdicts[parser].outcome));
  const view = element("details", {}, summary);
  const fill = () => {
    const className = "group" in example.where ? "prose" : "";
    const texts = {
      Prompt: prompts[example.prompt],
      Reasoning: example.reasoning,
      Reply: example.response,
      Refusal: example.refusal,
      Key: example.key,
    };
    for (const [name, text] of Object.entries(texts)) {
      if (text !== undefined) view.append(element("h4", {}, name), element("pre", { className }, text));
    }
    for (const entry of Object.entries(example.verdicts ?? {})) view.append(verdictLine(...entry));
    if (example.finish_reason) {
      view.append(element("p", { className: "quiet" }, `Finish reason: ${example.finish_reason}`));
    }
  };
  view.addEventListener("toggle", fill, { once: true });
  return view;
}

function exampleList(examples, prompts, parser) {
  const list = element("div", { id: "examples-shown" });
  const more = element("button", {}, "Show more");
  const extend = () => {
    const next = examples.slice(list.children.length, list.children.length + BATCH);
    list.append(...next.map((example) => exampleView(example, prompts, parser)));
    more.hidden = list.children.length === examples.length;
  };
  more.addEventListener("click", extend);
  extend();
  if (examples.length) list.firstChild.open = true;
  return [list, more];
}

function scope(cell, shown) {
  if (!hasKeys && "key_label" in cell.where) return "Listing this cell’s prompts would tell their keys.";
  if (!hasKeys) return `${count(shown)} of its prompts are on this page. Replies and keys are left out.`;
  if (shown === cell.responses) return "";
  const sample = `${count(shown)} of its ${count(cell.responses)} responses are on this page`;
  return `${sample}, chosen to vary in outcome and so not in proportion. The run’s folder has them all.`;
}

async function openCell(source) {
  document.getElementById("cell-title").textContent = source.dataset.title;
  body.replaceChildren("Unpacking…");
  dialog.showModal();
  const [files, { prompts, runs }] = await Promise.all([unpack("files"), unpack("examples")]);
  const [number, place] = source.dataset.cell.split(":").map(Number);
  const run = (unpacked.summary ??= JSON.parse(files["summary.json"])).runs[number];
  const cell = run.accuracy[place];
  const examples = runs[number].filter((example) => holds(cell, example));
  const outcomes = Object.entries(cell.outcomes).filter(([, times]) => times);
  const items = `${count(cell.items)} ${cell.items === 1 ? "item" : "items"}`;
  const tally = `${count(cell.correct)} of ${count(cell.responses)} correct, from ${items}`;
  const results = element("div", {}, ...exampleList(examples, prompts, cell.parser));
  body.replaceChildren(
    element("p", {}, element("bdi", {}, run.name), `, ${cell.parser}: ${source.dataset.share}; ${tally}.`),
    element("p", {}, ...outcomes.flatMap(([name, times]) => [badge(name, `${count(times)} ${spaced(name)}`), " "])),
    element("p", { className: "quiet" }, scope(cell, examples.length)),
    results,
  );
  const present = hasKeys ? [...new Set(examples.map((example) => example.verdicts[cell.parser].outcome))] : [];
  if (present.length > 1) {
    const options = [new Option("every outcome", ""), ...present.map((name) => new Option(spaced(name), name))];
    const filter = element("select", { ariaLabel: "Outcome" }, ...options);
    filter.addEventListener("change", () => {
      const kept = examples.filter((example) => ["", example.verdicts[cell.parser].outcome].includes(filter.value));
      results.replaceChildren(...exampleList(kept, prompts, cell.parser));
    });
    results.before(filter);
  }
}

async function download(name) {
  const href = URL.createObjectURL(new Blob([(await unpack("files"))[name]]));
  element("a", { href, download: name }).click();
}

function act(event) {
  const source = event.target.closest("[data-cell], [data-download]");
  if (source?.dataset.download) download(source.dataset.download);
  else if (source) openCell(source).catch((error) => body.replaceChildren(`This browser cannot open it: ${error}`));
}

document.addEventListener("click", act);
document.addEventListener("keydown", (event) => {
  // A point of a curve is no real button, so the browser does not click it for the keyboard.
  if (event.target instanceof SVGElement && ["Enter", " "].includes(event.key)) {
    event.preventDefault();
    act(event);
  }
});
