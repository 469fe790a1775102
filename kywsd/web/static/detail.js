// The panel for one word: its alternatives, its cuts, and the reasons for both.

import { byId, call, element, hint, japanese, newSenseField, option, save, slice, span } from "./page.js";

const FEATURES_SHOWN = 7;
const CANDIDATES_SHOWN = 5;
let latest = 0;

export async function showDetail(line, token, onChange) {
  const request = ++latest;
  if (!line) return byId("detail").replaceChildren(hint("Choose a word to see why it was tagged so, or to correct it."));
  const place = { text: line.text, start: token.start, end: token.end };
  const { tags, cuts } = await call("explain", { ...place, labels: true });
  if (request !== latest) return;
  const correct = (label) => save(label).then(onChange);
  const sense = tags[1] ?? tags[0];
  const reading = token.reading !== token.lemma && token.reading;
  byId("detail").replaceChildren(
    element("h2", {}, japanese("", token.lemma), japanese("note", reading), japanese("note", token.pos)),
    ...(sense ? senses(sense, (tag) => correct({ ...place, sense: tag })) : []),
    element("h3", {}, "Cuts", span("note", "click a gap to cut or join")),
    cutEditor(line, token, cuts, (gap, cut) => correct({ text: line.text, gap, cut })),
    ...reasons([sense, ...tags.filter((tag) => tag !== sense), ...cuts].filter(Boolean), sense),
  );
}

function senses({ answer, candidates }, choose) {
  const listed = candidates.some(({ tag }) => tag === answer) || answer === "UNK" ? [] : [{ tag: answer }];
  const options = [...listed, ...candidates].map((c) => option(c, c.tag === answer, () => choose(c.tag)));
  const rest = options.slice(CANDIDATES_SHOWN);
  const open = rest.some((button) => button.value === answer);
  return [
    element("h3", {}, "Sense", span("note", "click one to save it as a label")),
    ...options.slice(0, CANDIDATES_SHOWN),
    rest.length ? element("details", { open }, element("summary", {}, `${rest.length} more`), ...rest) : "",
    newSenseField(choose),
  ];
}

function cutEditor(line, token, cuts, choose) {
  const parts = [span("context", slice(line.text, Math.max(0, token.start - 4), token.start))];
  let position = token.start;
  for (const { start, answer: decided, decided_by } of cuts) {
    const answer = decided_by === "stem" ? "join" : decided; // The page shows whole words.
    const title = answer === "cut" ? "Join here" : "Cut here";
    const onclick = () => choose(start, answer !== "cut");
    parts.push(slice(line.text, position, start));
    parts.push(element("button", { className: `gap ${answer}`, title, ariaLabel: title, onclick }));
    position = start;
  }
  parts.push(slice(line.text, position, token.end), span("context", slice(line.text, token.end, token.end + 4)));
  return element("p", { className: "cuts", lang: "ja" }, ...parts);
}

function reasons(explanations, sense) {
  if (!explanations.length) return [];
  const name = ({ level, text, start }, number) =>
    level === null
      ? `the gap ${slice(text, start - 1, start)}|${slice(text, start, start + 1)}`
      : sense && number === 0 ? "the sense" : level === 0 ? "the part of speech" : `level ${level + 1}`;
  const body = element("div", { className: "reasons" }, ...featureRows(explanations[0]));
  const onchange = (event) => body.replaceChildren(...featureRows(explanations[event.target.selectedIndex]));
  const options = explanations.map((explanation, number) => element("option", {}, name(explanation, number)));
  return [element("h3", {}, "Reasons for", element("select", { ariaLabel: "Reasons for", onchange }, ...options)), body];
}

// Each row is what a feature adds to the best candidate's lead over the runner-up.
function featureRows({ candidates: [best, second], features, cause }) {
  const sentence = `${cause[0].toUpperCase()}${cause.slice(1)}.`;
  if (!features.length) return [hint(sentence)];
  const leads = features.map(({ name, weights }) => [name, weights[0] - weights[1]]);
  const rest = leads.splice(FEATURES_SHOWN);
  if (rest.length) leads.push([`${rest.length} more`, rest.reduce((sum, [, lead]) => sum + lead, 0)]);
  const widest = Math.max(...leads.map(([, lead]) => Math.abs(lead)), 1e-9);
  const row = ([name, lead]) => {
    const fill = span(lead < 0 ? "against" : "for");
    fill.style.width = `${(50 * Math.abs(lead)) / widest}%`;
    const number = span("number", `${lead < 0 ? "−" : "+"}${Math.abs(lead).toFixed(2)}`);
    return element("div", { className: "feature" }, japanese("name", name), span("pull", fill), number);
  };
  const lead = (best.score - second.score).toFixed(2);
  return [hint(`${sentence} On score, ${best.tag} leads ${second.tag} by ${lead}:`), ...leads.map(row)];
}
