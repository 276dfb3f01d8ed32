/** The annotations with this person's unsent edits laid over them, and undo without limit. */
import { useMemo, useReducer } from "react";
import { enqueue, isAt, unsentFor, useOutbox, type Change, type Unsent } from "../../annotations/outbox";
import type { Annotation, Place, Workbench } from "../../annotations/workbench";
import { partsOf, type Geometry } from "../../shared/geometry";
import type { Edit } from "./edits";
import { areaOf } from "./regions";

/** Both keep the version that the edit started from, so that undoing never overwrites someone else's later work. */
type Step = { before: Change; after: Change }[];

export const newKey = () =>
  Array.from(crypto.getRandomValues(new Uint8Array(12)), (byte) => byte.toString(16).padStart(2, "0")).join("");

const THIS_TAB = newKey();
const histories = new Map<string, { done: Step[]; undone: Step[] }>();
const overlays = new WeakMap<Unsent, Annotation>();
let lastSerial = 0;

const NEW: Omit<Annotation, "key" | "label" | "geometry"> = {
  state: "proposed",
  version: 0,
  revision: 0,
  round: 0,
  area_px2: 0,
  author: null,
  is_own: true,
  is_correction: false,
  votes: 0,
  own_vote: null,
  is_tied: false,
  actions: ["edit", "delete"],
};

export function send(place: Place, change: Change) {
  enqueue(place, { ...change, serial: (lastSerial = Math.max(lastSerial + 1, Date.now())) });
}

function overlaid(entry: Unsent, stored?: Annotation): Annotation {
  const { key, label, version, is_deleted } = entry.change;
  const geometry = entry.change.geometry as Geometry | null;
  const isDraft = !stored || ["proposed", "rejected", "deleted"].includes(stored.state);
  const state = is_deleted ? (isDraft ? "deleted" : "removal_proposed") : isDraft ? "proposed" : "amended";
  const area_px2 = geometry ? areaOf(partsOf(geometry)) : 0;
  const item = overlays.get(entry) ?? {
    ...NEW,
    revision: stored?.revision ?? 0,
    key,
    label,
    geometry,
    version,
    state,
    area_px2,
  };
  overlays.set(entry, item);
  return item;
}

function historyOf(name: string) {
  const history = histories.get(name) ?? { done: [], undone: [] };
  histories.set(name, history);
  return history;
}

export function useEditing(place: Place, { annotations, is_reading }: Workbench) {
  const outbox = useOutbox();
  const [, redraw] = useReducer((count: number) => count + 1, 0);
  const unsent = useMemo(() => outbox.unsent.filter((entry) => isAt(place, entry)), [outbox.unsent, place]);
  const items = useMemo(() => {
    if (unsent.length === 0) return annotations;
    const byKey = new Map(annotations.map((item) => [item.key, item]));
    for (const entry of unsent) byKey.set(entry.change.key, overlaid(entry, byKey.get(entry.change.key)));
    return [...byKey.values()];
  }, [annotations, unsent]);
  const { done, undone } = historyOf(`${place.study_id} ${place.slide_id} ${is_reading}`);

  /** One step for undo. Returns the keys of what it leaves standing. */
  function commit(edits: Edit[]) {
    const step = edits.map(
      ({
        item,
        key = item?.key ?? newKey(),
        label = item?.label ?? "",
        geometry = item?.geometry ?? null,
        isDeleted = false,
      }) => {
        const editor = unsentFor(place, key)?.change.editor ?? THIS_TAB;
        const after = {
          key,
          label,
          geometry,
          is_deleted: isDeleted,
          version: item?.version ?? 0,
          is_reading,
          editor,
          serial: 0,
        };
        const wasAbsent = !item || item.state === "deleted" || item.state === "removal_proposed";
        return {
          after,
          before: {
            ...after,
            label: item?.label ?? label,
            geometry: item?.geometry ?? geometry,
            is_deleted: wasAbsent,
          },
        };
      },
    );
    if (step.length) {
      done.push(step);
      undone.splice(0);
      step.forEach(({ after }) => send(place, after));
    }
    return step.flatMap(({ after }) => (after.is_deleted ? [] : after.key));
  }
  const travel = (from: Step[], to: Step[], side: "before" | "after") => () => {
    const step = from.pop();
    if (!step) return;
    to.push(step);
    step.forEach((change) => send(place, change[side]));
    redraw();
  };
  return {
    items,
    unsent,
    commit,
    isOffline: outbox.isOffline,
    undo: done.length ? travel(done, undone, "before") : undefined,
    redo: undone.length ? travel(undone, done, "after") : undefined,
  };
}
