// Dictionary entries that span several words.

import { byId, element, japanese, span } from "./page.js";

export function showExpressions(lines) {
  const found = lines.flatMap((line) => line.expressions);
  const distinct = new Map(found.map((expression) => [expression.senses[0].sense, expression]));
  byId("expressions").replaceChildren(element("h3", {}, "Expressions"), ...[...distinct.values()].map(row));
  byId("expressions").hidden = !found.length;
}

function row({ lemma, reading, senses }) {
  const meanings = senses.map(({ sense, gloss }, n) => `${senses.length > 1 ? `(${n + 1}) ` : ""}${gloss || sense}`);
  return element(
    "p",
    { className: "advice", title: senses.map(({ sense }) => sense).join(" ") },
    japanese("", reading && reading !== lemma ? `${lemma}（${reading}）` : lemma),
    span("hint", meanings.join(" ")),
  );
}
