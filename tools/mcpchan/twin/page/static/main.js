// Keeps each part of the page in step with the twin.

import { showCalls } from "./calls.js";
import { showClients } from "./clients.js";
import { byId, element } from "./dom.js";
import { playUpTo } from "./sound.js";
import { offerInputs, showLeds, showPose, showScreen } from "./stage.js";
import { showTools } from "./tools.js";
import { json, repeat } from "./twin.js";

let shown = {};
let toolsAreStale = true;

function showStatus(text, live) {
  if (byId("status").textContent !== text) byId("status").textContent = text;
  byId("status").classList.toggle("live", live);
}

async function showState() {
  const state = await json("state");
  if (state.boots !== shown.boots) {
    byId("board").textContent = state.board;
    offerInputs(state.inputs);
    toolsAreStale = true;
    await showClients();
  }
  if (state.violations.length !== shown.violations?.length) {
    const lines = state.violations.map((violation) => `This would harm a real robot: ${violation}`);
    byId("violations").replaceChildren(...lines.map((line) => element("li", {}, line)));
  }
  showStatus("Live", true);
  showPose(state);
  showLeds(state.leds);
  if (state.screen.version !== shown.screen?.version) await showScreen();
  await playUpTo(state.sound);
  shown = state;
}

repeat(40, showState, () => {
  showStatus("The twin has stopped", false);
  shown = {};
});
repeat(300, showCalls);

// A mod may have been pushed. The list is fetched when someone turns to it: each fetch is work for the robot.
addEventListener("focus", () => (toolsAreStale = true));
byId("tools").onpointerenter = () => (toolsAreStale = true);
repeat(200, async () => {
  if (toolsAreStale) await showTools();
  toolsAreStale = false;
}, (error) => (byId("tool-names").dataset.why = error.message));
