// The labelling view: the active-learning queue, one question at a time.

import { byId, call, element, hint, newSenseField, option, save, server, slice, span } from "./page.js";

let questions = [];
let current = 0;
let cursor = 0;
let latest = 0;
let actions = Promise.resolve();

export async function loadQueue() {
  const request = ++latest;
  questions = [];
  byId("question").replaceChildren(hint("Looking for the most useful questions…"));
  const queue = await call("queue", server.status.has_pool ? {} : { text: byId("text").value });
  if (request !== latest) return;
  questions = queue.questions;
  show(0);
}

// Keys may come faster than the disk. Each waits its turn, and a failed save drops those behind it.
function inTurn(action) {
  actions = actions.then(action);
  const own = actions;
  own.catch((error) => {
    if (actions !== own) return;
    actions = Promise.resolve();
    throw error;
  });
}

function optionsOf(question) {
  if ("gap" in question) {
    return [{ key: "1", tag: "Cut here", value: true }, { key: "2", tag: "Do not cut", value: false }];
  }
  const senses = question.candidates.filter(({ sense }) => sense !== "0");
  const none = question.candidates.find(({ sense }) => sense === "0");
  return [
    ...senses.map((c, n) => ({ ...c, key: n < 9 ? String(n + 1) : "·", tag: c.sense, value: c.sense })),
    { key: "0", tag: "0", value: "0", confidence: none?.confidence },
  ];
}

async function answer(value) {
  const question = questions[current];
  if (!question || value === undefined) return;
  const { text, start, end, gap } = question;
  await save("gap" in question ? { text, gap, cut: value } : { text, start, end, sense: value });
  question.answer = value;
  if (question === questions[current]) show(current + 1);
}

function show(number) {
  current = Math.max(0, Math.min(number, questions.length));
  const question = questions[current];
  if (!question) return byId("question").replaceChildren(hint(endOfQueue()));
  const { text, gap, start = gap, end = gap } = question;
  const options = optionsOf(question);
  const sentence = [slice(text, 0, start), element("mark", {}, slice(text, start, end) || "|"), slice(text, end)];
  const saved = "answer" in question ? ` · saved: ${question.answer}` : "";
  byId("question").replaceChildren(
    element("progress", { value: current, max: questions.length }),
    element(
      "h3",
      {},
      "gap" in question ? "Does a word end at the bar?" : `Which sense of ${question.lemma}?`,
      span("note", `${current + 1} of ${questions.length}${saved}`),
    ),
    element("p", { className: "sentence", lang: "ja" }, ...sentence),
    ...options.map((choice) => option(choice, false, () => inTurn(() => answer(choice.value)))),
    "gap" in question ? "" : newSenseField((sense) => inTurn(() => answer(sense))),
  );
  moveCursor(Math.max(0, options.findIndex(({ value }) => value === question.answer)));
}

function endOfQueue() {
  if (questions.length) return "That was the last question. Adapt, and the model will choose new ones.";
  if (server.status.has_pool || byId("text").value.trim()) return "Nothing doubtful is left to label in this text.";
  return "Paste some text under Read, or start kywsd serve with -pool FILE.";
}

function moveCursor(number) {
  const buttons = byId("question").querySelectorAll(".option");
  cursor = Math.max(0, Math.min(number, buttons.length - 1));
  buttons.forEach((button, n) => (button.ariaPressed = String(n === cursor)));
  buttons[cursor]?.scrollIntoView({ block: "nearest" });
}

const options = () => (questions[current] ? optionsOf(questions[current]) : []);
const KEYS = {
  ArrowRight: () => show(current + 1),
  ArrowLeft: () => show(current - 1),
  ArrowDown: () => moveCursor(cursor + 1),
  ArrowUp: () => moveCursor(cursor - 1),
  Enter: () => answer(options()[cursor]?.value),
  n: () => byId("question").querySelector("input")?.focus(),
};
for (const digit of "0123456789") KEYS[digit] = () => answer(options().find(({ key }) => key === digit)?.value);

addEventListener("keydown", (event) => {
  const { key, target } = event;
  const isForControl = target.matches("input") || (key === "Enter" && target.matches("button"));
  if (byId("label").hidden || isForControl || event.ctrlKey || event.metaKey || event.altKey) return;
  if (!Object.hasOwn(KEYS, key)) return;
  event.preventDefault();
  // A key that is held down must not answer questions that nobody has read.
  if (questions.length && (!event.repeat || key.startsWith("Arrow"))) inTurn(KEYS[key]);
});
