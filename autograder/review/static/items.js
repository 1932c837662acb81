// Adds or changes an item. The page is not loaded again, so what has been ticked and typed stays.
import { refresh, say } from "./common.js";

const dialog = document.querySelector("#item-dialog");
const form = dialog.querySelector("form");

addEventListener("click", ({ target }) => {
  const opener = target.closest("[data-item]");
  if (!opener) return;
  form.dataset.change = opener.dataset.item;
  [form.points.value, form.typed.value] = [opener.dataset.points, opener.dataset.text];
  say(form.querySelector(".state"), "");
  dialog.showModal();
  form.points.select();
});
dialog.querySelector("#cancel").addEventListener("click", () => dialog.close());
dialog.addEventListener("close", () => (form.isSent = false));
form.addEventListener("stored", async (event) => {
  event.preventDefault();
  await refresh();
  dispatchEvent(new CustomEvent("itemstored", { detail: form.typed.value.trim().replace(/\s+/g, " ") }));
  dialog.close();
});
