/** The files that this tab is sending. They go on while the person works on other screens. */
import { useSyncExternalStore } from "react";
import { DetailedError, Upload } from "tus-js-client";
import { csrfToken, type Schema } from "../api/client";
import { refresh } from "../api/queryClient";

const AT_ONCE = 2; // of the browser's six connections, so that tiles have the rest
const PIECE_BYTES = 32 * 2 ** 20;
const RETRY_DELAYS = [0, 1000, ...Array<number>(1200).fill(3000)]; // an hour; any progress starts it anew
const CLUTTER = /(^|\/)(\.|~\$|__MACOSX\/|Thumbs\.db$|desktop\.ini$)/i;
const MANIFEST = /\.(csv|tsv|xlsx)$/i; // sent first, so that the form can ask about it meanwhile

export interface Transfer {
  studyId: number;
  name: string;
  file: File;
  sent: number;
  state: "queued" | "sending" | "reconnecting" | "sent" | "failed";
  error?: string;
  upload?: Upload;
  url?: string;
}

let transfers: Transfer[] = [];
let pending: number | undefined;
const listeners = new Set<() => void>();

export const isUnderWay = ({ state }: Transfer) => state !== "sent" && state !== "failed";

function changed() {
  const waiting = transfers.filter(({ state }) => state === "queued");
  waiting.slice(0, AT_ONCE - (transfers.filter(isUnderWay).length - waiting.length)).forEach(start);
  pending ??= window.setTimeout(() => {
    [pending, transfers] = [undefined, [...transfers]];
    listeners.forEach((notify) => notify());
    if (!transfers.some(isUnderWay)) void refresh("uploads");
  }, 150);
}

function subscribe(notify: () => void) {
  listeners.add(notify);
  return () => void listeners.delete(notify);
}

function reason(error: Error) {
  const response = error instanceof DetailedError ? error.originalResponse : null;
  if (!response) return "The server cannot be reached, or the file can no longer be read.";
  if (response.getStatus() === 403 && !response.getBody()) return "Your sign-in has expired.";
  if (response.getHeader("Content-Type") === "application/json") return JSON.parse(response.getBody() || "{}").detail;
  return `The server, or a proxy in front of it, refused the file (${response.getStatus()}).`;
}

function start(transfer: Transfer) {
  const set = (change: Partial<Transfer>) => Object.assign(transfer, change) && changed();
  transfer.state = "sending";
  transfer.upload = new Upload(transfer.file, {
    endpoint: `/api/studies/${transfer.studyId}/uploads`,
    uploadUrl: transfer.url,
    metadata: { filename: transfer.name, modified: `${transfer.file.lastModified}` },
    chunkSize: PIECE_BYTES,
    retryDelays: RETRY_DELAYS,
    storeFingerprintForResuming: false, // the server knows what it has, and a file's name can identify a patient
    onBeforeRequest: (request) => request.setHeader("X-CSRFToken", csrfToken()),
    onShouldRetry({ originalResponse }) {
      const isPassing = [0, 409, 502, 503, 504].includes(originalResponse?.getStatus() ?? 0);
      if (isPassing) set({ state: "reconnecting" });
      return isPassing;
    },
    onProgress: (sent) => set({ sent, state: "sending" }),
    onSuccess() {
      set({ sent: transfer.file.size, state: "sent" });
      if (MANIFEST.test(transfer.name)) void refresh("uploads");
    },
    onError: (error) => set({ state: "failed", error: reason(error) }),
  });
  transfer.upload.start();
}

/** A file that the server has in part goes on from there. */
export function send(studyId: number, files: (File & { path?: string })[], waiting: Schema<"Upload">[]) {
  const begun = new Map(waiting.map((upload) => [`${upload.name} ${upload.length} ${upload.modified}`, upload]));
  const mine = new Map(transfers.filter((other) => other.studyId === studyId).map((other) => [other.name, other]));
  for (const file of files.toSorted((a, b) => Number(MANIFEST.test(b.name)) - Number(MANIFEST.test(a.name)))) {
    const name = (file.path || file.webkitRelativePath || file.name).replace(/^\.?\//, "");
    const earlier = mine.get(name);
    if (CLUTTER.test(name) || (earlier && isUnderWay(earlier) && earlier.file.size === file.size)) continue;
    const upload = begun.get(`${name} ${file.size} ${file.lastModified}`);
    const url = upload && `/api/uploads/${upload.id}`;
    if (earlier && !isUnderWay(earlier)) transfers = transfers.filter((other) => other !== earlier);
    transfers.push({ studyId, name, file, sent: upload?.offset ?? 0, state: "queued", url });
  }
  changed();
}

/** Stop sending a study's files, or one of them. Returns the addresses of what the server has of them. */
export function forget(studyId: number, name?: string) {
  const gone = transfers.filter((other) => other.studyId === studyId && other.name === (name ?? other.name));
  gone.forEach(({ upload }) => void upload?.abort());
  transfers = transfers.filter((other) => !gone.includes(other));
  changed();
  return gone.flatMap(({ upload }) => upload?.url ?? []);
}

export function allSent(studyId: number) {
  return new Promise<void>((resolve, reject) => {
    const stop = subscribe(() => {
      const mine = transfers.filter((other) => other.studyId === studyId);
      if (mine.some(isUnderWay)) return;
      stop();
      if (mine.every(({ state }) => state === "sent")) resolve();
      else reject(new Error("Some files did not arrive. Send them again, or remove them."));
    });
    changed();
  });
}

export function useTransfers(studyId: number) {
  return useSyncExternalStore(subscribe, () => transfers).filter((transfer) => transfer.studyId === studyId);
}

addEventListener("beforeunload", (event) => transfers.some(isUnderWay) && event.preventDefault());
