/** What each gesture does to the outlines. */
import type { Annotation, Outline } from "../../annotations/workbench";
import { boxOf, partsOf, type Geometry, type Position } from "../../shared/geometry";
import { along, areaOf, difference, geometryOf, intersection, joined, union, type Region } from "./regions";

const CUT_PX = 0.05;

/** What an annotation is to be. With no `item`, a new one. */
export interface Edit {
  item?: Annotation;
  key?: string;
  label?: string;
  geometry?: Geometry | null;
  isDeleted?: boolean;
}

const reshaped = (item: Outline, region: Region): Edit =>
  region.length ? { item, geometry: geometryOf(region) } : { item, isDeleted: true };

/** The outlines that share area with a region, and how much. */
export function touched(outlines: Outline[], region: Region) {
  const [left, top, right, bottom] = boxOf(geometryOf(region));
  return outlines.flatMap((item) => {
    const box = boxOf(item.geometry);
    if (box[0] > right || box[2] < left || box[1] > bottom || box[3] < top) return [];
    const shared = areaOf(intersection(partsOf(item.geometry), region));
    return shared > 0 ? [{ item, shared }] : [];
  });
}

export function added(item: Outline, region: Region) {
  return [reshaped(item, union(partsOf(item.geometry), region))];
}

export function subtracted(outlines: Outline[], region: Region) {
  return touched(outlines, region).map(({ item }) => reshaped(item, difference(partsOf(item.geometry), region)));
}

/** Into the first of them. */
export function mergedInto([first, ...others]: Outline[]): Edit[] {
  if (!first || others.length === 0) return [];
  const region = joined(
    [first, ...others].flatMap(({ geometry }) => partsOf(geometry)),
    2 * CUT_PX,
  );
  return [reshaped(first, region), ...others.map((item) => ({ item, isDeleted: true }))];
}

/** Each piece of an outline that the line cuts through becomes an outline, and the largest keeps the history. */
export function splitBy(outlines: Outline[], line: Position[]): Edit[] {
  const cut = along(line, CUT_PX);
  return touched(outlines, cut).flatMap(({ item }) => {
    const pieces = difference(partsOf(item.geometry), cut).sort((a, b) => areaOf([b]) - areaOf([a]));
    if (pieces.length <= partsOf(item.geometry).length) return [];
    return pieces.map((piece, at) =>
      at ? { label: item.label, geometry: geometryOf([piece]) } : reshaped(item, [piece]),
    );
  });
}
