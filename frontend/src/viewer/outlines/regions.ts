/** Areas, with holes, and the ways to combine them. Results are valid, and rounded to a hundredth of a pixel. */
import { Clipper, ClipType, EndType, FillRule, JoinType, PolyTreeD, type PathsD, type PolyPathD } from "clipper2-ts";
import { type Geometry, type Position, type Rings } from "../../shared/geometry";

const DECIMALS = 2;
const ELLIPSE_VERTICES = 72;

export type Region = Rings[];

const pathOf = (ring: Position[]) => ring.map(([x, y]) => ({ x, y }));

/** Outer rings run one way and holes the other, so that overlapping regions add up. */
function pathsOf(region: Region): PathsD {
  return region.flatMap((rings) =>
    rings.map(pathOf).map((path, at) => (Clipper.isPositiveD(path) === (at === 0) ? path : path.reverse())),
  );
}

function regionOf(node: PolyPathD): Region {
  const childrenOf = (parent: PolyPathD) => Array.from({ length: parent.count }, (_, at) => parent.child(at));
  const round = (value: number) => Number(value.toFixed(DECIMALS));
  const ringOf = ({ poly }: PolyPathD) =>
    [...(poly ?? []), ...(poly ?? []).slice(0, 1)].map(({ x, y }): Position => [round(x), round(y)]);
  return childrenOf(node).flatMap((outer) => [
    [outer, ...childrenOf(outer)].map(ringOf),
    ...childrenOf(outer).flatMap(regionOf),
  ]);
}

function combined(kind: ClipType, subject: PathsD, clip: PathsD) {
  const tree = new PolyTreeD();
  Clipper.booleanOpDWithPolyTree(kind, subject, clip, tree, FillRule.NonZero, DECIMALS);
  return regionOf(tree);
}

export const union = (...regions: Region[]) => combined(ClipType.Union, pathsOf(regions.flat()), []);
export const difference = (a: Region, b: Region) => combined(ClipType.Difference, pathsOf(a), pathsOf(b));
export const intersection = (a: Region, b: Region) => combined(ClipType.Intersection, pathsOf(a), pathsOf(b));
export const areaOf = (region: Region) => Clipper.areaPathsD(pathsOf(region));

export function geometryOf(region: Region): Geometry {
  const [only, second] = region;
  return only && !second ? { type: "Polygon", coordinates: only } : { type: "MultiPolygon", coordinates: region };
}

export function simplified(region: Region, tolerance: number) {
  return combined(ClipType.Union, Clipper.simplifyPathsD(pathsOf(region), tolerance, true), []);
}

/** All that a line encloses, even where it crosses itself. */
export const enclosed = (line: Position[]) => combined(ClipType.Union, [pathOf(line)], []);

/** All that lies within a radius of a line. */
export function along(line: Position[], radius: number) {
  const path = Clipper.simplifyPathsD([pathOf(line)], radius / 30, false);
  return combined(
    ClipType.Union,
    Clipper.inflatePathsD(path, radius, JoinType.Round, EndType.Round, 2, DECIMALS, radius / 60),
    [],
  );
}

/** Their union, with gaps up to twice `gap` closed. */
export function joined(region: Region, gap: number) {
  const grown = (paths: PathsD, by: number) =>
    Clipper.inflatePathsD(paths, by, JoinType.Miter, EndType.Polygon, 2, DECIMALS);
  return combined(ClipType.Union, grown(grown(pathsOf(union(region)), gap), -gap), []);
}

export function rectangle([left, top]: Position, [right, bottom]: Position) {
  return enclosed([
    [left, top],
    [right, top],
    [right, bottom],
    [left, bottom],
  ]);
}

export function ellipse([left, top]: Position, [right, bottom]: Position) {
  const angles = Array.from({ length: ELLIPSE_VERTICES }, (_, at) => (2 * Math.PI * at) / ELLIPSE_VERTICES);
  return enclosed(
    angles.map((angle) => [
      (left + right + (right - left) * Math.cos(angle)) / 2,
      (top + bottom + (bottom - top) * Math.sin(angle)) / 2,
    ]),
  );
}
