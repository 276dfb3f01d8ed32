import { Alert, Group } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import type OlMap from "ol/Map";
import { useCallback, useState, type ReactNode } from "react";
import { answer, api, type Schema } from "../../api/client";
import { refresh } from "../../api/queryClient";
import { Loaded } from "../../shared/Loaded";
import { recordView, restoreView } from "./address";
import { createSlideMap } from "./slideMap";

export interface SlideMap {
  map: OlMap;
  hasBadTiles: boolean;
}

function Created({
  slide,
  tileSize,
  children,
}: {
  slide: Schema<"Slide">;
  tileSize: number;
  children: (shown: SlideMap) => ReactNode;
}) {
  const [hasBadTiles, setHasBadTiles] = useState(false);
  const [map] = useState(() =>
    createSlideMap(slide, tileSize, () => {
      setHasBadTiles(true);
      void refresh("slide"); // its file may have moved
    }),
  );
  return children({ map, hasBadTiles });
}

/** Makes a slide's map once its tile size is known. */
export function WithSlideMap({
  slide,
  children,
}: {
  slide: Schema<"Slide">;
  children: (shown: SlideMap) => ReactNode;
}) {
  const tileSize = useQuery({
    queryKey: ["tile size", slide.id],
    async queryFn() {
      const params = { path: { slide_id: slide.id } };
      const xml = await answer(api.GET("/api/slides/{slide_id}/image.dzi", { params, parseAs: "text" }));
      return Number(new DOMParser().parseFromString(xml, "application/xml").documentElement.getAttribute("TileSize"));
    },
  });
  return (
    <Loaded query={tileSize} frame={(waiting) => <div className="pane slide-problem">{waiting}</div>}>
      {(size) => (
        <Created key={`${slide.id} ${slide.mpp} ${size}`} slide={slide} tileSize={size}>
          {children}
        </Created>
      )}
    </Loaded>
  );
}

interface Props extends SlideMap {
  label: string;
  addressName: string;
  isPointing?: boolean;
  onShownWhole?: () => void;
  children: ReactNode;
}

/** A map on the screen, with `children` as its toolbar. */
export function SlidePane({ map, hasBadTiles, label, addressName, isPointing, onShownWhole, children }: Props) {
  const attach = useCallback(
    (element: HTMLDivElement) => {
      map.setTarget(element);
      if (!restoreView(map, addressName)) onShownWhole?.();
      element.focus();
      const stop = recordView(map, addressName);
      return () => {
        stop();
        map.setTarget(undefined);
      };
    },
    [map, addressName, onShownWhole],
  );
  return (
    <div className="pane">
      <div
        ref={attach}
        tabIndex={0}
        role="application"
        aria-label={label}
        className={`slide-map ${isPointing ? "drawing" : ""}`}
      />
      <Group className="pane-tools" gap={6} align="flex-start">
        {children}
        {hasBadTiles && (
          <Alert color="red" variant="filled" py={4}>
            Parts of this slide could not be loaded.
          </Alert>
        )}
      </Group>
    </div>
  );
}
