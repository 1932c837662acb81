// Marks one answer from the keyboard. The page moves on only once the mark is stored.
import { button, put } from "./common.js";
import "./items.js";

const find = (id) => document.getElementById(id);
const page = document.querySelector("main").dataset;
const [adjustment, comment, pass, twins, said] = ["adjustment", "comment", "pass", "twins", "said"].map(find);
const boxes = [...document.querySelectorAll("#items input")];
const ticked = () => boxes.filter((box) => box.checked).map((box) => box.value);
let isTouched = false;
let isBusy = false;

// Partial credit, or a typed mark, gives way to the item that is ticked in its place.
const standsFor = JSON.parse(adjustment.dataset.standsFor);
const atFirst = adjustment.value;
let isAdjusted = false;

function touch() {
  isTouched = true;
  if (!isAdjusted && Number(atFirst) > 0) {
    const rest = ticked().reduce((left, id) => left - (standsFor[id] ?? 0), Number(atFirst));
    adjustment.value = rest > 0.015 ? Math.round(100 * rest) / 100 : "";
  }
  say("");
  addUp();
}

function addUp() {
  const typed = Number(adjustment.value.normalize("NFKC").replace(",", ".").replace("−", "-"));
  const sum = boxes.reduce((all, box) => all + (box.checked ? Number(box.dataset.points) : 0), typed);
  find("total").value = Number.isNaN(sum) ? "?" : Math.round(100 * Math.min(Math.max(sum, 0), page.most)) / 100;
}

function say(text, ...buttons) {
  said.className = "state refused";
  said.replaceChildren(text, ...buttons.flatMap((one) => [" ", one]));
  if (text) said.scrollIntoView({ block: "nearest" });
}

function change(box, more) {
  const { action: kind, name: part, shown } = box.dataset;
  return { kind, part, shown, typed: box.value, ...more };
}

function goOn() {
  isTouched = false;
  isBusy = true;
  location.href = page.next;
}

// `changes` is asked again at a second try, when it names what the other TA has saved.
async function send(changes, same = []) {
  if (isBusy) return;
  isBusy = true;
  try {
    const { warning } = await put(location.pathname, { version: page.version, changes: changes(), twins: same });
    if (warning) alert(warning);
    goOn();
  } catch (error) {
    isBusy = false;
    const mine = button("Save mine instead", () => {
      document.querySelector(`[data-action=${error.kind}]`).dataset.shown = error.shown;
      send(changes, same);
    });
    const choices = "shown" in error ? [button("Leave theirs, and next", goOn), mine] : [];
    say(`Not saved. ${error.message}`, ...choices);
    choices[0]?.focus();
  }
}

// All that the TA has entered goes together. With no `mark`, the stored one stays.
function save(mark) {
  const isCommented = comment.value !== comment.defaultValue || twins?.checked;
  const others = [isCommented && comment, pass.value.trim() && pass].filter(Boolean);
  const changes = () => [...(mark ? [change(adjustment, mark)] : []), ...others.map((box) => change(box))];
  if (changes().length) send(changes, twins?.checked ? twins.value.split(" ") : []);
  else goOn();
}

function saveAndGoOn() {
  const isSettled = "settled" in page;
  const isMarked = Boolean(adjustment.dataset.shown);
  if (isTouched || (isMarked && (twins?.checked || !isSettled))) save({ ticked: ticked() });
  else if (isSettled || pass.value.trim()) save();
  // An Enter too many must not give the next student 0.
  else say("Choose its items first, or Z for no points.");
}

function tickWhere(wanted) {
  for (const box of boxes) box.checked = wanted(box);
  touch();
}

const actions = {
  save: saveAndGoOn,
  all: () => tickWhere((box) => "expected" in box.dataset),
  none: () => {
    [adjustment.value, isAdjusted] = ["", true];
    tickWhere(() => false);
  },
  keep: () => save({ typed: find("keep").value }),
  skip: () => (location.href = page.next),
  back: () => history.back(),
};
for (const [id, action] of Object.entries(actions)) find(id)?.addEventListener("click", action);
adjustment.addEventListener("input", () => (isAdjusted = true));
for (const box of [...boxes, adjustment]) box.addEventListener("input", touch);

addEventListener("keydown", (event) => {
  const { target } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing || target.closest("dialog")) return;
  const isTyping = target.matches("textarea, input:not([type=checkbox])");
  if (event.key === "Escape") return target.blur();
  if (event.key === "Enter") {
    const hasOwnUse = target.matches("a, summary, #who, button:not(#all, #none, [data-key=i])");
    if (event.shiftKey || hasOwnUse) return;
    event.preventDefault();
    if (event.repeat) return;
    saveAndGoOn();
    return;
  }
  // By the key's place for digits, and wherever an input method or another script gives no Latin letter.
  const byPlace = event.code.match(/^(?:Digit|Numpad|Key)(.)$/)?.[1] ?? "";
  const key = (/^[a-z]$/i.test(event.key) ? event.key : byPlace).toLowerCase();
  const control = key && document.querySelector(`[data-key="${key}"]`);
  if (!control || isTyping || isBusy || event.repeat) return;
  event.preventDefault();
  if (control.matches("button, summary, [type=checkbox]")) control.click();
  else control.focus();
  if (control === adjustment) control.select();
});

// A new or changed item reloads the page. What was ticked and typed comes through that.
const draftKey = `draft ${location.pathname}`;
let isReloading = false;
addEventListener("itemsaved", ({ detail: added }) => {
  const draft = { ticked: [...ticked(), added], adjustment: adjustment.value, comment: comment.value };
  sessionStorage.setItem(draftKey, JSON.stringify({ ...draft, isAdjusted, isTouched: isTouched || Boolean(added) }));
  isReloading = true;
});
const draft = JSON.parse(sessionStorage.getItem(draftKey));
sessionStorage.removeItem(draftKey);
if (draft) {
  [adjustment.value, comment.value, isTouched, isAdjusted] = [draft.adjustment, draft.comment, draft.isTouched, draft.isAdjusted];
  for (const box of boxes) box.checked = draft.ticked.includes(box.value);
}
addUp();

// The question stays open from one answer to the next, once the TA has opened it.
const question = find("question");
if (question) {
  question.open ||= Boolean(sessionStorage.getItem("question"));
  question.querySelector("summary").onclick = () => sessionStorage.setItem("question", question.open ? "" : "open");
}
addEventListener("beforeunload", (event) => {
  const hasWork = isTouched || comment.value !== comment.defaultValue || pass.value;
  if (hasWork && !isBusy && !isReloading) event.preventDefault();
});
addEventListener("pageshow", ({ persisted }) => persisted && location.reload());
