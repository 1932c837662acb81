// What every page has: the one way to save, fresh parts of the page, and what a browser keeps.
export const { base, xsrf } = document.querySelector("nav").dataset;
export const changeOf = (control, more) => ({ ...JSON.parse(control.dataset.change), ...more });

async function put(name, content) {
  try {
    const answer = await fetch(`${base}/${name}`, { method: "PUT", headers: { "X-XSRFToken": xsrf }, body: JSON.stringify(content) });
    return answer.ok || answer.status === 409 ? await answer.json() : { message: "The formgrader failed: see its terminal." };
  } catch {
    return { message: "The formgrader has stopped. Start it again, and type this in there." };
  }
}

export function say(place, textContent, kind = "refused") {
  Object.assign(place, { textContent, className: `state ${kind}` });
  if (textContent) place.scrollIntoView({ block: "nearest" });
}

// Resolves with the number of the button that is pressed.
function ask(place, text, lines, ...labels) {
  say(place, text);
  const make = (tag, textContent, more) => Object.assign(document.createElement(tag), { textContent, ...more });
  const list = make("ul", "");
  const hidesNames = document.querySelector("[data-choice=names]:not(:checked)");
  list.append(...lines.map((line) => make("li", hidesNames ? line.replace(/^\S+:/, "One answer:") : line)));
  return new Promise((resolve) => {
    const buttons = labels.map((label, number) => make("button", label, { type: "button", onclick: () => resolve(number) }));
    place.append(list, ...buttons.flatMap((one) => [" ", one]));
    buttons[0].focus();
  });
}

// Each change names the version that this page showed. Where another TA was quicker, this one
// chooses, change by change. Resolves with the changes that were stored, or with nothing.
export async function save(changes, place) {
  for (let agreed = []; ; ) {
    const answer = await put("save", { changes, agreed });
    if ("number" in answer) {
      await refresh();
      const isMine = await ask(place, `Not saved. ${answer.message}`, [], "Keep theirs", "Save mine instead");
      changes = changes.flatMap((one, number) => (number !== answer.number ? [one] : isMine ? [{ ...one, seen: answer.seen }] : []));
    } else if (answer.moves) {
      if (await ask(place, answer.message, answer.moves, `Apply these ${answer.moves.length} changes`, "Do not")) return say(place, "");
      agreed = answer.moves;
    } else if (answer.message) {
      await refresh();
      return say(place, `Not saved. ${answer.message}`);
    } else {
      if (answer.warning) alert(answer.warning);
      say(place, changes.length ? "Saved" : "", "saved");
      return changes.map((one, number) => ({ ...one, seen: answer.seen[number] }));
    }
  }
}

// Only what is marked as live. What a TA types into keeps its text, and the version that it showed.
export async function refresh() {
  const answer = await fetch(location.href).catch(() => null);
  if (!answer?.ok) return;
  const fresh = new DOMParser().parseFromString(await answer.text(), "text/html");
  dispatchEvent(new CustomEvent("refreshing"));
  for (const old of document.querySelectorAll("[data-live]")) {
    if (!old.querySelector(".state:not(:empty, .saved)")) old.replaceWith(fresh.getElementById(old.id) ?? old);
  }
  dispatchEvent(new CustomEvent("refreshed", { detail: fresh }));
  return fresh;
}

// A form saves the fields that it has, and then the page is loaded again.
addEventListener("submit", async (event) => {
  const form = event.target;
  event.preventDefault();
  const control = event.submitter?.dataset.change ? event.submitter : form;
  if (form.isSent || (control.dataset.confirm && !confirm(control.dataset.confirm))) return;
  form.isSent = true;
  const stored = await save([{ ...Object.fromEntries(new FormData(form)), ...changeOf(control) }], form.querySelector(".state"));
  form.isSent = false;
  if (stored && form.dispatchEvent(new CustomEvent("stored", { bubbles: true, cancelable: true }))) {
    const isGone = !(await fetch(location.href)).ok || changeOf(control).kind === "erased";
    location.replace(isGone ? `${base}/gradebook` : location.pathname);
  }
});

function keep(name, value, lasting) {
  document.cookie = `w2vlab_${name}=${encodeURIComponent(value)}; path=/; samesite=strict${lasting ? "; max-age=31536000" : ""}`;
}

addEventListener("input", async ({ target }) => {
  const { choice } = target.dataset;
  if (choice) {
    keep(choice, target.type === "checkbox" && !target.checked ? "" : target.value, choice === "name");
    if (choice === "name") keep("share", "");
    else location.reload();
  } else if (target.matches("textarea")) {
    const text = target.value;
    const { html } = /[$*`\\]/.test(text) ? await put("preview", { text }) : {};
    if (target.value === text) target.closest(".field").querySelector(".preview").innerHTML = html ?? "";
  }
});
// Another name has another share.
document.querySelector("#who").addEventListener("keydown", ({ key }) => key === "Enter" && location.reload());
// A browser that goes back may show the page, or fill its boxes, as they were then.
addEventListener("pageshow", ({ persisted }) => persisted && location.reload());
