// The dialogs: a run's own figures at #run-ID, and replies at #replies-ID-ONLY. So Back closes them.
const BATCH = 50;
const dialog = document.getElementById("replies");
const body = document.getElementById("replies-body");
const hasKeys = document.getElementById("examples").dataset.keys === "true";

const count = (number) => number.toLocaleString("en-US");
const spaced = (name) => name.replaceAll("_", " ");
const badge = (seen) => element("span", { className: seen === "right" ? "badge right" : "badge" }, seen);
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
  const views = turns.map(({ role, text }, place) => [...(role ? [element("h5", {}, name(role, place))] : []), textView(text, style)]);
  // The task is the last turn of the user. Those before it are a system message and worked examples.
  const task = Math.max(0, turns.findLastIndex(({ role }) => role === "user"));
  const earlier = task ? [folded(`The turns before it: ${task}`, ...views.slice(0, task).flat())] : [];
  return [...views.slice(task).flat(), ...earlier];
}

function verdictView(example, parser) {
  const { notes, answer } = example.verdicts[parser];
  const said = notes ? [element("p", { className: "verdict" }, ...sentence(notes))] : [];
  if (example.asked.options) {
    const chosen = answer ? [heading("Chosen"), optionView(example.asked, answer)] : [];
    return [...said, ...chosen, heading("Key"), optionView(example.asked, example.key)];
  }
  return answer ? [...said, aligned(answer, example.key)] : [...said, heading("Key"), textView(example.key)];
}

function exampleView(example, data, parser) {
  const summary = element("summary", {}, element("code", {}, example.task_id));
  if (example.repeat) summary.append(` repeat ${example.repeat}`);
  if (hasKeys) summary.append(" ", badge(example.verdicts[parser].seen));
  const view = element("details", { className: "example" }, summary);
  const fill = () => {
    const isProgram = "program" in example;
    const style = isProgram ? "" : "prose";
    if (isProgram) view.append(...programView(example, data));
    else view.append(heading("Question"), textView(questionText(example.asked), style));
    if (hasKeys) view.append(...verdictView(example, parser));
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
  const sample = `${count(shown)} of its ${count(cell.responses)} replies are on this page`;
  return `${sample}, chosen to vary in outcome and so not in proportion. The run’s folder has them all.`;
}

function showMissing() {
  document.getElementById("replies-title").textContent = "Not in this report";
  body.replaceChildren("This link is to a run or to replies that this report does not have. It may be from an earlier one.");
}

async function openReplies(id, only) {
  body.replaceChildren("Unpacking…");
  const data = await unpack("examples"), parser = document.querySelector("[name=parser]:checked").value;
  const cell = data.cells[parser + id];
  if (!cell) return showMissing();
  const examples = data.examples[cell.run].filter((example) => holds(cell, example));
  const seen = ({ verdicts }) => verdicts?.[parser].seen;
  const results = element("div", {});
  const show = (wanted) => {
    const kept = examples.filter((example) => !wanted || seen(example) === wanted);
    results.replaceChildren(...exampleList(kept, data, parser));
  };
  document.getElementById("replies-title").textContent = cell.title;
  body.replaceChildren(element("p", {}, cell.tally, " ", scope(cell, examples.length)), results);
  show(hasKeys ? only : "");
  const present = [...new Set([...examples.map(seen), only].filter(Boolean))];
  if (hasKeys && present.length > 1) {
    const filter = element("select", { ariaLabel: "Show" }, new Option("every reply", ""), ...present.map((name) => new Option(name)));
    filter.value = only;
    filter.addEventListener("change", () => show(filter.value));
    results.before(filter);
  }
}

// The dialog that the address names. A stale address gets that of the replies, which says so.
function addressed() {
  if (!/^#(run|replies|cell)-/.test(location.hash)) return null;
  return document.getElementById(location.hash.slice(1))?.closest("dialog.run") ?? dialog;
}

function follow() {
  const wanted = addressed(), [, id, only] = location.hash.match(/^#replies-(\w+)-(\w*)$/) ?? [];
  // A run's figures stay open beneath its replies.
  for (const open of document.querySelectorAll("dialog[open]")) if (open !== wanted && wanted !== dialog) open.close();
  if (wanted && !wanted.open) wanted.showModal();
  if (id) openReplies(id, spaced(only));
  else if (wanted === dialog) showMissing();
}

document.addEventListener("click", (event) => {
  const link = event.target.closest('a[href^="#"]');
  if (!link || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  history.pushState("opened", "", link.hash);
  follow();
});
for (const each of document.querySelectorAll("dialog")) {
  each.addEventListener("close", () => {
    if (each.open || each !== addressed()) return;
    // A page that was opened at a dialog has nowhere to go back to.
    if (history.state === "opened") history.back();
    else history.replaceState(null, "", "#");
  });
}
window.addEventListener("popstate", follow);
follow();
