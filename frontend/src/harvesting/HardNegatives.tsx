import { Badge, Button, Group, NativeSelect, SegmentedControl, Text } from "@mantine/core";
import { useMutation, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { answer, api, type Schema } from "../api/client";
import { queryClient, refresh } from "../api/queryClient";
import { Empty } from "../shared/Empty";
import { area, count } from "../shared/format";
import { Gallery, type GalleryAction } from "../shared/Gallery";
import { Loaded } from "../shared/Loaded";
import { RegionCrop, viewOfRegion } from "../shared/RegionCrop";
import { Section } from "../shared/Section";
import { StudyPage } from "../studies/InStudy";
import { inStudy, useStudy } from "../studies/studies";
import { Rounds } from "./Rounds";

type Candidate = Schema<"Candidate">;
type Judgement = Schema<"Judgement">;

const MOST_LOADED = 200;
const JUDGEMENTS: Record<Judgement, { key: string; label: string; color: string }> = {
  false_alarm: { key: "F", label: "False alarm", color: "blue" },
  lesion: { key: "R", label: "Real lesion", color: "red" },
  other_lesion: { key: "O", label: "Other lesion", color: "orange" },
  unsure: { key: "U", label: "Unsure", color: "gray" },
};

function Card({ candidate }: { candidate: Candidate }) {
  const judged = candidate.judgement && JUDGEMENTS[candidate.judgement];
  return (
    <>
      <RegionCrop slideId={candidate.slide} mpp={candidate.mpp} region={candidate} label={candidate.slide_name} />
      <Group gap={4} justify="space-between" h={22} wrap="nowrap">
        <Text size="xs">
          <b>{candidate.score.toFixed(2)}</b> · {area(candidate.area_um2)}
        </Text>
        {judged && <Badge color={judged.color}>{candidate.is_unseen ? "Unseen" : judged.label}</Badge>}
      </Group>
      <Text size="xs" c="gray.7" truncate>
        {candidate.slide_name}
        {candidate.was_dismissed && " · dismissed in screening"}
      </Text>
    </>
  );
}

/** They keep their places as they are judged, so that a slip can be mended. */
function Candidates({ shown }: { shown: Judgement | "" }) {
  const study = useStudy();
  const [at, setAt] = useState(0);
  const [labels, setLabels] = useState<Partial<Record<Judgement, string>>>({});
  const queryKey = ["candidates", study.id, shown];
  const params = { path: { study_id: study.id }, query: { judgement: shown, page_size: MOST_LOADED } };
  const query = useQuery({
    queryKey,
    queryFn: async () => (await answer(api.GET("/api/studies/{study_id}/candidates", { params }))).results,
    refetchOnWindowFocus: false,
    gcTime: 0,
  });
  const judging = useMutation({
    scope: { id: "judgements" },
    mutationFn: ([{ id }, judgement]: [Candidate, Judgement]) =>
      api.PUT("/api/studies/{study_id}/candidates/{candidate_id}/judgement", {
        params: { path: { study_id: study.id, candidate_id: id } },
        body: { judgement, label: labels[judgement] },
      }),
    async onSuccess() {
      await refresh("candidate counts");
      const all = queryClient.getQueryData<Candidate[]>(queryKey);
      if (all?.length === MOST_LOADED && all.every(({ judgement }) => judgement !== shown)) {
        await query.refetch();
        setAt(0);
      }
    },
    onError: () => query.refetch(),
  });
  const actions: GalleryAction<Candidate>[] = (Object.keys(JUDGEMENTS) as Judgement[]).map((judgement) => ({
    ...JUDGEMENTS[judgement],
    run(candidate) {
      queryClient.setQueryData<Candidate[]>(queryKey, (all) =>
        all?.map((each) => (each.id === candidate.id ? { ...each, judgement, is_unseen: false } : each)),
      );
      judging.mutate([candidate, judgement]);
      setAt(Math.min(at + 1, (query.data?.length ?? 1) - 1));
    },
  }));
  actions.push({
    key: "Enter",
    label: "Open in the viewer",
    run: (candidate) => void open(viewOfRegion(study.id, candidate.slide, candidate, candidate.mpp)),
  });
  const chooser = (judgement: Judgement, ...classes: string[]) => (
    <NativeSelect
      size="xs"
      label={`“${JUDGEMENTS[judgement].label}” is outlined as`}
      data={classes.flatMap((of) =>
        study.protocol.labels.flatMap(({ name, tissue_class }) => (tissue_class === of ? name : [])),
      )}
      onChange={({ target }) => setLabels({ ...labels, [judgement]: target.value })}
    />
  );
  return (
    <Loaded query={query}>
      {(candidates) =>
        candidates.length === 0 ? (
          <Empty title={shown ? "There are none" : "No candidate waits"}>
            {!shown && "They come from harvesting a model's false alarms, and from findings dismissed in the worklist."}
          </Empty>
        ) : (
          <>
            <Gallery items={candidates} at={Math.min(at, candidates.length - 1)} onMove={setAt} actions={actions}>
              {(candidate) => <Card candidate={candidate} />}
            </Gallery>
            <Group mt="xs" align="end">
              {chooser("lesion", "lesion")}
              {chooser("other_lesion", "excluded", "other_epithelium")}
              <Text size="xs" c="gray.7">
                Such an outline goes to review. Only false alarms train as healthy.
              </Text>
            </Group>
          </>
        )
      }
    </Loaded>
  );
}

export function HardNegatives() {
  const study = useStudy();
  const [shown, setShown] = useState<Judgement | "">("");
  const counts = useQuery({
    queryKey: ["candidate counts", study.id],
    queryFn: () => answer(api.GET("/api/studies/{study_id}/candidates/counts", inStudy(study))),
  }).data;
  const accept = useMutation({
    mutationFn: (up_to: number) =>
      api.POST("/api/studies/{study_id}/candidates/accept", { ...inStudy(study), body: { up_to } }),
    onSuccess: () => refresh("candidates", "candidate counts"),
  });
  const waiting = counts?.waiting ?? 0;
  const warning = `Accept ${count(waiting, "candidate")} as false alarms, unseen? A lesion that nobody marked would be taught as healthy.`;
  const actions = (
    <>
      <SegmentedControl
        size="xs"
        aria-label="Show"
        value={shown}
        onChange={(value) => setShown(value as Judgement)}
        data={[
          { value: "", label: `Waiting (${waiting})` },
          ...Object.entries(JUDGEMENTS).map(([value, { label }]) => ({
            value,
            label: `${label} (${counts?.judged[value] ?? 0})`,
          })),
        ]}
      />
      <Button
        size="xs"
        variant="default"
        disabled={!waiting}
        onClick={() => confirm(warning) && accept.mutate(counts?.newest ?? 0)}
      >
        Accept the rest unseen
      </Button>
    </>
  );
  const gallery = (
    <Section title="Candidates" actions={actions}>
      <Candidates key={shown} shown={shown} />
    </Section>
  );
  return (
    <StudyPage title="Hard negatives">
      {study.role === "admin" ? <Rounds accepted={counts?.judged.false_alarm ?? 0}>{gallery}</Rounds> : gallery}
    </StudyPage>
  );
}
