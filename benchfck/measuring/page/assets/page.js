// Saving plots, moving through one with the keyboard, and printing.
const PNG_SCALE = 6;
const unpacked = {};

function unpack(id) {
  return (unpacked[id] ??= (async () => {
    const text = atob(document.getElementById(id).textContent);
    const bytes = new Uint8Array(text.length);
    for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
    return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
  })());
}

function asPng(image) {
  const size = { width: image.naturalWidth * PNG_SCALE, height: image.naturalHeight * PNG_SCALE };
  const canvas = element("canvas", size);
  canvas.getContext("2d").drawImage(image, 0, 0, size.width, size.height);
  return canvas.toDataURL();
}

async function save(button) {
  const name = button.dataset.save, image = button.closest("figure")?.querySelector("img");
  let href;
  if (image) href = name.endsWith(".png") ? asPng(image) : image.src;
  else href = URL.createObjectURL(new Blob([(await unpack("files"))[name]]));
  element("a", { href, download: name }).click();
}

document.addEventListener("click", ({ target }) => target.dataset.save && save(target));

// A figure is one tab stop. The arrow keys move among its marks.
document.addEventListener("keydown", (event) => {
  const mark = event.target, step = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 }[event.key];
  if (!step || event.altKey || !mark.matches(".plot a")) return;
  event.preventDefault();
  const marks = [...mark.parentElement.querySelectorAll("a")];
  const next = marks.at((marks.indexOf(mark) + step) % marks.length);
  [mark.tabIndex, next.tabIndex] = [-1, 0];
  next.focus();
});

// Paper has every section open. A modal dialog would repeat on each sheet, so an open one follows the report.
window.addEventListener("beforeprint", () => {
  const closed = document.querySelectorAll(":is(main, .run[open]) details:not([open])");
  const dialogs = document.querySelectorAll("dialog[open]");
  const arrange = (printing) => {
    for (const details of closed) details.open = printing;
    for (const dialog of dialogs) {
      dialog.close();
      if (printing) dialog.show();
      else dialog.showModal();
    }
  };
  arrange(true);
  window.addEventListener("afterprint", () => arrange(false), { once: true });
});
