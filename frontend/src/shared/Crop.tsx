import { boxOf, partsOf, pointsOf, regionUrl, type Box, type Geometry } from "./geometry";

const NARROWEST_PX = 256;
const MOST_PIXELS = 640;
/** Around a line, so that a dark one shows on dark tissue. */
export const CASING = "#ffffffb0";

export interface Drawn {
  geometry: Geometry;
  colour: string;
  isDashed?: boolean;
}

function pathOf(geometry: Geometry, radius: number) {
  const rings = partsOf(geometry)
    .flat()
    .map((ring) => `M${ring.join(" ")}Z`);
  return [...rings, ...pointsOf(geometry).map(([x, y]) => `M${x} ${y - radius}a${radius} ${radius} 0 1 0 .01 0`)].join(
    "",
  );
}

/** A square of a slide around some shapes, or around `box`, with the shapes drawn on it. */
export function Crop({ slideId, shapes, box, label }: { slideId: number; shapes: Drawn[]; box?: Box; label: string }) {
  const [left, top, right, bottom] = box ?? boxOf(...shapes.map(({ geometry }) => geometry));
  const wanted = Math.max(NARROWEST_PX, (box ? 1 : 1.2) * Math.max(right - left, bottom - top));
  const halvings = Math.max(0, Math.ceil(Math.log2(wanted / MOST_PIXELS)));
  const scale = 2 ** halvings;
  const side = Math.ceil(wanted / scale);
  const [x = 0, y = 0] = [left + right, top + bottom].map((sum) => Math.round((sum / scale - side) / 2));
  const square = { x: x * scale, y: y * scale, width: side * scale, height: side * scale };
  return (
    <svg
      role="img"
      aria-label={label}
      viewBox={Object.values(square).join(" ")}
      style={{ display: "block", width: "100%", background: "#f3f3f3" }}
    >
      <image href={regionUrl(slideId, halvings, x, y, side)} {...square} />
      {shapes.flatMap(({ geometry, colour, isDashed }, index) => {
        const path = pathOf(geometry, wanted / 40);
        return [CASING, colour].map((stroke, layer) => (
          <path
            key={`${index} ${layer}`}
            d={path}
            fill="none"
            stroke={stroke}
            strokeWidth={layer ? 2 : 3.5}
            strokeDasharray={isDashed ? "5 4" : undefined}
            vectorEffect="non-scaling-stroke"
          />
        ));
      })}
    </svg>
  );
}
