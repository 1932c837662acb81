import { put } from "./common.js";

const form = document.querySelector("#deal");
form.addEventListener("submit", async (event) => {
  event.preventDefault();
  try {
    const { warning } = await put(location.pathname, Object.fromEntries(new FormData(form)));
    if (warning) throw { message: warning };
    location.reload();
  } catch ({ message }) {
    form.querySelector(".state").textContent = message;
  }
});
// Another name has another share.
document.querySelector("#who").addEventListener("keydown", ({ key }) => key === "Enter" && location.reload());
