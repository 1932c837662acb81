// Marks one answer from the keyboard. The page moves on only once the mark is stored.
import { changeOf, save, say } from "./common.js";
import "./items.js";

const find = (id) => document.getElementById(id);
const page = document.querySelector("main").dataset;
const [adjustment, comment, pass, twins, said] = ["adjustment", "comment", "pass", "twins", "said"].map(find);
const boxes = () => [...document.querySelectorAll("#items input")];
const ticked = () => boxes().filter((box) => box.checked).map((box) => box.value);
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
  if (!isBusy) say(said, "");
  addUp();
}

function addUp() {
  const typed = Number(adjustment.value.normalize("NFKC").replace(",", ".").replace("−", "-"));
  const sum = boxes().reduce((all, box) => all + (box.checked ? Number(box.dataset.points) : 0), typed);
  const total = Math.round(100 * Math.min(Math.max(sum, 0), page.most)) / 100;
  find("total").value = Number.isNaN(sum) ? "?" : isTouched || "given" in page ? total : "–";
}

function goOn() {
  isTouched = false;
  isBusy = true;
  location.href = page.next;
}

// All that the TA has entered goes together. With no `mark`, the stored one stays.
async function send(mark) {
  if (isBusy) return;
  const texts = [[adjustment, mark], [comment, comment.value !== comment.defaultValue && {}]];
  const changes = texts.filter(([, more]) => more).map(([box, more]) => changeOf(box, { typed: box.value, ...more }));
  if (pass.value.trim() || (mark && "endsPass" in page)) changes.push(changeOf(pass, { typed: pass.value }));
  for (const [ofMark, ofComment] of twins?.checked && mark ? JSON.parse(twins.value) : []) {
    changes.push({ ...changes[0], ...ofMark }, { ...ofComment, typed: comment.value });
  }
  isBusy = true;
  if (await save(changes, said)) goOn();
  else isBusy = false;
}

function saveAndGoOn() {
  const isSettled = "settled" in page;
  const points = find("total").value.replace("?", "");
  if (isTouched || ("marked" in page && (twins?.checked || !isSettled))) send({ ticked: ticked(), points });
  else if (isSettled || pass.value.trim()) send();
  // An Enter too many must not give the next student 0.
  else say(said, "Choose its items first, or Z for no points.");
}

function tickWhere(wanted) {
  for (const box of boxes()) box.checked = wanted(box);
  touch();
}

const actions = {
  save: saveAndGoOn,
  all: () => tickWhere((box) => "expected" in box.dataset),
  none: () => {
    [adjustment.value, isAdjusted] = ["", true];
    tickWhere(() => false);
  },
  keep: () => send({ typed: find("keep").value }),
  skip: () => (location.href = page.next),
  back: () => history.back(),
};
for (const [id, action] of Object.entries(actions)) find(id)?.addEventListener("click", action);
addEventListener("input", ({ target }) => {
  isAdjusted ||= target === adjustment;
  if (target === adjustment || target.closest("#items")) touch();
});

// The ticks are this TA's, whatever another has saved meanwhile. An item that they add is ticked.
let draft = [];
let known = [];
addEventListener("refreshing", () => ([draft, known] = [ticked(), boxes().map((box) => box.value)]));
addEventListener("refreshed", () => {
  for (const box of boxes()) box.checked = draft.includes(box.value);
  addUp();
});
addEventListener("itemstored", ({ detail: text }) => {
  const added = boxes().find((box) => !known.includes(box.value) && box.dataset.text === text);
  if (added) tickWhere((box) => box.checked || box === added);
});

addEventListener("keydown", (event) => {
  const { target } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing || target.closest("dialog")) return;
  const isTyping = target.matches("textarea, input:not([type=checkbox])");
  if (event.key === "Escape") return target.blur();
  if (event.key === "Enter") {
    const hasOwnUse = target.matches("a, summary, #who, button:not(#all, #none, [data-key=i])");
    if (event.shiftKey || hasOwnUse) return;
    event.preventDefault();
    if (!event.repeat) saveAndGoOn();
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
addUp();

// The question stays open from one answer to the next, once the TA has opened it.
const question = find("question");
if (question) {
  question.open ||= Boolean(sessionStorage.getItem("question"));
  question.querySelector("summary").onclick = () => sessionStorage.setItem("question", question.open ? "" : "open");
}
addEventListener("beforeunload", (event) => {
  const hasWork = isTouched || comment.value !== comment.defaultValue || pass.value;
  if (hasWork && !isBusy) event.preventDefault();
});
