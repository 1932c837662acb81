// Saves each box when it is left, and never lets a failed save go unseen.
const { base, xsrf } = document.currentScript.dataset;
const unsaved = new Set();
let saving = Promise.resolve();

async function send(student, control, value) {
  const { action, name } = control.dataset;
  let answer;
  try {
    answer = await fetch(`${base}/student/${encodeURIComponent(student.dataset.student)}`, {
      method: "PUT",
      headers: { "X-XSRFToken": xsrf },
      body: JSON.stringify({ upload: student.dataset.upload, action, name, value }),
    });
  } catch {
    throw new Error("The formgrader has stopped. Start it again, and type this in there.");
  }
  if (answer.ok) return answer.json();
  throw new Error(answer.status === 409 ? await answer.text() : "The formgrader failed: see its terminal.");
}

function show(student, row) {
  for (const place of student.querySelectorAll("[data-shows]")) {
    place.textContent = row[place.dataset.shows] ?? "–";
  }
  for (const part of student.querySelectorAll("[data-column]")) {
    part.classList.toggle("open", row.open.includes(part.dataset.column));
  }
}

function save(control, value) {
  const student = control.closest("[data-student]");
  const state = control.closest(".field").querySelector(".state");
  const say = (text, kind) => Object.assign(state, { textContent: text, className: `state ${kind}` });
  unsaved.add(control);
  say("Saving…", "");
  saving = saving.then(async () => {
    try {
      const row = await send(student, control, value);
      unsaved.delete(control);
      show(student, row);
      say(row.warning || "Saved", row.warning ? "refused" : "saved");
      if ("reloads" in control.dataset && !unsaved.size && !row.warning) location.reload();
    } catch (error) {
      if (control.tagName === "BUTTON") unsaved.delete(control);
      say(`Not saved. ${error.message}`, "refused");
    }
    control.setAttribute("aria-invalid", unsaved.has(control));
  });
}

addEventListener("input", ({ target }) => target.dataset.action && unsaved.add(target));
// Not `change`: that misses a box which is typed back to its old text, or tried again.
addEventListener("focusout", ({ target }) => {
  if (target.matches("input, textarea") && unsaved.has(target)) save(target, target.value);
});
addEventListener("keydown", ({ key, target }) => {
  if (key !== "Enter" || !target.matches("input[data-action]")) return;
  const boxes = [...document.querySelectorAll(".open input[data-action=mark]")];
  target.blur();
  boxes.slice(boxes.indexOf(target) + 1).find((box) => box !== target)?.focus();
});
addEventListener("click", async (event) => {
  const button = event.target.closest("button");
  if (button?.dataset.action) save(button, button.value);
  if (button?.dataset.fills) {
    const box = button.closest(".field").querySelector("input");
    save(box, (box.value ||= button.dataset.fills));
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
