// Showing a suite's or a model's text. It only ever enters the page as text nodes.
const RTL = "\\p{Script_Extensions=Arabic}\\p{Script=Hebrew}\\p{Script=Syriac}\\p{Script=Thaana}\\p{Script=Nko}";
const RTL_WORDS = new RegExp(`(?:(?=[\\p{L}\\p{M}])[${RTL}])+|؟`, "gu");
const LTR_LETTER = `(?![${RTL}])\\p{L}`;
const LTR_WORDS = new RegExp(`(?:${LTR_LETTER})+`, "gu");
// A stretch with no right-to-left letter or punctuation, such as ` C++ ` or ` f(x) = 2. `.
const STRETCH = new RegExp(`((?:(?![${RTL}]).)+)`, "u");
const LABELLED = /^(\s*\(?[\p{L}\d]ـ?)([.)]\s+)(.*)$/u;

function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

const matches = (text, pattern) => text.match(pattern)?.length ?? 0;

// Arabic borrows Latin terms far more often than the reverse, so an Arabic word counts double.
function mainDirection(text) {
  const rtl = matches(text, RTL_WORDS);
  return rtl && 2 * rtl >= matches(text, LTR_WORDS) ? "rtl" : "ltr";
}

// A short line, such as the option `A. C++`, goes with the text around it. A sentence goes its own way.
function lineDirection(line, around) {
  const rtl = matches(line, RTL_WORDS), ltr = matches(line, LTR_WORDS);
  if (around === "rtl") return rtl || ltr <= 3 || LABELLED.test(line) ? "rtl" : "ltr";
  return rtl > ltr && !LABELLED.test(line) ? "rtl" : "ltr";
}

// Splits ` (C++), ` into what belongs to the sentence around it, the term, and the rest.
function term(stretch) {
  let [, before, core, after] = stretch.match(/^((?:[\s,:;!?"'«»)\]]|[.-](?![\p{L}\d]))*)(.*[^\s.,:;!?"'«»([]|)(.*)$/su);
  const unclosed = () => matches(core, /[([]/g) - matches(core, /[)\]]/g);
  if (unclosed() > 0 && /^[([]/.test(core)) [before, core] = [before + core[0], core.slice(1)];
  if (unclosed() < 0 && /[)\]]$/.test(core)) [core, after] = [core.slice(0, -1), core.at(-1) + after];
  return /[\p{L}\d]/u.test(core) ? [before, element("bdi", { dir: "ltr" }, core), after] : [stretch];
}

// In a right-to-left line, each Latin term keeps its own order, so that `C++` does not show as `++C`.
function isolated(line) {
  return line.split(STRETCH).flatMap((part, place) => (place % 2 ? term(part) : [part]));
}

function lineView(line, direction) {
  const labelled = line.match(LABELLED);
  if (!labelled) return element("div", { dir: direction }, ...(direction === "rtl" ? isolated(line) : [line]), "\n");
  const [, label, gap, rest] = labelled, dir = mainDirection(rest);
  const option = element("bdi", { dir }, ...(dir === "rtl" ? isolated(rest) : [rest]));
  return element("div", { dir: direction }, element("bdi", {}, label), gap, option, "\n");
}

function textView(text, className = "", around = mainDirection(text)) {
  if (around === "ltr" && !matches(text, RTL_WORDS)) return element("pre", { className }, text);
  return element("pre", { className }, ...text.split("\n").map((line) => lineView(line, lineDirection(line, around))));
}

// Text in which `backticks` mark code.
function sentence(text) {
  return text.split("`").map((part, place) => (place % 2 ? element("code", {}, element("bdi", {}, part)) : part));
}

// The reply over the key, in columns of equal width, from a little before their first difference.
function aligned(reply, key) {
  const [ours, theirs] = [reply, key].map((text) => text.match(/[\p{L}\p{N}-]+|./gsu) ?? []);
  let first = 0;
  while (first < ours.length && ours[first] === theirs[first]) first++;
  const row = (name, tokens) => [
    element("span", { className: "quiet" }, name),
    element("code", { className: "same" }, element("bdi", {}, tokens.slice(0, first).join("").replace(/ $/, "\u00a0"))),
    element("code", { className: "rest" }, element("mark", {}, tokens[first] ?? " "), tokens.slice(first + 1).join("")),
  ];
  return element("div", { className: "aligned" }, ...row("Reply", ours), ...row("Key", theirs));
}
