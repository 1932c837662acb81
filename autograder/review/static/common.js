// What every page has: sending a change, and the choices that a browser keeps.
export const { base, xsrf } = document.querySelector("nav").dataset;

export async function put(address, content) {
  let answer;
  try {
    answer = await fetch(address, { method: "PUT", headers: { "X-XSRFToken": xsrf }, body: JSON.stringify(content) });
  } catch {
    throw { message: "The formgrader has stopped. Start it again, and type this in there." };
  }
  if (answer.ok) return answer.json();
  throw answer.status === 409 ? await answer.json() : { message: "The formgrader failed: see its terminal." };
}

export function button(textContent, onclick) {
  return Object.assign(document.createElement("button"), { type: "button", textContent, onclick });
}

function keep(name, value, lasting) {
  document.cookie = `w2vlab_${name}=${encodeURIComponent(value)}; path=/; samesite=strict${lasting ? "; max-age=31536000" : ""}`;
}

addEventListener("input", ({ target }) => {
  const { choice } = target.dataset;
  if (!choice) return;
  keep(choice, target.type === "checkbox" && !target.checked ? "" : target.value, choice === "name");
  if (choice === "name") keep("share", "");
  else location.reload();
});
