// Saves each box when it is left, and never lets a failed save go unseen.
const { base, xsrf } = document.currentScript.dataset;
const unsaved = new Set();
let saving = Promise.resolve();

async function send(student, change) {
  let answer;
  try {
    answer = await fetch(`${base}/student/${encodeURIComponent(student.dataset.student)}`, {
      method: "PUT",
      headers: { "X-XSRFToken": xsrf },
      body: JSON.stringify({ version: student.dataset.version, changes: [change] }),
    });
  } catch {
    throw { message: "The formgrader has stopped. Start it again, and type this in there." };
  }
  if (answer.ok) return answer.json();
  throw answer.status === 409 ? await answer.json() : { message: "The formgrader failed: see its terminal." };
}

function show(student, row) {
  for (const place of student.querySelectorAll("[data-shows]")) {
    place.textContent = row[place.dataset.shows] ?? "–";
  }
  for (const part of student.querySelectorAll("[data-column]")) {
    part.classList.toggle("open", row.open.includes(part.dataset.column));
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
    state.append(" ", Object.assign(document.createElement("button"), { textContent, onclick }));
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
  if (target.id === "who") document.cookie = `w2vlab_name=${encodeURIComponent(target.value)}; path=/; max-age=31536000; samesite=strict`;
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
  const button = event.target.closest("button");
  if (button?.dataset.action && (!button.dataset.confirm || confirm(button.dataset.confirm))) {
    const box = "reads" in button.dataset && button.closest(".field").querySelector(".value");
    if (box && !box.value.trim()) box.focus();
    else save(button, box ? box.value : button.value);
  }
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
