// Plays what the twin's speaker was sent: pieces of PCM, or the tones of a buzzer.

import { byId } from "./dom.js";
import { json } from "./twin.js";

const DELAY_S = 0.2; // pieces come in bursts, and each must be here before its turn
const toggle = byId("sound");
let audio, volume, tone, heard, quietTimer;
let offsetS = -Infinity; // from the twin's clock to the audio clock
let freeAtS = 0;

// Browsers allow sound only after a click or a key.
for (const gesture of ["pointerdown", "keydown"]) {
  addEventListener(gesture, () => {
    if (audio) return;
    audio = new AudioContext();
    volume = new GainNode(audio);
    volume.connect(audio.destination);
  }, { capture: true });
}

toggle.onclick = () => {
  const on = toggle.ariaPressed === "false";
  toggle.ariaPressed = String(on);
  if (volume) volume.gain.value = on ? 1 : 0;
};

export async function playUpTo(newest) {
  if (heard < newest) {
    const pieces = await json(`sound?after=${heard}`);
    if (audio) pieces.forEach(play);
    newest = pieces.at(-1)?.n ?? newest;
    toggle.classList.add("playing");
    clearTimeout(quietTimer);
    quietTimer = setTimeout(() => toggle.classList.remove("playing"), 700);
  }
  heard = newest;
}

function play(piece) {
  const aheadS = piece.ms / 1000 + offsetS - audio.currentTime;
  if (aheadS < 0 || aheadS > 5) offsetS = audio.currentTime + DELAY_S - piece.ms / 1000;
  const startS = piece.ms / 1000 + offsetS;
  if ("pcm" in piece) playSamples(piece, startS);
  else playTone(piece, startS);
}

function playSamples({ pcm, rate }, startS) {
  const samples = new Int16Array(Uint8Array.from(atob(pcm), (byte) => byte.charCodeAt(0)).buffer);
  if (!samples.length) return;
  const buffer = new AudioBuffer({ length: samples.length, sampleRate: rate });
  buffer.copyToChannel(Float32Array.from(samples, (sample) => sample / 32768), 0);
  const source = new AudioBufferSourceNode(audio, { buffer });
  source.connect(volume);
  // Pieces of one sound follow each other without a gap, however unevenly they were written.
  const beginS = freeAtS > audio.currentTime ? freeAtS : startS;
  source.start(beginS);
  freeAtS = beginS + buffer.duration;
}

function playTone({ hz, duty }, startS) {
  tone?.stop(startS);
  tone = hz ? new OscillatorNode(audio, { type: "square", frequency: hz }) : null;
  tone?.connect(new GainNode(audio, { gain: 0.1 * Math.sin(Math.PI * duty) })).connect(volume);
  tone?.start(startS);
  tone?.stop(startS + 5); // in case the twin ends in mid-note
}
