// Saves each box when it is left, and never lets a failed save go unseen.
import { changeOf, refresh, save, say } from "./common.js";

const unsaved = new Set();
const sending = new Map();
const isBox = (target) => target.matches("input[data-change], textarea");

async function send(box) {
  const typed = box.value;
  const state = box.closest(".field").querySelector(".state");
  const reason = document.querySelector("#regrade")?.value;
  say(state, "Saving…", "");
  const stored = await save([changeOf(box, { typed, reason })], state);
  if (stored) {
    const theirs = (await refresh())?.getElementById(box.id);
    box.dataset.change = stored.length ? JSON.stringify(changeOf(box, { seen: stored[0].seen })) : theirs.dataset.change;
    if (!stored.length) box.value = theirs.value;
    if (!stored.length || box.value === typed) unsaved.delete(box);
  }
  box.setAttribute("aria-invalid", !stored);
}

// One at a time for each box, so that each save names the version that the one before has left.
function saveBox(box) {
  if (box.closest(".field").querySelector(".state button")) return;
  unsaved.add(box);
  sending.set(box, (sending.get(box) ?? Promise.resolve()).then(() => unsaved.has(box) && send(box)));
}

addEventListener("refreshed", ({ detail: fresh }) => {
  for (const part of document.querySelectorAll(".part")) part.className = fresh.getElementById(part.id)?.className ?? "part";
});
addEventListener("input", ({ target }) => isBox(target) && unsaved.add(target));
// Not `change`: that misses a box which is typed back to its old text, or tried again.
addEventListener("focusout", ({ target }) => unsaved.has(target) && saveBox(target));
addEventListener("keydown", ({ key, target }) => {
  if (key !== "Enter" || !target.matches("input[data-change]")) return;
  const boxes = [...document.querySelectorAll(".open input.mark")];
  target.blur();
  boxes.slice(boxes.indexOf(target) + 1).find((box) => box !== target)?.focus();
});
// The page is left only once every box is stored.
async function isAllSaved() {
  await Promise.all(sending.values());
  [...unsaved][0]?.focus();
  return !unsaved.size;
}
addEventListener("click", async (event) => {
  const keep = event.target.closest("[data-fills]");
  if (keep) {
    const box = keep.closest(".field").querySelector("input");
    box.value ||= keep.dataset.fills;
    saveBox(box);
  }
  const link = event.target.closest("a:not([download], [href^='#'])");
  if (link && unsaved.size) {
    event.preventDefault();
    if (await isAllSaved()) location.href = link.href;
  }
});
addEventListener("stored", async (event) => {
  if (!unsaved.size) return;
  event.preventDefault();
  if (await isAllSaved()) location.reload();
  else refresh();
});
addEventListener("beforeunload", (event) => unsaved.size && event.preventDefault());
