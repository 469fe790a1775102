// What the views share. Text enters the page only as text nodes, so it can never become markup.

export const byId = (id) => document.getElementById(id);
export const server = { status: {} };

export function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.filter((child) => child || child === 0));
  return node;
}

export const span = (className, text) => element("span", { className }, text);
export const japanese = (className, text) => element("span", { className, lang: "ja" }, text);
export const hint = (text) => element("p", { className: "hint" }, text);

// The server counts code points; JavaScript's strings count UTF-16 units.
export const slice = (text, start, end) => Array.from(text).slice(start, end).join("");

export const confidenceText = (value) =>
  server.status.margins ? value.toFixed(2) : `${Math.round(100 * value)}%`;

export function bar(value) {
  const fill = element("span");
  fill.style.width = `${100 * Math.min(1, Math.max(0, value))}%`;
  return element("span", { className: "bar" }, fill);
}

export function say(text, isError = false) {
  Object.assign(byId("message"), { textContent: text, hidden: !text, className: isError ? "error" : "" });
}

export async function call(name, body) {
  const post = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(`api/${name}`, body ? post : {}).catch(() => {
    throw new Error("The server does not answer, so nothing was saved. Is kywsd serve still running?");
  });
  const answer = await response.json().catch(() => ({ error: response.statusText }));
  if (!response.ok) throw new Error(answer.error);
  if (byId("message").className === "error") say("");
  return answer;
}

export function showStatus(status) {
  server.status = status;
  const saved = `${status.labels} label${status.labels === 1 ? "" : "s"} saved`;
  const learnt = status.unlearnt ? ` · ${status.unlearnt} not yet learnt` : status.adapted ? " · all learnt" : "";
  Object.assign(byId("status"), { textContent: saved + learnt, title: status.labels_file });
  byId("adapt").disabled = !status.unlearnt;
}

export const save = async (label) => showStatus(await call("label", label));

export function option({ key, tag, gloss, confidence }, isChosen, onclick) {
  const hasConfidence = confidence !== undefined;
  return element(
    "button",
    { className: "option", ariaPressed: String(isChosen), value: tag, onclick },
    key && element("kbd", {}, key),
    element("span", { className: "meaning" }, gloss || (tag === "0" ? "no sense fits" : tag)),
    gloss && span("id", tag),
    hasConfidence && bar(confidence),
    hasConfidence && span("number", confidenceText(confidence)),
  );
}

export function newSenseField(onAnswer) {
  const onkeydown = (event) => {
    const sense = event.target.value.trim();
    if (event.key === "Enter" && !event.isComposing && sense) onAnswer(sense);
    if (event.key === "Escape") event.target.blur();
  };
  const placeholder = "Another sense id, or a name of your own, then Enter";
  return element("input", { className: "new-sense", placeholder, ariaLabel: "Another sense", onkeydown });
}
