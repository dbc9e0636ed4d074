// Requests to the twin, which served this page.

export async function request(path, body) {
  const post = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(path, body === undefined ? { cache: "no-store" } : post);
  if (!response.ok) throw new Error(await response.text());
  return response;
}

export const json = async (path, body) => (await request(path, body)).json();

/** Runs `step` again and again, never twice at once, and slowly while the page is hidden. */
export async function repeat(pauseMs, step, onFailure = () => {}) {
  for (;;) {
    let waitMs = pauseMs;
    try {
      await step();
    } catch (error) {
      onFailure(error);
      waitMs = 1000;
    }
    await new Promise((resolve) => setTimeout(resolve, document.hidden ? 500 : waitMs));
  }
}
