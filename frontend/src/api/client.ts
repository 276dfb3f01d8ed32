import createClient from "openapi-fetch";

import type { components, paths } from "./schema";

export type Schema<Name extends keyof components["schemas"]> = components["schemas"][Name];

export class ApiError extends Error {
  constructor(
    message: string,
    readonly status: number,
  ) {
    super(message);
  }
}

export const csrfToken = () => /(?:^|; )csrftoken=([^;]+)/.exec(document.cookie)?.[1] ?? "";

let lastInput = Date.now();
for (const kind of ["pointerdown", "pointermove", "keydown", "wheel"])
  addEventListener(kind, () => (lastInput = Date.now()), { capture: true, passive: true });

export const api = createClient<paths>();

api.use({
  onRequest({ request }) {
    request.headers.set("X-CSRFToken", csrfToken());
    request.headers.set("X-Idle-Seconds", `${Math.round((Date.now() - lastInput) / 1000)}`);
  },
  async onResponse({ response }) {
    if (response.ok) return;
    const body = await response.json().catch(() => ({}));
    throw new ApiError(body.detail ?? `The server failed (${response.status}). Try again.`, response.status);
  },
  onError: () => new ApiError("The server cannot be reached. Check your connection.", 0),
});

/** The body of a call. A failed call has already thrown an ApiError. */
export async function answer<Body>(call: Promise<{ data?: Body }>): Promise<Body> {
  return (await call).data as Body;
}

/** The options of a call that sends a file in a form. */
export function withFile(file: File, fields: Record<string, string | number | undefined> = {}) {
  const form = new FormData();
  form.set("file", file);
  for (const [name, value] of Object.entries(fields)) if (value !== undefined) form.set(name, `${value}`);
  return { body: { file: file.name }, bodySerializer: () => form };
}
