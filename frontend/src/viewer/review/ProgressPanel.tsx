import { Badge, Button, Checkbox, Group, Stack, Text } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { useQuery } from "@tanstack/react-query";
import { buffer } from "ol/extent";
import { Link } from "react-router";
import { isChanged, needsMe, STAGES } from "../../annotations/states";
import { answer, api } from "../../api/client";
import { usePerson } from "../../session/session";
import { count } from "../../shared/format";
import { useStudy } from "../../studies/studies";
import { bringIntoView } from "../map/frame";
import { useBench } from "../outlines/bench";
import { useKeys } from "../useKeys";
import { ReviewGallery } from "./ReviewGallery";

const DUTIES = { annotate: "Annotates", review: "Reviews", read: "Reads blind" };

function NextInQueue() {
  const { place, workbench } = useBench();
  const params = { path: { study_id: place.study_id }, query: { view: "queue", page_size: 2 } } as const;
  const queue = useQuery({
    queryKey: ["slides", params, workbench.stage],
    queryFn: () => answer(api.GET("/api/studies/{study_id}/slides", { params })),
  }).data;
  const next = queue?.results.find(({ slide }) => slide.id !== place.slide_id);
  return (
    next && (
      <Button
        size="compact-xs"
        variant="subtle"
        ml="auto"
        component={Link}
        to={`/studies/${place.study_id}/slides/${next.slide.id}`}
        state={{ listQuery: "view=queue" }}
      >
        Next in my queue →
      </Button>
    )
  );
}

/** How far the slide has come, and this person's next step on it. */
export function ProgressPanel() {
  const {
    map,
    workbench,
    items,
    shown,
    waiting,
    isReviewer,
    next,
    reveal,
    deciding,
    passing,
    showsOnlyChanged,
    setShowsOnlyChanged,
  } = useBench();
  const { stage, round, assignments, is_reading, lock } = workbench;
  const { username } = usePerson();
  const isAlone = useStudy().review_rules.is_single_reader && isReviewer;
  const [showsGallery, gallery] = useDisclosure();
  // A request that came back unmet keeps the slide from being agreed, so a reviewer is led to it last.
  const queried = shown.filter(({ state }) => state === "changes_requested");
  const toVisit = waiting.length || !isReviewer ? waiting : queried;
  useKeys([
    ["W", () => reveal(next(toVisit))],
    ["shift+W", () => reveal(next(toVisit, -1))],
    ["shift+G", () => shown.length > 0 && gallery.open()],
  ]);
  const isAssigned = assignments.some(
    (given) => given.username === username && given.duty === "annotate" && !given.is_done,
  );
  const maySubmit =
    !lock &&
    (is_reading ||
      (stage !== "blind_reading" && (isAssigned || ["in_progress", "returned", "to_adjudicate"].includes(stage))));
  const approvable = items.filter((item) => needsMe(item, workbench) && item.state !== "changes_requested");
  const changed = items.filter((item) => item.geometry && isChanged(item, workbench));
  const removed = changed.filter(({ state }) => state === "deleted").length;
  const look = { size: "compact-sm", loading: passing.isPending };
  return (
    <Stack component="section" aria-label="Review" gap={6}>
      <Group gap={6}>
        <Badge color={STAGES[stage].color}>{is_reading ? "Your blind reading" : STAGES[stage].label}</Badge>
        {round > 0 && !is_reading && <Text size="xs">Round {round}</Text>}
        <NextInQueue />
      </Group>
      {Object.entries(DUTIES).map(([duty, verb]) => {
        const names = assignments.flatMap((given) =>
          given.duty === duty ? `${given.name}${given.is_done ? " ✓" : ""}` : [],
        );
        return (
          names.length > 0 && (
            <Text key={duty} size="xs" c="gray.7">
              {verb}: {names.join(", ")}
            </Text>
          )
        );
      })}
      {workbench.regions_px.length > 0 && (
        <Group gap={4}>
          <Text size="xs">Most worth annotating:</Text>
          {workbench.regions_px.map(([left = 0, top = 0, right = 0, bottom = 0], at) => (
            <Button
              key={at}
              size="compact-xs"
              variant="light"
              onClick={() => bringIntoView(map, buffer([left, -bottom, right, -top], right - left))}
            >
              Region {at + 1}
            </Button>
          ))}
        </Group>
      )}
      {changed.length > 0 && (
        <Checkbox
          size="xs"
          label={`Show only the ${changed.length - removed} changed since the last round${removed ? ` (and ${removed} deleted)` : ""}`}
          checked={showsOnlyChanged}
          onChange={() => setShowsOnlyChanged(!showsOnlyChanged)}
        />
      )}
      <Group gap={4}>
        {toVisit.length > 0 && (
          <Button size="compact-sm" variant="light" onClick={() => reveal(next(toVisit))}>
            {waiting.length ? `Next of ${waiting.length} for you` : count(queried.length, "open request")} (W)
          </Button>
        )}
        {shown.length > 0 && (
          <Button size="compact-sm" variant="default" onClick={gallery.open}>
            Gallery
          </Button>
        )}
        {approvable.length > 1 && isReviewer && (
          <Button
            size="compact-sm"
            variant="default"
            onClick={() =>
              confirm(`Approve all ${count(approvable.length, "annotation")} that wait for you?`) &&
              deciding.mutate([approvable.slice(0, 20_000), "approve"])
            }
          >
            Approve all
          </Button>
        )}
        {isReviewer && stage === "to_review" && (
          <Button
            {...look}
            variant={approvable.length ? "default" : "filled"}
            onClick={() => passing.mutate("send-back")}
          >
            Send back
          </Button>
        )}
        {maySubmit && (
          <Button
            {...look}
            variant={stage === "to_adjudicate" ? "default" : "filled"}
            onClick={() =>
              (!is_reading || confirm("Submit your reading? It cannot be changed afterwards.")) &&
              passing.mutate("submit")
            }
          >
            {is_reading ? "Submit my reading" : isAlone ? "Finish and approve" : "Submit for review"}
          </Button>
        )}
      </Group>
      {showsGallery && <ReviewGallery onClose={gallery.close} />}
    </Stack>
  );
}
