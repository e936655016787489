// The dialog that shows the replies behind a cell. Its address is #cell-RUN-CELL, so Back closes it.
const BATCH = 50;
const dialog = document.querySelector("dialog");
const body = document.getElementById("cell-body");
const hasKeys = document.getElementById("examples").dataset.keys === "true";

const count = (number) => number.toLocaleString("en-US");
const spaced = (name) => name.replaceAll("_", " ");
const badge = (outcome, text = spaced(outcome)) => element("span", { className: `badge ${outcome}` }, text);
const heading = (text) => element("h4", {}, text);
const folded = (title, ...children) => element("details", {}, element("summary", {}, title), ...children);

function holds(cell, example) {
  const sameKind = "twin" in cell.where === "twin" in example.where;
  return sameKind && Object.entries(cell.where).every(([factor, value]) => example.where[factor] === value);
}

function questionText({ context, question, options, labels }) {
  return [context, question, ...options.map((option, place) => `${labels[place]}. ${option}`)].filter(Boolean).join("\n");
}

function editView({ before, old, new: changed, after }) {
  const passage = (name, tag, text) => [heading(name), element("pre", { className: "program" }, before, element(tag, {}, text), after)];
  return [...passage("The edit replaces", "del", old), ...passage("With", "ins", changed)];
}

function programView(example, { texts, questions }) {
  const { edit, ...asked } = example.asked;
  const shown = (value) => (typeof value === "string" ? value : JSON.stringify(value).replaceAll(/,(?=\d)/g, ", "));
  const given = Object.entries(asked).flatMap(([name, value]) => [` ${spaced(name)} `, element("code", {}, shown(value)), ";"]);
  return [
    heading("Question"),
    element("p", {}, questions[example.where.family], ...(given.length ? [" Given:", ...given.slice(0, -1)] : [])),
    heading("Program"),
    textView(texts[example.program], "program"),
    ...(edit ? editView(edit) : []),
  ];
}

function optionView({ options, labels }, label) {
  return textView(`${label}. ${options[labels.indexOf(label)]}`, "prose");
}

// A conversation has a role for each part of its prompt.
function promptView({ prompt, roles }, texts, style) {
  const turns = [];
  prompt.forEach((part, place) => {
    if (!place || roles?.[place] !== roles?.[place - 1]) turns.push({ role: roles?.[place], text: "" });
    turns.at(-1).text += texts[part];
  });
  const name = (role, place) => (role === "assistant" && place === turns.length - 1 ? "assistant, which the reply continues" : role);
  return turns.flatMap(({ role, text }, place) => [...(role ? [element("h5", {}, name(role, place))] : []), textView(text, style)]);
}

function verdictView(example, parser, { mistakes }) {
  const verdict = example.verdicts[parser];
  const notes = [verdict.why, verdict.mistake && `Kind of mistake: ${mistakes[verdict.mistake]}.`];
  if (verdict.wrong_fields) notes.push(`Wrong in ${verdict.wrong_fields.join(", ")}.`);
  if (verdict.slip_between) notes.push(`It slipped between work ${verdict.slip_between.map(count).join(" and ")}.`);
  if (verdict.counterexample) {
    const { input, got, expected } = verdict.counterexample;
    notes.push(`On input ${input.join(", ")} it gives ${got ?? "no value"}, not ${expected}.`);
  }
  const line = element("p", { className: "verdict" }, badge(verdict.outcome), " ", ...sentence(notes.filter(Boolean).join(" ")));
  if (example.asked.options) {
    const chosen = verdict.outcome === "wrong" ? [heading("Chosen"), optionView(example.asked, verdict.answer)] : [];
    return [line, ...chosen, heading("Key"), optionView(example.asked, example.key)];
  }
  // Two expressions can differ in every character and still be equal, so a counterexample says more.
  if (verdict.outcome === "wrong" && !verdict.counterexample) return [line, aligned(verdict.answer, example.key)];
  return [line, heading("Key"), textView(example.key)];
}

function exampleView(example, data, parser) {
  const summary = element("summary", {}, element("code", {}, example.task_id));
  if (example.repeat) summary.append(` repeat ${example.repeat}`);
  if (hasKeys) summary.append(" ", badge(example.verdicts[parser].outcome));
  const view = element("details", { className: "example" }, summary);
  const fill = () => {
    const isProgram = "program" in example;
    const style = isProgram ? "" : "prose";
    if (isProgram) view.append(...programView(example, data));
    else view.append(heading("Question"), textView(questionText(example.asked), style));
    if (hasKeys) view.append(...verdictView(example, parser, data));
    for (const [name, text] of Object.entries({ "The whole reply": example.response, Refusal: example.refusal })) {
      if (text !== undefined) view.append(heading(name), textView(text, style));
    }
    if (example.finish_reason) view.append(element("p", { className: "quiet" }, `Finish reason: ${example.finish_reason}`));
    if (example.reasoning) view.append(folded("Reasoning", textView(example.reasoning, style)));
    view.append(folded(example.roles ? "The whole conversation" : "The whole prompt", ...promptView(example, data.texts, style)));
  };
  view.addEventListener("toggle", fill, { once: true });
  return view;
}

function exampleList(examples, data, parser) {
  const list = element("div", { id: "examples-shown" });
  const more = element("button", {}, "Show more");
  const extend = () => {
    const next = examples.slice(list.children.length, list.children.length + BATCH).map((example) => exampleView(example, data, parser));
    list.append(...next);
    more.hidden = list.children.length === examples.length;
    return next[0];
  };
  more.addEventListener("click", () => extend().firstChild.focus());
  extend()?.setAttribute("open", "");
  return examples.length ? [list, more] : [element("p", {}, "None of these is on this page.")];
}

function scope(cell, shown) {
  if (!hasKeys) return `${count(shown)} of its prompts are on this page. Replies and keys are left out.`;
  if (shown === cell.responses) return "";
  const sample = `${count(shown)} of its ${count(cell.responses)} responses are on this page`;
  return `${sample}, chosen to vary in outcome and so not in proportion. The run’s folder has them all.`;
}

async function openCell(number, place, only = "") {
  body.replaceChildren("Unpacking…");
  if (!dialog.open) dialog.showModal();
  const data = await unpack("examples");
  const run = data.runs[number], cell = run.cells[place];
  const examples = run.examples.filter((example) => holds(cell, example));
  const tags = ({ verdicts }) => (hasKeys ? [verdicts[cell.parser].outcome, verdicts[cell.parser].mistake] : []).filter(Boolean);
  const results = element("div", {});
  const show = (wanted) => {
    const kept = examples.filter((example) => !wanted || tags(example).includes(wanted));
    results.replaceChildren(...exampleList(kept, data, cell.parser));
  };
  document.getElementById("cell-title").textContent = cell.title;
  body.replaceChildren(
    element("p", {}, element("bdi", {}, run.name), `, ${cell.tally}`),
    element("p", {}, ...Object.entries(cell.outcomes).flatMap(([name, times]) => [badge(name, `${count(times)} ${spaced(name)}`), " "])),
    element("p", { className: "quiet" }, scope(cell, examples.length)),
    results,
  );
  show(hasKeys ? only : "");
  const present = [...new Set([...examples.flatMap(tags), only].filter(Boolean))];
  if (hasKeys && present.length > 1) {
    const options = [new Option("every reply", ""), ...present.map((name) => new Option(spaced(name), name))];
    const filter = element("select", { ariaLabel: "Show" }, ...options);
    filter.value = only;
    filter.addEventListener("change", () => show(filter.value));
    results.before(filter);
  }
}

const addressed = () => location.hash.match(/^#cell-(\d+)-(\d+)(?:-(.+))?$/)?.slice(1);

function follow() {
  if (addressed()) openCell(...addressed()).catch((error) => body.replaceChildren(`This cell cannot be opened: ${error}`));
  else dialog.close();
}

document.addEventListener("click", (event) => {
  const link = event.target.closest('a[href^="#cell-"]');
  if (!link || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  history.pushState("cell", "", link.hash);
  follow();
});
dialog.addEventListener("close", () => {
  if (dialog.open || !addressed()) return;
  // A page that was opened at a cell has nowhere to go back to.
  if (history.state === "cell") history.back();
  else history.replaceState(null, "", "#");
});
window.addEventListener("popstate", follow);
follow();
