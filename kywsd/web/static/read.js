// The reading view: the text, word by word.

import { showDetail } from "./detail.js";
import { showExpressions } from "./expressions.js";
import { bar, byId, call, confidenceText, element, japanese, server, span } from "./page.js";
import { showSpelling } from "./spelling.js";

let chosen = null; // A line's number, and an offset in it.
let latest = 0;
let timer;

export async function retag() {
  const request = ++latest;
  const { lines } = await call("tag", { text: byId("text").value, whole: true, labels: true });
  if (request !== latest) return;
  byId("lines").replaceChildren(...lines.map(lineOfWords));
  showExpressions(lines);
  const word = byId("lines").querySelector("[aria-pressed=true]");
  await (word ? word.onclick() : showDetail(null));
  await showSpelling();
}

function lineOfWords(line, number) {
  const words = line.tokens.filter((token) => token.surface.trim()).map((token) => word(line, number, token));
  return element("div", { className: "line" }, ...words);
}

function word(line, number, token) {
  const isGiven = token.source === "given";
  const hasConfidence = !isGiven && (token.sense || token.candidates.length > 1);
  const button = element(
    "button",
    {
      className: `word ${token.sense ? "" : "plain"} ${isGiven ? "given" : token.doubtful ? "doubtful" : ""}`,
      ariaPressed: String(chosen?.number === number && token.start <= chosen.at && chosen.at < token.end),
      title: [token.lemma, token.pos, token.sense, token.gloss].filter(Boolean).join(" · "),
    },
    japanese("reading", /\p{Script=Han}/u.test(token.surface) && token.reading),
    japanese("surface", token.surface),
    japanese("pos", server.status.levels > 1 && token.pos?.split("-")[0]),
    span("gloss", token.gloss || token.sense),
    hasConfidence &&
      element("span", { className: "confidence" }, bar(token.confidence), confidenceText(token.confidence)),
  );
  button.onclick = () => {
    byId("lines").querySelector("[aria-pressed=true]")?.setAttribute("aria-pressed", "false");
    button.ariaPressed = "true";
    chosen = { number, at: token.start };
    return showDetail(line, token, retag);
  };
  return button;
}

byId("text").oninput = () => {
  chosen = null;
  clearTimeout(timer);
  timer = setTimeout(retag, 150);
};
