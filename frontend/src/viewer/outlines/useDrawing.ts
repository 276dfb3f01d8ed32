/** Puts the chosen tool on the map, and turns what is drawn with it into edits. */
import { notifications } from "@mantine/notifications";
import type OlGeometry from "ol/geom/Geometry";
import Draw from "ol/interaction/Draw";
import Modify from "ol/interaction/Modify";
import Translate from "ol/interaction/Translate";
import { unByKey } from "ol/Observable";
import type VectorSource from "ol/source/Vector";
import { useEffect, useEffectEvent, useMemo } from "react";
import { partsOf, type Geometry, type Position } from "../../shared/geometry";
import { toGeoJson } from "../map/frame";
import { useKeys } from "../useKeys";
import { useBench } from "./bench";
import { added, splitBy, subtracted, touched } from "./edits";
import {
  along,
  areaOf,
  ellipse,
  enclosed,
  geometryOf,
  intersection,
  rectangle,
  simplified,
  union,
  type Region,
} from "./regions";
import { attachStroke, type Stroke, type StrokeTool } from "./stroke";
import type { Tool } from "./tools";
import { wandAt } from "./wand";

const SMALLEST_AREA = 12; // screen pixels: less is a slip of the hand

export type Mode = "new" | "add" | "subtract";

export interface ToolSettings {
  mode: Mode;
  radius: number;
  tolerance: number;
}

const tell = (message: string) => void notifications.show({ color: "orange", message });
const ends = ({ line }: Stroke) => [line[0], line.at(-1)] as [Position, Position];

function shaperOf(tool: Tool, slideId: number, radius: number, tolerance: number): StrokeTool["regionOf"] {
  if (tool === "rectangle") return (stroke) => rectangle(...ends(stroke));
  if (tool === "ellipse") return (stroke) => ellipse(...ends(stroke));
  if (tool === "brush" || tool === "eraser") return ({ line, resolution }) => along(line, radius * resolution);
  if (tool !== "wand") return undefined;
  const grown = new WeakMap<Stroke, { region: Region; upTo: number }>();
  return async (stroke) => {
    let { region, upTo } = grown.get(stroke) ?? { region: [], upTo: 0 };
    for (const spot of stroke.line.slice(upTo)) {
      const isReached = intersection(region, along([spot], stroke.resolution)).length > 0;
      if (!isReached) region = union(region, await wandAt(slideId, spot, stroke.resolution, tolerance));
      upTo += 1;
    }
    grown.set(stroke, { region, upTo });
    return region;
  };
}

export function useDrawing({ mode, radius, tolerance }: ToolSettings, highlighted: VectorSource) {
  const { map, slide, tool, label, shown, selected, select, commit } = useBench();
  const areas = selected.filter(({ geometry }) => partsOf(geometry).length > 0);

  const finish = useEffectEvent((drawn: Region, { shiftKey, altKey }: Stroke["keys"]) => {
    const region = intersection(drawn, rectangle([0, 0], [slide.width_px, slide.height_px]));
    if (areaOf(region) < SMALLEST_AREA * (map.getView().getResolution() ?? 1) ** 2) return;
    if (tool === "eraser" || altKey || mode === "subtract") {
      if (tool !== "eraser" && areas.length === 0) return tell("First select the outline to subtract from.");
      return void commit(
        subtracted(areas.length ? areas : shown.filter(({ actions }) => actions.includes("edit")), region),
      );
    }
    const extended =
      tool === "brush" || tool === "wand"
        ? touched(areas, region).find(({ item }) => item.label === label.name)
        : undefined;
    const target = shiftKey || mode === "add" ? areas[0] : extended?.item;
    select(commit(target ? added(target, region) : [{ label: label.name, geometry: geometryOf(region) }]));
  });
  const onEnd = useEffectEvent((stroke: Stroke, region: Region) => {
    const [[x, y]] = ends(stroke);
    if (tool === "point")
      return select(commit([{ label: label.name, geometry: { type: "Point", coordinates: [x, y] } }]));
    if (tool !== "split")
      return finish(
        tool === "freehand" ? simplified(enclosed(stroke.line), stroke.resolution / 3) : region,
        stroke.keys,
      );
    if (commit(splitBy(areas.length ? areas : shown, stroke.line)).length === 0)
      tell("Start and end the line outside the outline.");
  });
  useEffect(() => {
    if (["select", "edit", "polygon", "comment", "ruler"].includes(tool)) return;
    return attachStroke(map, {
      colour: tool === "eraser" || tool === "split" ? "#111111" : label.colour,
      radius: tool === "brush" || tool === "eraser" ? radius : undefined,
      regionOf: shaperOf(tool, slide.id, radius, tolerance),
      onEnd: (stroke, region) => onEnd(stroke, region),
      onError: () => tell("The wand needs the server, which cannot be reached. The other tools still work."),
    });
  }, [map, slide.id, tool, label.colour, radius, tolerance]);

  const polygon = useMemo(
    () =>
      new Draw({
        type: "Polygon",
        stopClick: true,
        snapTolerance: 8,
        freehandCondition: () => false,
        condition: ({ originalEvent }) => (originalEvent as PointerEvent).button === 0,
      }),
    [],
  );
  useEffect(() => {
    if (tool !== "polygon") return;
    let keys = { shiftKey: false, altKey: false };
    const noteKeys = (event: PointerEvent) => (keys = event);
    const key = polygon.on("drawend", ({ feature }) => {
      finish(enclosed(partsOf(toGeoJson(feature.getGeometry() as OlGeometry))[0]?.[0] ?? []), keys);
    });
    addEventListener("pointerdown", noteKeys, true);
    map.addInteraction(polygon);
    return () => {
      map.removeInteraction(polygon);
      removeEventListener("pointerdown", noteKeys, true);
      unByKey(key);
    };
  }, [map, polygon, tool]);
  useEffect(() => {
    polygon.getOverlay().setStyle({
      "stroke-color": label.colour,
      "stroke-width": 2.5,
      "circle-radius": 4,
      "circle-fill-color": label.colour,
    });
  }, [polygon, label.colour]);
  useKeys(
    tool === "polygon"
      ? [
          ["Enter", () => polygon.finishDrawing()],
          ["Backspace", () => polygon.removeLastPoint()],
        ]
      : [],
  );

  const reshape = useEffectEvent((geometry: Geometry) => {
    const region = union(partsOf(geometry));
    commit([{ item: selected[0], geometry: region.length ? geometryOf(region) : geometry }]);
  });
  const isEditing = tool === "edit" && selected.length === 1;
  useEffect(() => {
    if (!isEditing) return;
    const [mover, modifier] = [
      new Translate({ filter: (feature) => highlighted.hasFeature(feature), hitTolerance: 3 }),
      new Modify({ source: highlighted }),
    ];
    const save = () => reshape(toGeoJson(highlighted.getFeatures()[0]?.getGeometry() as OlGeometry));
    mover.on("translateend", ({ coordinate, startCoordinate }) => `${coordinate}` !== `${startCoordinate}` && save());
    modifier.on("modifyend", save);
    [mover, modifier].forEach((interaction) => map.addInteraction(interaction));
    return () => [mover, modifier].forEach((interaction) => map.removeInteraction(interaction));
  }, [map, highlighted, isEditing]);
}
