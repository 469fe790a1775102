// Spellings that the context speaks against, and words that the text spells in two ways.

import { byId, call, element, japanese, slice, span } from "./page.js";

const MARGIN = 10;

export async function showSpelling() {
  const text = byId("text").value;
  const { findings, mixtures } = await call("spelling", { text });
  if (text !== byId("text").value) return;
  const rows = [...findings.map((finding) => findingRow(text, finding)), ...mixtures.map(mixtureRow)];
  byId("spelling").replaceChildren(element("h3", {}, "Spelling"), ...rows);
  byId("spelling").hidden = !rows.length;
}

function findingRow(text, { line, column, written, suggestion, probability, clue }) {
  const lines = text.split("\n");
  const [before, after] = [slice(lines[line - 1], 0, column - 1), slice(lines[line - 1], column - 1)];
  const rest = after.slice(written.length);
  const accept = () => {
    if (text !== byId("text").value) return;
    lines[line - 1] = before + suggestion + rest;
    byId("text").value = lines.join("\n");
    byId("text").oninput();
  };
  return element(
    "p",
    { className: "advice" },
    element("span", { lang: "ja" }, slice(before, -MARGIN), element("mark", {}, written), slice(rest, 0, MARGIN)),
    element("button", { lang: "ja", title: "Put this in its place", onclick: accept }, `→ ${suggestion}`),
    span("hint", `${Math.floor(100 * probability)}% · ${clue}`),
  );
}

function mixtureRow({ uses }) {
  const counts = uses.map(({ spelling, occurrences }) => `${spelling} ×${occurrences}`).join("、");
  return element("p", { className: "advice" }, japanese("", counts), span("hint", "one word, spelt in several ways"));
}
