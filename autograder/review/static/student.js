// Saves each box when it is left, and never lets a failed save go unseen.
import { base, button, put } from "./common.js";

const unsaved = new Set();
let saving = Promise.resolve();

function send(student, change) {
  const { student: id, version } = student.dataset;
  return put(`${base}/student/${encodeURIComponent(id)}`, { version, changes: [change] });
}

function show(student, row) {
  for (const place of student.querySelectorAll("[data-shows]")) {
    place.textContent = row[place.dataset.shows] ?? "–";
  }
  for (const part of student.querySelectorAll("[data-columns]")) {
    part.classList.toggle("open", JSON.parse(part.dataset.columns).some((column) => row.open.includes(column)));
  }
}

function say(control, text, kind) {
  const state = control.closest(".field").querySelector(".state");
  return Object.assign(state, { textContent: text, className: `state ${kind}` });
}

// Another TA was quicker. What was typed stays until this TA has chosen.
function offerChoice(state, control, typed, theirs) {
  const choices = { "Save mine instead": () => save(control, typed), "Take theirs": takeTheirs };
  function takeTheirs() {
    unsaved.delete(control);
    if (control.tagName === "BUTTON") return location.reload();
    control.value = theirs.value;
    control.setAttribute("aria-invalid", false);
    say(control, "", "");
  }
  for (const [textContent, choose] of Object.entries(choices)) {
    const onclick = () => {
      control.dataset.shown = theirs.shown;
      choose();
    };
    state.append(" ", button(textContent, onclick));
  }
}

function save(control, typed) {
  const student = control.closest("[data-student]");
  unsaved.add(control);
  say(control, "Saving…", "");
  saving = saving.then(async () => {
    const { action: kind, name: part, shown, upload } = control.dataset;
    const reason = control.closest(".field").querySelector(".reason")?.value;
    try {
      const answer = await send(student, { kind, part, typed, shown, reason, upload });
      if (control.tagName === "BUTTON" || control.value === typed) unsaved.delete(control);
      control.dataset.shown = answer.shown[0];
      if (answer.row) show(student, answer.row);
      say(control, answer.warning || "Saved", answer.warning ? "refused" : "saved");
      if ("reloads" in control.dataset && !unsaved.size && !answer.warning) {
        if (answer.has_a_page) location.reload();
        else location.href = `${base}/gradebook`;
      }
    } catch (error) {
      if (control.tagName === "BUTTON") unsaved.delete(control);
      const state = say(control, `Not saved. ${error.message}`, "refused");
      if ("shown" in error) offerChoice(state, control, typed, error);
    }
    control.setAttribute("aria-invalid", unsaved.has(control));
  });
}

addEventListener("input", ({ target }) => {
  if (target.dataset.action) unsaved.add(target);
});
// Not `change`: that misses a box which is typed back to its old text, or tried again.
addEventListener("focusout", ({ target, relatedTarget }) => {
  if (relatedTarget?.closest(".state")) return;
  if (target.matches("input, textarea") && unsaved.has(target)) save(target, target.value);
});
// Safari gives a clicked button no focus, so leaving the box would save it again first.
addEventListener("mousedown", (event) => event.target.closest(".state button") && event.preventDefault());
addEventListener("keydown", ({ key, target }) => {
  if (key !== "Enter" || !target.matches("input[data-action]")) return;
  const boxes = [...document.querySelectorAll(".open input[data-action=mark]")];
  target.blur();
  boxes.slice(boxes.indexOf(target) + 1).find((box) => box !== target)?.focus();
});
addEventListener("click", async (event) => {
  const pressed = event.target.closest("button");
  if (pressed?.dataset.action && (!pressed.dataset.confirm || confirm(pressed.dataset.confirm))) {
    const box = "reads" in pressed.dataset && pressed.closest(".field").querySelector(".value");
    if (box && !box.value.trim()) box.focus();
    else save(pressed, box ? box.value : pressed.value);
  }
  if (pressed?.dataset.fills) {
    const box = pressed.closest(".field").querySelector("input");
    save(box, (box.value ||= pressed.dataset.fills));
  }
  const link = event.target.closest("a:not([download], [href^='#'])");
  if (link && unsaved.size) {
    event.preventDefault();
    await saving;
    if (unsaved.size) [...unsaved][0].focus();
    else location.href = link.href;
  }
});
addEventListener("beforeunload", (event) => unsaved.size && event.preventDefault());
