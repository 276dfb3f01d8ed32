import { Badge, Button, Group, NativeSelect, Stack, Text } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { useMutation } from "@tanstack/react-query";
import { useMemo } from "react";
import { earlierShape, isChanged, isGone } from "../../annotations/states";
import { useHistory, type Outline } from "../../annotations/workbench";
import { api } from "../../api/client";
import { refresh } from "../../api/queryClient";
import { area, count } from "../../shared/format";
import { partsOf } from "../../shared/geometry";
import { lineStyle, useHighlight } from "../map/useHighlight";
import { ORDER } from "../map/useLayer";
import { Comments } from "../review/Comments";
import { DecisionButtons, StateBadge } from "../review/Decisions";
import { useKeys } from "../useKeys";
import { useBench } from "./bench";
import { mergedInto, touched } from "./edits";
import { History, story } from "./History";

const EARLIER = [lineStyle("#fff", 3), lineStyle("#111", 3, [2, 7])];
const CONFLICTING = [0.05, 0.95] as const; // of the smaller: less is a shared border, and more is nesting

function Details({ item }: { item: Outline }) {
  const { map, place, workbench, outlines, isReviewer } = useBench();
  const [showsHistory, { open, close }] = useDisclosure();
  const history = useHistory(place, item);
  const earlier = isChanged(item, workbench) ? earlierShape(item, history) : undefined;
  useHighlight(
    map,
    useMemo(() => (earlier ? [{ geometry: earlier }] : []), [earlier]),
    EARLIER,
    ORDER.outlines,
  );
  const conflicts = useMemo(() => {
    const others = isReviewer ? outlines.filter((other) => other.label !== item.label && !isGone(other)) : [];
    const shares = touched(others, partsOf(item.geometry)).map(
      ({ item: other, shared }) => [other.label, shared / Math.min(other.area_px2, item.area_px2)] as const,
    );
    return [
      ...new Set(shares.flatMap(([label, share]) => (share > CONFLICTING[0] && share < CONFLICTING[1] ? label : []))),
    ];
  }, [outlines, item, isReviewer]);
  const example = useMutation({
    mutationFn: () =>
      api.POST("/api/studies/{study_id}/slides/{slide_id}/annotations/{key}/example", {
        params: { path: { ...place, key: item.key } },
      }),
    onSuccess: () => refresh("examples"),
  });
  const latest = history?.versions.at(-1);
  return (
    <>
      {isChanged(item, workbench) && history && (
        <Badge color="grape">{earlier ? "Changed from the dotted line" : "New since the last round"}</Badge>
      )}
      {conflicts.length > 0 && (
        <Text size="xs" c="orange.9">
          Partly overlaps {conflicts.join(", ")}. There, the smaller outline counts.
        </Text>
      )}
      {latest && history && (
        <Text size="xs" c="gray.7">
          {story(latest, history.decisions)}
        </Text>
      )}
      <Group gap={2}>
        <Button size="compact-xs" variant="subtle" disabled={!item.revision} onClick={open}>
          History
        </Button>
        {isReviewer && item.state === "approved" && item.area_px2 > 0 && (
          <Button size="compact-xs" variant="subtle" onClick={() => example.mutate()}>
            Make it the label's example
          </Button>
        )}
      </Group>
      {!workbench.is_blinded && item.revision > 0 && (
        <Comments thread={workbench.threads.find(({ key }) => key === item.key)} about={{ key: item.key }} />
      )}
      {showsHistory && <History item={item} onClose={close} />}
    </>
  );
}

export function SelectedOutlines() {
  const { slide, labels, selected, select, commit, waiting, next, reveal, workbench } = useBench();
  const [first] = selected;
  const [mayEdit, mayDelete] = (["edit", "delete"] as const).map((action) =>
    selected.every(({ actions }) => actions.includes(action)),
  );
  const mayMerge =
    selected.length > 1 && mayEdit && selected.every(({ label, area_px2 }) => label === first?.label && area_px2 > 0);
  const remove = () => mayDelete && commit(selected.map((item) => ({ item, isDeleted: true })));
  const merge = () => mayMerge && select(commit(mergedInto(selected)));
  useKeys([
    ["Delete", remove],
    ["J", merge],
  ]);
  if (!first) return null;
  const px2 = selected.reduce((sum, { area_px2 }) => sum + area_px2, 0);
  return (
    <Stack component="section" aria-label="Selected outline" gap={6} className="selected">
      <Group justify="space-between" gap={4}>
        {selected.length > 1 ? (
          <Text size="sm" fw={600}>
            {count(selected.length, "outline")}
          </Text>
        ) : workbench.is_reading ? (
          <span />
        ) : (
          <StateBadge item={first} />
        )}
        <Text size="xs">{px2 === 0 ? "Point" : slide.mpp ? area(px2 * slide.mpp ** 2) : `${Math.round(px2)} px²`}</Text>
      </Group>
      <Group gap={6} wrap="nowrap">
        <NativeSelect
          size="xs"
          flex={1}
          aria-label="Label"
          data={labels.map(({ name }) => name)}
          value={first.label}
          disabled={!mayEdit}
          onChange={({ target }) => {
            commit(selected.map((item) => ({ item, label: target.value })));
            target.blur(); // or the next shortcut would pick another label
          }}
        />
        {mayMerge && (
          <Button size="compact-sm" variant="default" onClick={merge}>
            Merge
          </Button>
        )}
        {mayDelete && (
          <Button size="compact-sm" variant="subtle" color="red" onClick={remove}>
            Delete
          </Button>
        )}
      </Group>
      <DecisionButtons
        items={selected}
        hasKeys
        onDecided={() => reveal(next(waiting.filter((item) => !selected.includes(item))))}
      />
      {selected.length === 1 && <Details key={first.key} item={first} />}
    </Stack>
  );
}
