// Adds or changes an item. What that does to the marks already given is listed first.
import { base, put } from "./common.js";

const dialog = document.querySelector("#item-dialog");
const form = dialog.querySelector("form");
const { points, text, cancel } = form.elements;
const address = `${base}/question/${encodeURIComponent(document.querySelector("#items").dataset.column)}`;
let item;

function list(message = "", changes = []) {
  item.agreed = changes;
  form.querySelector(".state").textContent = message;
  const lines = changes.map((textContent) => Object.assign(document.createElement("li"), { textContent }));
  form.querySelector("ul").replaceChildren(...lines);
  form.querySelector("button").textContent = changes.length ? `Apply these ${changes.length} changes` : "Save";
}

addEventListener("click", ({ target }) => {
  const opener = target.closest("[data-item]");
  if (!opener) return;
  item = JSON.parse(opener.dataset.item);
  [points.value, text.value] = [item.points, item.text];
  list();
  dialog.showModal();
  points.select();
});
form.addEventListener("input", () => list());
cancel.addEventListener("click", () => dialog.close());
form.addEventListener("submit", async (event) => {
  event.preventDefault();
  if (item.isSent) return;
  item.isSent = true;
  try {
    const { id, warning } = await put(address, { ...item, points: points.value, text: text.value });
    if (warning) alert(warning);
    dispatchEvent(new CustomEvent("itemsaved", { detail: item.id ? "" : id }));
    location.reload();
  } catch (error) {
    item.isSent = false;
    item.shown = error.shown ?? item.shown;
    list(error.shown === undefined ? error.message : `${error.message} Save again to replace that.`, error.changes);
  }
});
