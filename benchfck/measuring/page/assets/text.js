// Showing a suite's or a model's text. It only ever enters the page as text nodes.
const RTL_LETTER = /[\p{Script=Arabic}\p{Script=Hebrew}\p{Script=Syriac}\p{Script=Thaana}\p{Script=Nko}]/u;
const OVERRIDES = /[\u202a-\u202e\u2066-\u2069]/g;
const LABELLED = /^(\s*\(?\p{L}ـ?[.)]\s+)(.*)$/u;
const MOST_LINES = 24, MOST_CHARACTERS = 2400;

// An override could make a reply read as something that it does not say.
const escaped = (text) => text.replace(OVERRIDES, (mark) => `\\u${mark.charCodeAt(0).toString(16)}`);

function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.map((child) => (typeof child === "string" ? escaped(child) : child)));
  return node;
}

// The browser goes by a line's first letter, which misleads only where a sentence opens with a borrowed word.
function direction(line) {
  const words = line.match(/[\p{L}\p{M}]+/gu) ?? [];
  const rtl = words.filter((word) => RTL_LETTER.test(word)).length, ltr = words.length - rtl;
  if (rtl > 2 * ltr) return "rtl";
  return ltr > 2 * rtl ? "ltr" : "auto";
}

// An option's label stands on the side that its own letter reads from, and its text goes its own way.
function lineView(line) {
  const [, label, option] = line.match(LABELLED) ?? [];
  if (!label) return element("div", { dir: direction(line) }, line, "\n");
  return element("div", { dir: "auto" }, label, element("bdi", { dir: direction(option) }, option), "\n");
}

function textView(text, className = "") {
  const lines = text.split("\n"), isPlain = className === "program" || !RTL_LETTER.test(text);
  const view = element("pre", { className }, ...(isPlain ? [text] : lines.map(lineView)));
  if (lines.length <= MOST_LINES && text.length <= MOST_CHARACTERS) return view;
  // A long text is cut short, and says so.
  const all = lines.length > MOST_LINES ? `${lines.length} lines` : `${text.length} characters`;
  const more = element("button", {}, `Show all ${all}`), box = element("div", { className: "cut" }, view, more);
  more.addEventListener("click", () => (box.className = "", more.remove()));
  return box;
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
