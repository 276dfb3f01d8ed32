import { Anchor, Button, Group, NavLink, ScrollArea, Text } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { buffer, getHeight, getWidth } from "ol/extent";
import type OlMap from "ol/Map";
import { useMemo, useState } from "react";

import { api, type Schema } from "../../api/client";
import { refresh } from "../../api/queryClient";
import { area, count } from "../../shared/format";
import { Loaded } from "../../shared/Loaded";
import { aboutResult, useFindings, VerdictBadge, type Finding } from "../../worklist/findings";
import { bringIntoView, toMap } from "../map/frame";
import { useHighlight } from "../map/useHighlight";
import { useKeys } from "../useKeys";

const WIDEST_UM = 1500; // a finding wider than this opens on its strongest part, close enough to judge

const scrollTo = (element: HTMLElement | null) => element?.scrollIntoView({ block: "nearest" });

export function Findings({ map, result, slide }: { map: OlMap; result: Schema<"Result">; slide: Schema<"Slide"> }) {
  const mayDraft = !slide.is_test;
  const { query, decide } = useFindings(result);
  const draft = useMutation({
    mutationFn: () => api.POST("/api/results/{result_id}/drafts", aboutResult(result)),
    onSuccess: () => refresh("annotations"),
  });
  const [current, setCurrent] = useState<Schema<"Finding">>();
  useHighlight(
    map,
    useMemo(() => (current ? [current] : []), [current]),
  );

  function open(finding: Schema<"Finding"> | undefined) {
    if (!finding) return;
    setCurrent(finding);
    const extent = toMap(finding.geometry).getExtent();
    const widest = WIDEST_UM / (slide.mpp ?? 1);
    const peak = [finding.peak_x_px, -finding.peak_y_px];
    bringIntoView(
      map,
      Math.max(getWidth(extent), getHeight(extent)) > widest ? buffer([...peak, ...peak], widest / 2) : extent,
    );
  }
  const next = () => open(query.data?.[current?.rank ?? 0] ?? query.data?.[0]);
  const say =
    (verdict: Finding["verdict"], asOutline = false) =>
    () => {
      if (!current || (asOutline && !mayDraft)) return;
      decide(current, verdict, asOutline);
      if (!asOutline) open(query.data?.[current.rank]);
    };
  useKeys([
    ["shift+A", say("confirmed")],
    ["shift+D", say("confirmed", true)],
    ["shift+R", say("dismissed")],
    ["N", next],
    ["P", () => open(query.data?.at((current?.rank ?? 1) - 2))],
    ["Escape", () => setCurrent(undefined)],
  ]);

  return (
    <Loaded query={query}>
      {(findings) =>
        findings.length === 0 ? (
          <Text size="sm">No findings.</Text>
        ) : (
          <>
            <Group gap={6} wrap="nowrap">
              <Text size="sm" fw={600} textWrap="nowrap">
                {count(findings.length, "finding")}
              </Text>
              <Anchor size="xs" href={`/api/results/${result.id}/findings.geojson`}>
                GeoJSON
              </Anchor>
              <Anchor size="xs" href={`/api/results/${result.id}/heatmap.tiff`} mr="auto">
                TIFF
              </Anchor>
              <Button size="compact-sm" variant="default" onClick={next}>
                Next (N)
              </Button>
            </Group>
            <ScrollArea.Autosize mah={128} type="auto">
              {findings.map((finding) => (
                <NavLink
                  key={finding.id}
                  component="button"
                  ref={finding.id === current?.id ? scrollTo : undefined}
                  py={2}
                  active={finding.id === current?.id}
                  aria-current={finding.id === current?.id}
                  label={`${finding.rank}. Score ${finding.score.toFixed(2)}`}
                  rightSection={
                    finding.verdict ? <VerdictBadge {...finding} /> : <Text size="xs">{area(finding.area_um2)}</Text>
                  }
                  onClick={() => open(finding)}
                />
              ))}
            </ScrollArea.Autosize>
            {current && (
              <Button.Group>
                <Button size="compact-xs" variant="default" title="Shift A" onClick={say("confirmed")}>
                  Confirm
                </Button>
                <Button size="compact-xs" variant="default" title="Shift R" onClick={say("dismissed")}>
                  Dismiss
                </Button>
                <Button
                  size="compact-xs"
                  variant="default"
                  disabled={!mayDraft}
                  title="Shift D"
                  onClick={say("confirmed", true)}
                >
                  Make an outline
                </Button>
              </Button.Group>
            )}
            {mayDraft && !current && (
              <Button
                size="compact-xs"
                variant="subtle"
                mr="auto"
                loading={draft.isPending}
                onClick={() => draft.mutate()}
              >
                Use them as draft outlines
              </Button>
            )}
          </>
        )
      }
    </Loaded>
  );
}
