import { loadQueue } from "./label.js";
import { byId, call, say, showStatus } from "./page.js";
import { retag } from "./read.js";

addEventListener("unhandledrejection", (event) => {
  event.preventDefault();
  say(event.reason.message, true);
});

const refresh = () => (byId("label").hidden ? retag() : loadQueue());

for (const view of ["read", "label"]) {
  byId(`show-${view}`).onclick = (event) => {
    for (const other of ["read", "label"]) {
      byId(other).hidden = other !== view;
      byId(`show-${other}`).ariaPressed = String(other === view);
    }
    event.target.blur();
    say("");
    return refresh();
  };
}

byId("adapt").onclick = async () => {
  byId("adapt").disabled = true;
  say("Adapting…");
  const status = await call("adapt", {}).catch((error) => {
    byId("adapt").disabled = false;
    throw error;
  });
  showStatus(status);
  await refresh();
  say(`Adapted. The new model is in use, and saved as ${status.model_file}.`);
};

call("status").then(showStatus).then(retag);
